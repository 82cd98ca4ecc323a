// Another extension beside tabwire, for agents to manage. It is also a speech engine, which notes what it is given.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MANIFEST = {
  manifest_version: 3,
  name: 'Neighbour',
  version: '1.2',
  background: { service_worker: 'neighbour.js' },
  permissions: ['history', 'ttsEngine', 'declarativeNetRequest'],
  host_permissions: ['<all_urls>'],
  tts_engine: { voices: [{ voice_name: 'Quiet', lang: 'en-US', event_types: ['start', 'end'] }] },
};
const WORKER = `
  globalThis.heard = [];
  chrome.ttsEngine.onSpeak.addListener((utterance, options, tell) => { heard.push(utterance); tell({ type: 'start' }); });
  chrome.ttsEngine.onStop.addListener(() => heard.push('(stop)'));`;

export function neighbour() {
  const dir = mkdtempSync(join(tmpdir(), 'tw-neighbour-'));
  writeFileSync(join(dir, 'manifest.json'), JSON.stringify(MANIFEST));
  writeFileSync(join(dir, 'neighbour.js'), WORKER);
  return {
    chromiumArgs: [`--load-extension=${dir}`],
    worker: browser => browser.attach(target => target.url.endsWith('/neighbour.js')),
    close: () => rmSync(dir, { recursive: true }),
  };
}
