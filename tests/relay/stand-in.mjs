// Plays the extension on a real host's standard streams, for what a real one cannot be made to do on demand.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BINARY, ROOT, until } from '../support/index.mjs';

const manifest = JSON.parse(readFileSync(join(ROOT, 'extension/manifest.json')));
/** The id that Chrome gives an extension with this public key. */
export const idOf = key => createHash('sha256').update(key).digest('hex').slice(0, 32).replace(/./g, digit => 'abcdefghijklmnop'[parseInt(digit, 16)]);
export const EXTENSION_ID = idOf(Buffer.from(manifest.key, 'base64'));

/** Starts a host. It answers every call with an echo, unless the tool is in `held`. */
export async function standIn(tw, { held = [], id = EXTENSION_ID, program = BINARY, ...hello } = {}) {
  const host = spawn(program, [`chrome-extension://${id}/`], { env: tw.env, stdio: ['pipe', 'pipe', 'inherit'] });
  const exited = once(host, 'exit');
  const inbox = [];
  // A reply may be on its way when the host is killed.
  host.stdin.on('error', () => {});

  function send(message) {
    const text = JSON.stringify(message);
    for (let at = 0; at < text.length; at += 300_000) {
      const json = Buffer.from(JSON.stringify({ text: text.slice(at, at + 300_000), more: at + 300_000 < text.length }));
      host.stdin.write(Buffer.concat([Buffer.from(Uint32Array.of(json.length).buffer), json]));
    }
  }
  const reply = (call, outcome) => send({ reply: { id: call.id, outcome } });

  let bytes = Buffer.alloc(0), text = '';
  host.stdout.on('data', data => {
    for (bytes = Buffer.concat([bytes, data]); bytes.length >= 4 && bytes.length >= 4 + bytes.readUInt32LE();) {
      const length = bytes.readUInt32LE();
      assert.ok(length <= 1 << 20, 'Chrome would close the port');
      const chunk = JSON.parse(bytes.subarray(4, 4 + length));
      bytes = bytes.subarray(4 + length);
      text += chunk.text;
      if (chunk.more) continue;
      const message = JSON.parse(text), { call } = message;
      text = '';
      inbox.push(typeof message === 'string' ? { [message]: true } : message);
      if (call && !held.includes(call.tool)) reply(call, { Ok: { text: `${name} ${call.tool} ${JSON.stringify(call.args)}`, data: call } });
    }
  });

  /** Takes the next message of a kind, such as `call`. */
  async function next(kind, fits = () => true) {
    const message = await until(() => inbox.find(message => kind in message && fits(message[kind])));
    return inbox.splice(inbox.indexOf(message), 1)[0][kind];
  }
  async function stop(signal) {
    if (signal) host.kill(signal);
    else host.stdin.end();
    await exited;
  }
  tw.onClose(() => stop('SIGKILL'));

  const { name = 'Work' } = hello;
  const usual = { protocol: { min: 1, max: 1 }, version: manifest.version, profile_id: `id of ${name}`, name, consent: 'given' };
  const sayHello = fields => send({ hello: { ...usual, ...fields } });
  sayHello(hello);
  await next('welcome');
  return { pid: host.pid, inbox, send, reply, next, stop, hello: sayHello };
}
