// The catalog at the gate: approvals, optional permissions, site rules and other agents' tabs.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launch, person, serve, until } from '../support/index.mjs';

let tw, site, you, worker;
const ada = (tool, args) => tw.call(tool, args, '--agent', 'ada');
const bob = (tool, args) => tw.call(tool, args, '--agent', 'bob');
const chrome = (path, ...args) => worker.evaluate(`chrome.${path}(...${JSON.stringify(args)})`);
const answered = async (calling, ...answer) => (await Promise.all([calling, you.answer(...answer)]))[0];
/** Sends what the settings page would. */
const command = async command => (await you.settings()).evaluate(`chrome.runtime.connect({ name: 'panel' }).postMessage(${JSON.stringify(JSON.stringify(command))})`);

before(async () => {
  site = await serve({ '/a': '<title>Open</title>', '/ledger': '<title>Ledger</title>', '/framed': '<iframe src="{{other}}/ledger"></iframe>' });
  tw = await launch({ args: ['--ask'] });
  const browser = await tw.devtools();
  [you, worker] = [person(browser), await browser.worker()];
});
after(() => Promise.all([tw.close(), site.close()]));

test('a missing permission is asked for, and the waiting call goes on', async () => {
  await chrome('permissions.remove', { permissions: ['readingList'] });
  assert.deepEqual(await answered(ada('query_reading_list'), /ada[^]*readingList/, 'Allow'), { entries: [] });
});

test('scripts ask for their permission too, and one that came with the install asks nothing', async () => {
  await chrome('permissions.remove', { permissions: ['userScripts'] });
  assert.deepEqual(await answered(ada('list_user_scripts'), /userScripts/, 'Allow'), { scripts: [] });
  assert.deepEqual(await ada('list_network_rules'), { rules: [] });
});

test('what Chrome does only on a click is done by the click on Allow', async () => {
  const download_id = await chrome('downloads.download', { url: site.url('/a') });
  await until(async () => (await chrome('downloads.search', { id: download_id }))[0].state === 'complete');
  const opening = ada('open_download', { download_id }), prompt = await you.prompt();
  await prompt.shows(/open_download/);
  // Really opening it would start one of this computer's programs. Chrome checks the click before it looks for the file.
  await chrome('downloads.erase', { id: download_id });
  await prompt.press('Allow');
  assert.match((await opening).error, /Chrome refused: Invalid download/i);
  await until(async () => !(await you.hasPrompt()));
});

test('a destructive call shows what its id stands for, and a no changes nothing', async () => {
  const { id } = await ada('create_bookmark', { url: site.url('/a'), title: 'Soup' });
  assert.equal((await answered(ada('remove_bookmark', { id }), /ada wants to use remove_bookmark on http[^]*Soup/, 'Deny')).code, 'denied');
  assert.equal((await chrome('bookmarks.get', id)).length, 1);
});

test('cookie values are asked for each time, and the yes cannot be remembered', async () => {
  const url = site.url('/');
  await chrome('cookies.set', { url, name: 'sid', value: 'hush' });
  const calling = ada('get_cookie', { url, name: 'sid', include_values: true });
  assert.doesNotMatch(await you.answer(/signed in as you/, 'Allow'), /Always/);
  assert.equal((await calling).value, 'hush');
  assert.equal((await answered(ada('get_cookie', { url, name: 'sid', include_values: true }), /signed in as you/, 'Deny')).code, 'denied');
});

test("another agent's tab and the extension's own pages are out of reach", async () => {
  const { id } = await bob('new_tab', { url: site.url('/a?bob') });
  const { groupId, windowId } = await until(async () => (tab => tab.groupId > 0 && tab)(await chrome('tabs.get', id)));
  for (const [tool, args] of [['move_tab', { tab_id: id }], ['group_tabs', { tab_ids: [id] }], ['update_tab_group', { group_id: groupId, title: 'x' }], ['close_window', { window_id: windowId }]]) {
    assert.match((await ada(tool, args)).error, /another agent/, tool);
  }
  const listed = JSON.stringify([await ada('list_windows'), await ada('list_tab_groups'), await ada('recent_browser_events')]);
  assert.doesNotMatch(listed, new RegExp(`${id}|bob`));
  await you.settings();
  const [settings] = await chrome('tabs.query', { active: true, windowId });
  assert.equal((await ada('duplicate_tab', { tab_id: settings.id })).code, 'denied');
  assert.match((await ada('move_window', { window_id: windowId, left: 1 })).error, /tabwire itself/);
});

test('a denied site is in no list, and no call reaches it', async () => {
  const url = site.otherUrl('/ledger');
  const { id } = await chrome('bookmarks.create', { url, title: 'Ledger' });
  const tab = await chrome('tabs.create', { url, active: false });
  await until(async () => (await chrome('history.search', { text: 'Ledger' })).length);
  await chrome('tabs.remove', tab.id);
  await chrome('cookies.set', { url, name: 'ledger', value: '1' });
  await chrome('readingList.addEntry', { url, title: 'Ledger', hasBeenRead: false });
  const download_id = await chrome('downloads.download', { url });
  await ada('new_tab', { url: site.url('/framed') });
  const lists = ['list_bookmarks', 'search_history', 'list_cookies', 'query_reading_list', 'list_downloads', 'list_recently_closed', 'recent_browser_events', 'get_navigation_frames'];
  const telling = async () => (await Promise.all(lists.map(async tool => /ledger/i.test(JSON.stringify(await ada(tool))) && tool))).filter(Boolean);
  await until(async () => (await telling()).length === lists.length);

  await command({ set_site_rule: { site: new URL(url).host, verdict: 'deny' } });
  await until(async () => (await ada('get_history_visits', { url })).code === 'denied');
  assert.deepEqual(await telling(), []);
  for (const [tool, args] of [
    ['remove_bookmark', { id }],
    ['erase_download', { download_id }],
    ['get_cookie', { url: 'http://localhost/', name: 'ledger' }],
    ['create_window', { url }],
    ['add_network_rule', { url: site.url('/'), action: 'redirect', redirect_url: url }],
    ['register_user_script', { id: 'a', js: '1', matches: [url] }],
    ['wipe_browsing_data', { data_types: ['cache'] }],
    ['clear_all_history'],
    ['set_proxy_settings', { mode: 'direct' }],
    ['save_page_as_mhtml'],
  ]) {
    assert.equal((await ada(tool, args)).code, 'denied', tool);
  }
  assert.equal(await you.hasPrompt(), false);
});

test('withdrawing consent undoes what agents left standing', async () => {
  await answered(ada('register_user_script', { id: 'a', js: 'shown()', matches: [site.url('/*')] }), /shown\(\)/, 'Allow');
  await ada('set_font_size', { pixel_size: 30 });
  await ada('create_alarm', { name: 'tea', period_in_minutes: 5 });
  const standing = async () => String([(await chrome('userScripts.getScripts')).length, (await chrome('fontSettings.getDefaultFontSize')).pixelSize, (await chrome('alarms.getAll')).length]);
  assert.equal(await standing(), '1,30,2');
  await command({ set_consent: 'withheld' });
  await until(async () => (await standing()) === '0,16,1');
});
