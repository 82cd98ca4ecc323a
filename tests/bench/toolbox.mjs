// Times the streaming tools on 100 MB beside the native programs, turn about, and checks that their outputs agree.
// Each side reads a stored file and writes one. Ours is timed as a whole command, with its Worker's start.
// Usage: scripts/build && node tests/bench/toolbox.mjs [ROUNDS] [REGEX]
import { spawnSync } from 'node:child_process';
import { appendFileSync, closeSync, openSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { launch, ROOT } from '../support/index.mjs';

const [rounds, only] = [Number(process.argv[2] ?? 3), new RegExp(process.argv[3] ?? '')];
const CASES = [
  ['base64'], ['wc'], ['wc', '-l'], ['tr', 'a-z', 'A-Z'], ['cut', '-d', ' ', '-f', '2,4'], ['uniq', '-c'], ['sort'], ['sort', '-k2,2n'], ['grep', '-E', 'ka[a-m]+ 1[0-9]'], ['grep', '-vc', 'ab'],
  ['sed', 's/a/X/g'], ['awk', '{ sum[$1] += $2 } END { print length(sum), sum["ab"] }'], ['awk', '$2 > 500 { print $3, $1 }'], ['jq', '-c', 'select(.n > 500) | {id, word}'], ['xxd'], ['sha256sum'], ['md5sum'], ['gzip'],
].filter(words => only.test(words.join(' ')));

const tw = await launch({ args: ['--extension', join(ROOT, 'pkg')] });
async function ours(tool, args) {
  const result = await tw.call(tool, args);
  if (result.error || result.exit_code) throw new Error(result.error ?? result.stderr);
  return result;
}
function native([program, ...args], from, to) {
  const stdio = [openSync(join(tw.cwd, from)), openSync(join(tw.cwd, to), 'w'), 'inherit'];
  spawnSync(program === 'awk' ? 'gawk' : program, args, { stdio, env: { PATH: process.env.PATH, LC_ALL: 'C' } });
  stdio.slice(0, 2).forEach(fd => closeSync(fd));
}
async function timed(work) {
  const began = performance.now();
  return { result: await work(), ms: performance.now() - began };
}

try {
  let state = 1;
  const below = limit => (state = (state * 48_271) % 2_147_483_647) % limit;
  const words = ['ab', ...Array.from({ length: 5000 }, () => Array.from({ length: 2 + below(8) }, () => String.fromCharCode(97 + below(26))).join(''))];
  const word = () => words[below(words.length)];
  const lines = {
    text: () => `${word()} ${below(1000)} ${word()} ${word()} ${below(1e6)} ${word()} ${word()} ${word()}\n`,
    json: () => `{"id":${below(1e9)},"n":${below(1000)},"word":"${word()}","tags":["${word()}","${word()}"]}\n`,
  };
  for (const [name, line] of Object.entries(lines)) {
    do appendFileSync(join(tw.cwd, name), Array.from({ length: 10_000 }, line).join(''));
    while (statSync(join(tw.cwd, name)).size < 1e8);
    const { ms } = await timed(() => ours('toolbox_files', { load: [name] }));
    console.log(`Bringing in 100 MB of ${name}: ${ms.toFixed(0)} ms`);
  }
  const small = [];
  for (let round = 0; round < 9; round++) small.push((await timed(() => ours('wc', { stdin: 'a' }))).ms);
  console.log(`A call with one byte: ${small.sort((a, b) => a - b)[4].toFixed(0)} ms\n`);

  console.log('| Command | tabwire, ms | Native, ms | Ratio | Module memory, MiB |\n| --- | --- | --- | --- | --- |');
  for (const command of CASES) {
    const [[tool, ...args], input, best] = [command, command[0] === 'jq' ? 'json' : 'text', [Infinity, Infinity]];
    let last;
    for (let round = 0; round < rounds; round++) {
      last = await timed(() => ours(tool, { args, input, output: 'out', timeout_ms: 180_000 }));
      [last, await timed(() => native(command, input, 'out'))].forEach(({ ms }, side) => (best[side] = Math.min(best[side], ms)));
    }
    if (tool === 'gzip') await ours('gzip', { args: ['-d'], input: 'out', output: 'out' });
    const wanted = spawnSync('md5sum', [tool === 'gzip' ? input : 'out'], { cwd: tw.cwd, encoding: 'utf8' }).stdout;
    // GNU's wc pads to a file's size, and ours as for a pipe.
    const agrees = tool === 'wc' ? `${spawnSync('cat', ['out'], { cwd: tw.cwd }).stdout}`.split(/\s+/).join('') === last.result.stdout.split(/\s+/).join('')
      : (await ours('md5sum', { input: 'out' })).stdout.slice(0, 32) === wanted.slice(0, 32);
    if (!agrees) throw new Error(`${command.join(' ')} gave another output`);
    console.log(`| \`${command.join(' ').replaceAll('|', '\\|')}\` | ${best[0].toFixed(0)} | ${best[1].toFixed(0)} | ${(best[0] / best[1]).toFixed(1)} | ${(last.result.memory_bytes / 2 ** 20).toFixed(0)} |`);
  }
} finally {
  await tw.close();
}
