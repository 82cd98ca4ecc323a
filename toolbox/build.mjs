// Builds the toolbox's modules into TARGET/dist, each beside a manifest, and refuses one that breaks a rule.
// Usage: node toolbox/build.mjs [TARGET]       TABWIRE_TOOLBOX names a folder of modules that were built elsewhere
import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, faults } from './manifest.mjs';

const TARGET = 'wasm32-wasip1';
const cwd = fileURLToPath(new URL('.', import.meta.url));
const target = resolve(process.argv[2] ?? join(cwd, '../target/toolbox'));

// An outer cargo's settings are for another build, and would make this one start afresh.
const isOuter = name => /^(CARGO_(ENCODED_RUSTFLAGS|BUILD_BUILD_DIR|CFG_|FEATURE_)|RUSTFLAGS|RUSTC_WORKSPACE_WRAPPER)/.test(name);
const env = { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOuter(name))), CARGO_TARGET_DIR: target };
const cargo = (...args) =>
  execFileSync(process.env.CARGO ?? 'cargo', [...args, '--locked', '--target', TARGET], { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });
// Panic messages would otherwise name the builder's home folder.
const remap = `--remap-path-prefix=${process.env.CARGO_HOME ?? join(homedir(), '.cargo')}=/cargo`;
const release = process.env.TABWIRE_RELEASE ? ['--config', `target.${TARGET}.rustflags=[${JSON.stringify(remap)}]`] : [];

const dist = join(target, 'dist');
mkdirSync(dist, { recursive: true });
const lock = readFileSync(join(cwd, 'Cargo.lock'), 'utf8');
const stale = new Set(readdirSync(dist));

/** A file that has not changed keeps its time, so that the binary that embeds it is not built again. */
function put(name, content) {
  if (!stale.delete(name) || !readFileSync(join(dist, name)).equals(content)) writeFileSync(join(dist, name), content);
}

/** One at a time, so that a module has only the features of its crates that it asks for. */
function build(name) {
  cargo('build', '--release', '--package', name, ...release);
  const wasm = readFileSync(join(target, TARGET, 'release', `${name}.wasm`));
  const tree = cargo('tree', '--package', name, '--edges', 'normal,no-proc-macro', '--prefix', 'none', '--format', '{p}|{l}|');
  return [wasm, describe(name, wasm, tree, lock)];
}
const prebuilt = process.env.TABWIRE_TOOLBOX;
const take = name => [readFileSync(join(prebuilt, `${name}.wasm`)), JSON.parse(readFileSync(join(prebuilt, `${name}.json`)))];

for (const name of readdirSync(join(cwd, 'modules'))) {
  const [wasm, manifest] = prebuilt ? take(name) : build(name);
  const found = faults(manifest, wasm);
  if (found.length) throw new Error(`${name}.wasm ${found.join(', and ')}`);
  put(`${name}.wasm`, wasm);
  put(`${name}.json`, Buffer.from(`${JSON.stringify(manifest, null, 1)}\n`));
}
for (const name of stale) rmSync(join(dist, name));
