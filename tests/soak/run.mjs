// Prints the figures of a long soak, or with --crowd those of 1, 8 and 32 agents. `scripts/soak` runs it.
import { parseArgs } from 'node:util';
import { crowd } from './crowd.mjs';
import { soak } from './soak.mjs';

const number = fallback => ({ type: 'string', default: String(fallback) });
const { values: { crowd: isCrowd, ...numbers } } = parseArgs({
  options: { seed: number(1), agents: number(8), steps: number(20_000), gap: number(250), crowd: { type: 'boolean' } },
});
const table = (heads, rows) => console.log([heads, heads.map(() => '---'), ...rows].map(row => `| ${row.join(' | ')} |`).join('\n'), '\n');
const faults = [];

if (isCrowd) {
  const rows = [];
  for (const count of [1, 8, 32]) {
    const { free, besideStuck, faults: found } = await crowd(count);
    rows.push([count, ...[free.medianMs, besideStuck.medianMs, free.perSecond, besideStuck.perSecond].map(Math.round)]);
    faults.push(...found);
  }
  table(['Agents', 'Median step, ms', 'Beside a stuck tab', 'Steps a second', 'Beside a stuck tab'], rows);
} else {
  const onResumed = (fault, { taken, resumedMs }) => console.error(`step ${taken}: ${fault}, back in ${Math.round(resumedMs[fault].at(-1))} ms`);
  const outcome = await soak({ ...Object.fromEntries(Object.entries(numbers).map(([name, value]) => [name, Number(value)])), onResumed });
  console.log(`${outcome.taken} steps\n`);
  table(['Error', 'Times'], Object.entries(outcome.errors));
  const spread = times => [times.length, ...[times.sort((a, b) => a - b)[times.length >> 1], times.at(-1)].map(Math.round)];
  table(['Fault', 'Times', 'All agents back at work, median ms', 'Longest'], Object.entries(outcome.resumedMs).map(([name, times]) => [name, ...spread(times)]));
  const samples = [0, 0.5, 1].map(part => outcome.memory[Math.round(part * (outcome.memory.length - 1))]).filter(Boolean);
  table(['Step', 'Host, MB', 'Worker, MB'], samples.map(({ step, host, worker }) => [step, host.toFixed(1), worker.toFixed(1)]));
  faults.push(...outcome.faults);
}
console.log(faults.join('\n') || 'No promise was broken.');
process.exit(faults.length ? 1 : 0);
