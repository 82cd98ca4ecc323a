// Agents take steps while faults strike. The seed fixes the steps and the faults, but not how they interleave.
import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { launch, startServer, until } from '../support/index.mjs';
import { workerBytes } from '../support/memory.mjs';
import { menuExtension } from '../support/menu.mjs';
import { seeded } from '../support/random.mjs';
import { WAYS, seat } from './agent.mjs';
import { MISHAPS, RESTARTS } from './faults.mjs';
import { ledger } from './ledger.mjs';

const RESUME_LIMIT_MS = 60_000;
const LONGEST_MS = 4 * 3600_000;
const ALL = Object.entries({ ...RESTARTS, ...MISHAPS });

async function memoryMb(tw, browser) {
  const { browsers: [{ host_pid: host }] } = await tw.json('status');
  const worker = await browser.worker();
  const bytes = await workerBytes(worker);
  await worker.detach();
  return { host: Number(execFileSync('ps', ['-o', 'rss=', '-p', String(host)])) / 1024, worker: bytes / 2 ** 20 };
}

/** The private browser and all that it starts carry its folder in their arguments. */
const leftRunning = dir => execFileSync('ps', ['-eo', 'stat=,args='], { encoding: 'utf8' }).split('\n').filter(line => line.includes(dir) && !/^\s*Z/.test(line));

/** A fault strikes about every `gap` steps: each kind once, and then on until `steps` are taken.
 * With `betweenSteps` no call is under way when it does, which leaves out the races. */
export async function soak({ seed, agents: count, steps, gap, betweenSteps = false, onResumed = () => {} }) {
  const [books, menu, random] = [await ledger(), menuExtension(), seeded(seed)];
  const tw = await launch({ chromiumArgs: menu.chromiumArgs, limitMs: LONGEST_MS });
  const outcome = { taken: 0, errors: {}, resumedMs: {}, memory: [] };
  const progress = new EventEmitter().setMaxListeners(0);
  const underWay = new Set();
  let [isOver, pause] = [false, undefined];

  async function work(agent) {
    while (!isOver) {
      while (pause) await pause;
      const [began, step] = [performance.now(), agent.step()];
      underWay.add(step);
      const { ok, text } = await step.finally(() => underWay.delete(step));
      outcome.taken++;
      const kind = text.replace(/\d+/g, 'N').replace(/\s+/g, ' ').replace(/^error: /, '').trim().slice(0, 200);
      if (!ok) outcome.errors[kind] = (outcome.errors[kind] ?? 0) + 1;
      progress.emit('step');
      if (ok) progress.emit(agent.name, began);
    }
  }

  /** Waits for a step that the agent began after `struck`, and that worked. */
  async function resumed(agent, struck) {
    const signal = AbortSignal.timeout(RESUME_LIMIT_MS);
    while ((await once(progress, agent.name, { signal }))[0] < struck);
  }

  async function strike(agents, browser) {
    for (let turn = 0; turn < ALL.length || outcome.taken < steps; turn++) {
      for (const due = outcome.taken + gap / 2 + random(gap); outcome.taken < due;) await once(progress, 'step');
      const isLate = turn >= ALL.length && outcome.taken > steps / 2;
      if (isLate) outcome.memory.push({ step: outcome.taken, ...(await memoryMb(tw, browser)) });
      const kinds = isLate ? Object.entries(MISHAPS) : ALL;
      const [name, fault] = kinds[turn % kinds.length];
      const exposed = agents.filter(agent => name !== 'client vanished' || agent.way === 'stdio');
      const agent = exposed[random(exposed.length)];
      const befall = () => fault({ tw, browser, agent });
      await (betweenSteps ? (pause = Promise.all(underWay).then(befall).finally(() => (pause = undefined))) : befall());
      const struck = performance.now();
      await Promise.all(agents.map(agent => resumed(agent, struck).catch(() => books.accuse(`${agent.name} did not resume: ${name}`))));
      (outcome.resumedMs[name] ??= []).push(performance.now() - struck);
      onResumed(name, outcome);
    }
  }

  try {
    await startServer(tw);
    const names = Array.from({ length: count }, (_, n) => `agent${n}`);
    const agents = await Promise.all(names.map((name, n) => seat({ tw, books, name, way: WAYS[n % WAYS.length], random: seeded(seed + n + 1) })));
    await Promise.all(agents.map(agent => agent.step()));
    await Promise.all([strike(agents, await tw.devtools()).finally(() => (isOver = true)), ...agents.map(work)]);
    await Promise.all(agents.map(agent => agent.close()));
  } finally {
    isOver = true;
    await tw.close();
    menu.close();
    books.site.close();
  }
  await until(() => !leftRunning(tw.dir).length).catch(() => books.accuse(`left running: ${leftRunning(tw.dir)}`));
  return { ...outcome, faults: books.faults() };
}
