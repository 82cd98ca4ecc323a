// What users have stored must open in every later version. Never edit a sample: add one for each new format.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { hubOf } from '../support/hub.mjs';
import { isRunning, launch, person, until } from '../support/index.mjs';
import { readStored, writeStored } from '../support/stored.mjs';

const SAMPLE = JSON.parse(readFileSync(new URL('stored/version-1.json', import.meta.url)));
const [THREAD, NOTES] = [1798900635543, Object.keys(SAMPLE.files).find(path => path.startsWith('hub/memory/guest'))];
let tw, browser, page, hub;

const call = (tool, args) => tw.call(tool, args, '--agent', 'ada');
const shows = (what, pattern) => assert.match(JSON.stringify(what), pattern);
const hostPid = async () => (await tw.json('status')).browsers[0]?.host_pid;

/** Stores this, and has a new worker find it. */
async function startFrom(stored) {
  const old = await hostPid();
  await writeStored(page, stored);
  await browser.stopWorker();
  await until(async () => ![old, undefined].includes(await hostPid()));
}

/** Usage is kept for 400 days and toolbox files for 30, so the sample's are moved to today. */
function movedToToday({ local, files }) {
  const moved = ([path, text]) => [
    path.startsWith('usage/') ? `usage/${Math.floor(Date.now() / 864e5)}.json` : path,
    /^(usage|toolbox)\//.test(path) ? text.replace(/"(at|used)_ms":[\d.]+/g, `"$1_ms":${Date.now()}`) : text,
  ];
  return { local, files: Object.fromEntries(Object.entries(files).map(moved)) };
}

before(async () => {
  tw = await launch();
  browser = await tw.devtools();
  page = await person(browser).open('settings.html');
  hub = hubOf(page);
});
after(() => tw.close());

test('version 1 of each format opens whole', async () => {
  await startFrom(movedToToday(SAMPLE));
  for (const [tool, args, pattern] of [
    ['navigate', { url: 'https://bank.example' }, /site rules close/],
    ['list_flows', {}, /"Note".*"Save"/],
    ['get_decider', {}, /claude/],
    ['managed_script_get', { id: 'tint' }, /teal/],
    ['list_context_menus', {}, /Order tea/],
    ['get_agent', { name: 'Buyer' }, /Orders the tea/],
    ['memory_get', { key: 'tea' }, /sencha/],
    ['get_asset', { id: 'Shopping list' }, /tea\\nmilk/],
    ['get_script', { id: 'Rate' }, /return 42/],
    ['schedules_list', { id: 'Daily rate' }, /"output":"42"/],
    ['list_hooks', {}, /On move/],
    ['subscribe_hook', { event: 'tabs.onRemoved', script: 'Rate' }, /deny list/],
    ['get_usage', {}, /"input_tokens":2000/],
    ['toolbox_files', {}, /prices\.csv/],
  ]) shows(await call(tool, args), pattern);
  for (const [request, args, pattern] of [
    ['ListThreads', { offset: 0, limit: 9 }, /Remember the shop/],
    ['ReadThread', { thread: THREAD, limit: 50 }, /list\.txt.*memory_set.*Noted the shop/],
    ['GetMemory', { agent: 'hub' }, /the corner one/],
    ['GetSkill', { id: 'tidy-notes' }, /by date/],
    ['GetPrompt', { scope: 'hub' }, /Answer in French/],
    ['ListProviders', {}, /models\.example.*"has_key":true/],
    ['GetSpending', {}, /"run":2.*"day":7/],
    ['ListServers', {}, /weather/],
  ]) shows(await hub.ask(request, args), pattern);
  await page.evaluate('location.hash = "site-tools"');
  await page.shows(/add_to_cart/);
  await page.evaluate('location.hash = "wasm"');
  await page.shows(/Does nothing/);
  const { local, files } = await readStored(page);
  assert.deepEqual(Object.keys({ ...local, ...files }).filter(name => name.endsWith('.damaged')), []);
});

test('a damaged record is set aside and reported, and the rest opens', async () => {
  const [path, torn] = ['hub/agents/torn.json', '{"version":1,"data":{"id":"to'];
  const flows = { version: 1, data: 'torn' };
  await startFrom({ local: { 'flows shop.example': flows }, files: { [path]: torn, 'wasm/torn.json': torn } });
  shows(await call('list_agents'), /Buyer/);
  assert.deepEqual((await call('list_flows')).flows, []);
  await page.evaluate('location.hash = "models"');
  await page.shows(/models\.example/);
  await page.evaluate('location.hash = "wasm"');
  await page.shows(/Does nothing/);
  const { local, files } = await readStored(page);
  assert.deepEqual([files[`${path}.damaged`], files['wasm/torn.json.damaged'], local['flows shop.example.damaged']], [torn, torn, flows]);
  await until(async () => /damaged record was set aside/.test(JSON.stringify(await hub.ask('GetLog'))));
});

// Chrome deletes all private files if it meets a full disk while it opens them. `scripts/soak --full-disk` fills a real one.
test('as the disk fills, files are no longer written and then no longer opened', async () => {
  const worker = await browser.worker();
  const leave = mb => worker.evaluate(`void (navigator.storage.estimate = async () => ({ usage: 0, quota: ${mb} * 2 ** 20 }))`);
  await leave(30);
  shows(await call('create_asset', { name: 'More', content: 'rice' }), /The disk has 30 MB free, and this needs 65\. Free some disk space/);
  shows(await call('get_asset', { id: 'Shopping list' }), /tea\\nmilk/);
  await leave(1);
  shows(await call('get_asset', { id: 'Shopping list' }), /The disk has 1 MB free, and this needs 4\./);
  shows(await call('forget_flows', { site: '*' }), /flows: The disk has 1 MB free/);
  await worker.evaluate('delete navigator.storage.estimate');
  await worker.detach();
  shows(await call('get_asset', { id: 'Shopping list' }), /tea\\nmilk/);
});

test('a newer format is refused, and not overwritten', async () => {
  const newer = { version: 99, data: 'of another shape' };
  await startFrom({ local: { providers: newer }, files: { [NOTES]: JSON.stringify(newer) } });
  shows(await call('memory_set', { key: 'tea', value: 'oolong' }), /newer tabwire/);
  shows(await call('set_provider', { kind: 'demo', model: 'demo' }), /newer tabwire/);
  const { local, files } = await readStored(page);
  assert.deepEqual([local.providers, JSON.parse(files[NOTES])], [newer, newer]);
});

test('what was acknowledged outlives a browser that is killed while it writes', async t => {
  const kept = await launch({ args: ['--profile-dir', join(tw.dir, 'kept')] });
  t.after(() => kept.close());
  const { browsers: [{ host_pid: host }] } = await kept.json('status');
  const chromium = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(host)]));
  const acknowledged = [];
  const writers = [0, 1, 2].map(async writer => {
    for (let n = 0; isRunning(chromium); n++) {
      if (!(await kept.call('memory_set', { key: `${writer}-${n}`, value: 'x'.repeat(2000) })).error) acknowledged.push(`${writer}-${n}`);
    }
  });
  await until(() => acknowledged.length > 10);
  process.kill(chromium, 'SIGKILL');
  await Promise.all(writers);
  assert.match(await kept.ok('launch', '--profile-dir', join(tw.dir, 'kept')), /is ready/);
  const { keys } = await kept.call('memory_list');
  assert.deepEqual(acknowledged.filter(key => !keys.includes(key)), []);
});
