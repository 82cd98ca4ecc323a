// The conformance suite imports `fs.globSync`, which came with Node 22 and which its server scenarios never call.
// Loaded with `--import`, this lets it start on Node 20.
import fs from 'node:fs';
import { register } from 'node:module';
import { isMainThread } from 'node:worker_threads';

export const resolve = (name, context, next) =>
  name === 'fs' ? { url: 'data:text/javascript,export * from "node:fs"; export { default } from "node:fs"; export let globSync', shortCircuit: true } : next(name, context);

if (isMainThread && !fs.globSync) register(import.meta.url);
