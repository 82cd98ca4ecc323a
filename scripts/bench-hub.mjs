// How long the hub takes to open, from the start of its page's load to the frame that shows what was asked for, and to search.
// Usage: cargo build --release && TABWIRE_BIN=target/release/tabwire node scripts/bench-hub.mjs
import { hubOf, plantThreads } from '../tests/support/hub.mjs';
import { launch, person, until } from '../tests/support/index.mjs';

const RUNS = 15;
const tw = await launch();
try {
  const browser = await tw.devtools();
  const page = await person(browser).open('hub.html');
  await page.send('Page.enable');

  async function median(route, selector) {
    const source = `globalThis.shown = new Promise(resolve => new MutationObserver(() => {
      if (document.querySelector('${selector}')) requestAnimationFrame(() => setTimeout(() => resolve(performance.now())));
    }).observe(document, { childList: true, subtree: true }))`;
    const { identifier } = await page.send('Page.addScriptToEvaluateOnNewDocument', { source });
    const times = [];
    for (let run = 0; run < RUNS; run++) {
      const url = new URL(`hub.html?${identifier}-${run}#/${route}`, page.url).href;
      await page.send('Page.navigate', { url });
      times.push(await until(() => page.evaluate(`location.href === '${url}' && shown`)));
    }
    await page.send('Page.removeScriptToEvaluateOnNewDocument', { identifier });
    return times.sort((a, b) => a - b)[RUNS >> 1];
  }
  async function plant(lengths, total) {
    const ids = [];
    for (let at = 0; at < lengths.length; at += 50) ids.push(...await plantThreads(page, lengths.slice(at, at + 50)));
    await browser.stopWorker();
    await until(async () => (await hubOf(page).ask('ListThreads', { offset: 0, limit: 1 })).total === total, 120_000);
    return ids;
  }
  const report = (what, empty, full) => console.log(`${what}: ${full.toFixed(0)} ms, empty ${empty.toFixed(0)} ms, ${(full / empty).toFixed(2)} times`);

  const noThreads = await median('tasks', '.threads .empty');
  const [empty, long] = await plant([0, 2000], 2);
  report('A thread of 2,000 messages', await median(`tasks/${empty}`, '.log'), await median(`tasks/${long}`, '.log .markdown'));
  await plant(Array(998).fill(10), 1000);
  report('A list of 1,000 threads', noThreads, await median('tasks', '.threads a'));
  async function search(when) {
    const began = performance.now();
    await hubOf(page).ask('SearchThreads', { query: 'absent' });
    console.log(`A search that finds nothing, ${when}: ${(performance.now() - began).toFixed(0)} ms`);
  }
  await search('the first');
  await search('again');
  await plant([], 1000);
  await search('after a restart');
} finally {
  await tw.close();
}
