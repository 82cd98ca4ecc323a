// Runs the toolbox's programs as native builds, beside the real ones. `scripts/test` builds them.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath } from 'node:url';

const BUILT = resolve(fileURLToPath(new URL('../..', import.meta.url)), process.env.CARGO_TARGET_DIR ?? 'target', 'toolbox/debug');
/** For a longer search: TOOLBOX_SEED=7 TOOLBOX_ROUNDS=50 */
export const ROUNDS = Number(process.env.TOOLBOX_ROUNDS ?? 1);

export const cwd = mkdtempSync(join(tmpdir(), 'tw-toolbox-'));
after(() => rmSync(cwd, { recursive: true }));

/** Strings stand for bytes here, one each. */
export function write(files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text, 'latin1');
  }
}

export function real(program, args, input = '') {
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const { stdout, stderr, status, error } = spawnSync(program, args, { cwd, env, input: Buffer.from(input, 'latin1'), encoding: 'latin1', timeout: 60_000, maxBuffer: 1 << 26 });
  // A program need not read its input.
  if (error && error.code !== 'EPIPE') throw error;
  return { stdout, stderr, status };
}

export const ours = (module, program, args, input) => real(join(BUILT, module), [program, ...args], input);

export function agree(module, program, args, input, theirs = program) {
  const [got, wanted] = [ours(module, program, args, input), real(theirs, args, input)];
  const shown = `${program} ${JSON.stringify(args)} on ${JSON.stringify(input?.slice(0, 600))}\n${got.stderr}${wanted.stderr}`;
  const brief = ({ stdout, status }) => JSON.stringify([status, stdout.slice(0, 600)]);
  assert.ok(got.stdout === wanted.stdout && got.status === wanted.status, `${shown}ours   ${brief(got)}\ntheirs ${brief(wanted)}`);
}

export function random() {
  let state = 20_240_229 + Number(process.env.TOOLBOX_SEED ?? 0);
  const below = limit => (state = (state * 48_271) % 2_147_483_647) % limit;
  const pick = all => all[below(all.length)];
  const many = (most, make) => Array.from({ length: below(most + 1) }, (_, at) => make(at));
  return { below, pick, many, some: all => all.filter(() => below(4) === 0) };
}
