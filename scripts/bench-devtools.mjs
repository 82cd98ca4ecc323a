// Times agent-browser's commands through `tabwire serve` and on a browser of its own, turn about.
// Usage: TABWIRE_BIN=target/release/tabwire node scripts/bench-devtools.mjs [ROUNDS]
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { agentBrowser, launch, serve, startServer } from '../tests/support/index.mjs';

const rounds = Number(process.argv[2] ?? 15);
const rows = Array.from({ length: 50 }, (_, row) => `<li>Row ${row} <a href=#${row}>Open</a> <button>Remove</button>`);
const site = await serve({ '/': `<title>List</title><label>Name <input id=who></label><button id=save>Save</button><ul>${rows.join('')}</ul>` });
const tw = await launch();
try {
  await startServer(tw);
  const chromium = process.env.TABWIRE_CHROMIUM || execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const flags = ['--disable-gpu', '--disable-background-networking', ...(process.getuid() ? [] : ['--no-sandbox'])];
  const sides = [
    agentBrowser(tw, '--session', 'through', '--cdp', await tw.ok('url')),
    agentBrowser(tw, '--session', 'own', '--executable-path', chromium, '--args', flags.join()),
  ];
  const commands = [['open', site.url('/')], ['snapshot', '-i'], ['fill', '#who', 'Ada'], ['click', '#save'], ['eval', 'document.title'], ['screenshot', join(tw.cwd, 'shot.png')]];
  const times = commands.map(() => sides.map(() => []));
  // The first round starts the daemons, and does not count.
  for (let round = 0; round <= rounds; round++) {
    for (const [at, command] of commands.entries()) {
      for (const side of round % 2 ? [0, 1] : [1, 0]) {
        const began = performance.now();
        await sides[side](...command);
        if (round) times[at][side].push(performance.now() - began);
      }
    }
  }
  console.log('| Command | Through tabwire, ms | Own browser, ms | Ratio |\n| --- | --- | --- | --- |');
  for (const [at, [name]] of commands.entries()) {
    const [through, own] = times[at].map(all => all.sort((a, b) => a - b)[all.length >> 1]);
    console.log(`| ${name} | ${through.toFixed(0)} | ${own.toFixed(0)} | ${(through / own).toFixed(2)} |`);
  }
} finally {
  await Promise.all([tw.close(), site.close()]);
}
