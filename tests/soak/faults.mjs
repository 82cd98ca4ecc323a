// What may befall a browser at work. Each returns once the fault has struck.
import { until } from '../support/index.mjs';

async function inWorker(browser, js) {
  const worker = await browser.worker();
  return worker.evaluate(js).finally(() => worker.detach().catch(() => {}));
}

/** Runs `strike` on the agent's newest tab, again if that has just gone. */
const inTab = (browser, agent, strike) => until(async () => {
  const tabs = await inWorker(browser, `chrome.tabs.query({ url: ${JSON.stringify(agent.url)} })`);
  await strike(Math.max(...tabs.map(tab => tab.id)));
  return true;
});
const onTab = js => ({ browser, agent }) => inTab(browser, agent, id => inWorker(browser, js(id)));

/** These start the worker or the host afresh, which would hide a leak. */
export const RESTARTS = {
  'worker stopped': ({ browser }) => browser.stopWorker(),
  async 'host killed'({ tw }) {
    process.kill(await until(async () => (await tw.json('status')).browsers[0].host_pid), 'SIGKILL');
  },
  'extension reloaded': ({ browser }) => browser.reloadExtension(),
};

export const MISHAPS = {
  'renderer crashed': onTab(id => `chrome.tabs.get(${id}).then(() => void chrome.debugger.sendCommand({ tabId: ${id} }, 'Page.crash').catch(() => {}))`),
  'tab closed': onTab(id => `chrome.tabs.remove(${id})`),
  'tab discarded': onTab(id => `chrome.tabs.discard(${id})`),
  'debugger detached': onTab(id => `chrome.scripting.executeScript({ target: { tabId: ${id} }, func: () => dispatchEvent(new Event('menu')) })`),
  'client vanished': ({ agent }) => agent.vanish(),
};
