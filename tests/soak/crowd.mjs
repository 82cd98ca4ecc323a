// How a step's time changes with the number of agents, and beside a tab that is stuck.
import { launch } from '../support/index.mjs';
import { seeded } from '../support/random.mjs';
import { seat } from './agent.mjs';
import { ledger } from './ledger.mjs';

const STEPS = 640;

async function timed(agents) {
  const [times, began] = [[], performance.now()];
  await Promise.all(agents.map(async agent => {
    while (times.length < STEPS) {
      const sent = performance.now();
      const { ok, text } = await agent.step();
      if (!ok) throw new Error(`${agent.name}: ${text}`);
      times.push(performance.now() - sent);
    }
  }));
  return { medianMs: times.sort((a, b) => a - b)[times.length >> 1], perSecond: (times.length * 1000) / (performance.now() - began) };
}

export async function crowd(count) {
  const [books, tw] = [await ledger(), await launch()];
  try {
    const agents = [];
    for (let n = 0; n < count; n++) {
      agents.push(await seat({ tw, books, name: `agent${n}`, way: 'stdio', random: seeded(n) }));
      await agents[n].step();
    }
    const free = await timed(agents);
    // It is on another site and waits for a server, so that it takes neither their process nor their processor.
    books.site.page(() => new Promise(() => {}), '/never');
    books.site.page(`<button onclick="const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()">Hang</button>`, '/hang');
    const unlucky = await tw.mcp();
    await unlucky.ok('navigate', { url: books.site.otherUrl('/hang') });
    let isOver = false;
    const trying = (async () => {
      while (!isOver) await unlucky.call('click', { ref: 'Hang' });
    })();
    const besideStuck = await timed(agents).finally(() => (isOver = true));
    await trying;
    return { free, besideStuck, faults: books.faults() };
  } finally {
    await tw.close();
    books.site.close();
  }
}
