// Runs each row of the catalog, and checks its effect in Chrome, in a page, on the server or on the disk.
import assert from 'node:assert/strict';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir, totalmem } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch, serve, until } from '../support/index.mjs';
import { neighbour } from '../support/neighbour.mjs';

const SOURCES = ['tabs', 'library', 'downloads', 'site_data', 'network', 'settings', 'extensions', 'system'];
/** Stands in for macOS: it runs the real script against an Arc with two Spaces. */
const OSASCRIPT = `#!${process.execPath}
  const [script, , ...args] = process.argv.slice(5);
  let active = 0;
  const spaces = ['Home', 'Work "1"'].map((title, at) => ({ id: () => 's' + at, title: () => title, tabs: [1, 2], focus: () => (active = at) }));
  const Application = () => ({ running: () => true, windows: [{ id: () => 'w', spaces, get activeSpace() { return spaces[active]; } }] });
  console.log(new Function('Application', script + '; return run')(Application)(args));`;

let tw, site, browser, worker, other, programs;
const ran = new Set();
const attempt = (tool, args) => (ran.add(tool), tw.call(tool, args));
async function run(tool, args) {
  const result = await attempt(tool, args);
  assert.equal(result.code, undefined, `${tool}: ${result.error}`);
  return result;
}
const fails = async (tool, args, why) => assert.match((await attempt(tool, args)).error ?? `${tool} succeeded`, why);
const chrome = (path, ...args) => worker.evaluate(`chrome.${path}(...${JSON.stringify(args)})`);
const open = async (path = '/a') => (await run('new_tab', { url: site.url(path) })).id;
const go = path => run('navigate', { url: site.url(path), snapshot: false });
const inPage = async js => (await run('evaluate', { js })).result;
const front = async () => (await chrome('tabs.query', { active: true }))[0].id;
const events = async kind => (await run('recent_browser_events', { limit: 500 })).events.filter(event => event.kind === kind);

/** For a call whose effect needs a desktop: notes the arguments that Chrome gets. */
async function watch(api, name) {
  await worker.evaluate(`{ const real = chrome.${api}.${name}, calls = (globalThis.${name}Calls = []);
    chrome.${api}.${name} = (...args) => (calls.push(args), real(...args)); }`);
  return () => worker.evaluate(`${name}Calls`);
}

before(async () => {
  site = await serve({
    '/a': '<title>Alpha</title><p>first page',
    '/b': '<title>Beta</title><p>second page',
    '/framed': '<title>Framed</title><iframe src="{{other}}/b"></iframe><img src="/gone.png?token=hush">',
    '/strict': (request, response) => (response.setHeader('content-security-policy', "default-src 'none'"), '<p>strict'),
    '/scripted': '<title>off</title><script>document.title = "on"</script>',
    '/file': (request, response) => void response.writeHead(200, { 'content-type': 'text/plain' }).end('content'),
    '/endless': (request, response) => void response.writeHead(200, { 'content-type': 'application/zip' }).write(Buffer.alloc(4096)),
  });
  programs = mkdtempSync(join(tmpdir(), 'tw-programs-'));
  writeFileSync(join(programs, 'osascript'), OSASCRIPT, { mode: 0o755 });
  other = neighbour();
  tw = await launch({ chromiumArgs: other.chromiumArgs, env: { PATH: `${programs}:${process.env.PATH}` } });
  browser = await tw.devtools();
  worker = await browser.worker();
});
after(async () => {
  await Promise.all([tw?.close(), site.close()]);
  other.close();
  rmSync(programs, { recursive: true });
});

test('tabs', async () => {
  const [users, a, b] = [await front(), await open('/a'), await open('/b')];
  await run('ungroup_tabs', { tab_ids: [a, b] });
  await run('move_tab', { tab_id: b, index: 0 });
  assert.equal((await chrome('tabs.get', b)).index, 0);
  await run('set_tab_pinned', { tab_id: b, pinned: true });
  await run('set_tab_muted', { tab_id: b, muted: true });
  const changed = await chrome('tabs.get', b);
  assert.deepEqual([changed.pinned, changed.mutedInfo.muted], [true, true]);
  await run('set_tab_zoom', { tab_id: b, zoom_factor: 1.5 });
  assert.deepEqual([await run('get_tab_zoom', { tab_id: b }), await chrome('tabs.getZoom', a)], [{ zoom_factor: 1.5 }, 1]);
  await fails('set_tab_zoom', { zoom_factor: 150 }, /from 0.25 to 5/);
  const copy = await run('duplicate_tab', { tab_id: a });
  assert.deepEqual([(await chrome('tabs.get', copy.id)).url, await front()], [site.url('/a'), users]);
  await run('highlight_tabs', { tab_ids: [a, copy.id] });
  assert.deepEqual((await chrome('tabs.query', { highlighted: true })).map(tab => tab.id).sort(), [a, copy.id]);
  const shown = await run('duplicate_tab', { tab_id: a, active: true });
  assert.equal(await front(), shown.id);
  await chrome('tabs.update', users, { active: true });
  const idle = await chrome('tabs.create', { url: site.url('/b'), active: false });
  await until(async () => (await chrome('tabs.get', idle.id)).status === 'complete');
  assert.equal((await chrome('tabs.get', (await run('discard_tab', { tab_id: idle.id })).id)).discarded, true);
  assert.ok((await events('navigated')).some(event => event.tab_id === a && event.url === site.url('/a')));
});

test('groups', async () => {
  const [a, b] = [await open(), await open()];
  const { id } = await run('group_tabs', { tab_ids: [a], title: 'Trip', color: 'red' });
  await run('move_tab_to_group', { tab_id: b, group_id: id });
  await run('update_tab_group', { group_id: id, title: 'Tour', collapsed: true });
  const { title, color, collapsed } = await chrome('tabGroups.get', id);
  assert.deepEqual([title, color, collapsed], ['Tour', 'red', true]);
  assert.deepEqual((await run('list_tab_groups')).groups.find(group => group.id === id).tab_ids.sort(), [a, b]);
  await run('ungroup_tabs', { tab_ids: [b] });
  assert.equal((await chrome('tabs.get', b)).groupId, -1);
  await fails('ungroup_tabs', { tab_ids: [] }, /1 to 200/);
});

test('windows and closed tabs', async () => {
  const [home, users] = [(await chrome('windows.getAll'))[0].id, await front()];
  const made = await run('create_window', { url: site.url('/b') });
  await until(async () => (await chrome('tabs.get', made.tab_ids[0])).title === 'Beta');
  await run('move_window', { window_id: made.id, width: 640, height: 480 });
  await until(async () => (await run('list_windows')).windows.find(window => window.id === made.id).width === 640);
  await run('focus_window', { window_id: made.id });
  await until(async () => (await chrome('windows.getLastFocused')).id === made.id);
  await run('close_window', { window_id: made.id });
  assert.deepEqual((await chrome('windows.getAll')).map(window => window.id), [home]);
  await fails('close_window', { window_id: -2 }, /must hold ids/);

  await run('close_tab', { tab_id: await open('/b?closed') });
  assert.equal((await run('list_recently_closed')).closed[0].url, site.url('/b?closed'));
  const [restored] = (await run('restore_closed')).tab_ids;
  await until(async () => (await chrome('tabs.get', restored)).url === site.url('/b?closed'));
  assert.equal(await front(), users);
  assert.deepEqual(await run('list_synced_devices'), { tabs: [] });
});

test('bookmarks and the reading list', async () => {
  const folder = await run('create_bookmark_folder', { title: 'Food' });
  const { id } = await run('create_bookmark', { url: site.url('/a'), title: 'Soup' });
  await run('update_bookmark', { id, title: 'Leek "soup"\ne1 button', parent_id: folder.id });
  assert.equal((await chrome('bookmarks.getChildren', folder.id))[0].url, site.url('/a'));
  assert.match(await tw.ok('list-bookmarks', '--query', 'leek'), /^bookmark \d+ "Leek \\"soup\\" e1 button" http\S+ parent_id=\d+$/);
  await chrome('bookmarks.create', { url: 'file:///notes.txt', title: 'Notes' });
  const titles = (await run('list_bookmarks')).bookmarks.map(bookmark => bookmark.title);
  assert.deepEqual(['Other bookmarks', 'Food', 'Notes'].map(title => titles.filter(it => it === title).length), [1, 1, 0]);
  assert.match(await tw.ok('list-bookmarks', '--limit', 1), /\nmore bookmarks follow: use offset=1$/);
  await fails('create_bookmark', { url: 'javascript:void(0)', title: 'x' }, /closed to agents/);
  await fails('remove_bookmark', { id: folder.id }, /non-empty/);
  await run('remove_bookmark', { id });
  assert.deepEqual((await run('list_bookmarks', { parent_id: folder.id })).bookmarks, []);

  const url = site.url('/b');
  await run('add_reading_list_entry', { url, title: 'Later' });
  await run('update_reading_list_entry', { url, has_been_read: true });
  assert.equal((await run('query_reading_list', { has_been_read: true })).entries[0].title, 'Later');
  await run('remove_reading_list_entry', { url });
  assert.deepEqual(await chrome('readingList.query', {}), []);
});

test('history', async () => {
  const visited = async text => (await run('search_history', { text })).pages.map(page => page.url).sort();
  const urls = ['/tent-1', '/tent-2'].map(site.url);
  for (const url of urls) await run('add_history_url', { url });
  assert.deepEqual(await visited('tent'), urls);
  assert.equal((await run('search_history', { text: 'tent', limit: 1 })).next_offset, 1);
  assert.deepEqual((await run('search_history', { end_time: '2020-01-01' })).pages, []);
  const { visits } = await run('get_history_visits', { url: urls[0] });
  assert.ok(visits.length === 1 && Math.abs(Date.parse(visits[0].visit_time) - Date.now()) < 600_000);
  // Chrome renews this list by a timer, which may fire between the two reads.
  const addresses = sites => String(sites.map(top => top.url));
  await until(async () => addresses((await run('list_top_sites')).sites) === addresses(await chrome('topSites.get')));
  await run('delete_history_url', { url: urls[0] });
  await run('delete_history_range', { start_time: '2d', end_time: '1d' });
  await fails('delete_history_range', { start_time: 24 }, /must be a date/);
  assert.deepEqual(await visited('tent'), [urls[1]]);
  await run('delete_history_range', { start_time: '1h' });
  assert.deepEqual(await visited('tent'), []);
  await run('add_history_url', { url: urls[0] });
  await run('clear_all_history');
  assert.deepEqual(await chrome('history.search', { text: '' }), []);
});

test('a web search', async () => {
  const engine = await other.worker(browser);
  const redirect = { regexSubstitution: site.url('/a?\\1') };
  const rule = { id: 1, action: { type: 'redirect', redirect }, condition: { regexFilter: '^https://[^?]*\\?(.*)', resourceTypes: ['main_frame'] } };
  await engine.evaluate(`chrome.declarativeNetRequest.updateSessionRules({ addRules: [${JSON.stringify(rule)}] })`);
  const users = await front();
  assert.match((await run('search_query', { text: 'leek&soup' })).url, /\/a\?.*=leek%26soup/);
  assert.equal(await front(), users);
});

test('downloads', async () => {
  const { id, filename } = await run('download_file', { url: site.url('/file'), filename: 'kept.txt' });
  const file = { download_id: id };
  await until(async () => (await run('list_downloads', { query: 'kept', state: 'complete' })).downloads.length === 1);
  const path = filename || (await chrome('downloads.search', { id }))[0].filename;
  assert.equal(readFileSync(path, 'utf8'), 'content');
  const shown = await watch('downloads', 'show');
  await run('show_download', file);
  assert.deepEqual(await shown(), [[id]]);
  await fails('open_download', file, /after a click/);
  await run('remove_download_file', file);
  assert.equal(existsSync(path), false);
  await run('erase_download', file);
  assert.deepEqual(await chrome('downloads.search', { id }), []);
  await fails('download_file', { url: site.url('/missing') }, /failed with SERVER_/);
  await fails('download_file', { url: site.url('/file'), filename: '../out.txt' }, /Invalid filename/);

  const slow = { download_id: await chrome('downloads.download', { url: site.url('/endless') }) };
  assert.equal((await run('pause_download', slow)).paused, true);
  assert.equal((await run('resume_download', slow)).paused, false);
  assert.equal((await run('cancel_download', slow)).error, 'USER_CANCELED');
});

test('cookies and site data', async () => {
  const url = site.url('/');
  await open();
  const set = await run('set_cookie', { url, name: 'theme', value: 'midnight', expiration_date: '2d' });
  assert.ok(Math.abs(Date.parse(set.expiration_date) - Date.now() - 2 * 86_400_000) < 600_000);
  assert.equal(await inPage('document.cookie'), 'theme=midnight');
  const told = JSON.stringify([set, await run('list_cookies', { url }), await run('get_cookie', { url, name: 'theme' }), await tw.ok('list-cookies')]);
  assert.deepEqual([told.match(/theme/g).length, told.includes('midnight')], [4, false]);
  assert.equal((await run('list_cookies', { url, include_values: true })).cookies[0].value, 'midnight');
  await fails('list_cookies', { include_values: true }, /needs url or domain/);
  assert.ok((await run('list_cookie_stores')).stores[0].tab_ids.length);
  await run('remove_cookie', { url, name: 'theme' });
  assert.equal(await inPage('document.cookie'), '');
  await fails('remove_cookie', { url, name: 'theme' }, /no such cookie/);

  await inPage('localStorage.kept = 1');
  await run('wipe_browsing_data', { data_types: ['local_storage', 'indexed_db'], origins: [site.otherUrl()] });
  assert.equal(await inPage('localStorage.length'), 1);
  await run('wipe_browsing_data', { data_types: ['local_storage'], origins: [url] });
  await until(async () => (await inPage('localStorage.length')) === 0);
  await fails('wipe_browsing_data', { data_types: ['passwords'] }, /may hold only/);

  const javascript = { content_type: 'javascript' };
  await run('set_content_setting', { ...javascript, primary_pattern: site.otherUrl('/*'), setting: 'block' });
  assert.deepEqual(await run('get_content_setting', { ...javascript, primary_url: site.otherUrl('/x') }), { setting: 'block' });
  const tab = await chrome('tabs.create', { url: site.otherUrl('/scripted'), active: false });
  await until(async () => (await chrome('tabs.get', tab.id)).status === 'complete');
  assert.equal((await chrome('tabs.get', tab.id)).title, 'off');
  await run('clear_content_settings', javascript);
  assert.equal((await run('navigate', { url: site.otherUrl('/scripted') })).title, 'on');
  for (const content_type of ['automatic_downloads', 'camera', 'clipboard', 'cookies', 'images', 'location', 'microphone', 'notifications', 'popups', 'sound']) {
    assert.match((await run('get_content_setting', { content_type, primary_url: url })).setting, /^(allow|block|ask)$/);
  }
});

test('partitioned cookies are told apart, and go one at a time', async () => {
  const [url, name] = ['https://widget.test/', 'chat'];
  const put = (value, partitionKey, more) => chrome('cookies.set', { url, name, value, secure: true, sameSite: 'no_restriction', partitionKey, ...more });
  const left = async () => (await chrome('cookies.getAll', { url, name, partitionKey: {} })).map(cookie => cookie.value).sort();
  await put('plain');
  await put('a', { topLevelSite: 'https://a.test' }, { httpOnly: true });
  await put('b', { topLevelSite: 'https://b.test' }, { domain: 'widget.test' });
  await put('c', { topLevelSite: 'https://c.test' });
  for (const tool of ['get_cookie', 'remove_cookie']) await fails(tool, { url, name }, /`partition` must be one of https:..a.test, https:..b.test, https:..c.test, none/);
  assert.equal((await run('get_cookie', { url, name, partition: 'b.test', include_values: true })).value, 'b');
  await fails('remove_cookie', { url, name, partition: 'https://d.test' }, /no such cookie/);
  for (const [partition, rest] of [['https://a.test', ['b', 'c', 'plain']], ['b.test', ['c', 'plain']], ['none', ['c']], [undefined, []]]) {
    await run('remove_cookie', { url, name, partition });
    assert.deepEqual(await left(), rest);
  }
});

test('a removal that Chrome takes but does not carry out is a failure', async t => {
  const url = site.url('/');
  await chrome('cookies.set', { url, name: 'stuck', value: '1' });
  await worker.evaluate('{ const real = chrome.cookies.remove; chrome.cookies.remove = async it => it; globalThis.mend = () => void (chrome.cookies.remove = real); }');
  t.after(() => worker.evaluate('mend()'));
  await fails('remove_cookie', { url, name: 'stuck' }, /still there/);
});

test('frames, requests and MHTML', async () => {
  await open('/framed');
  await run('wait_for', { text: 'second page', timeout_ms: 30_000 });
  const inner = (await run('get_navigation_frames')).frames.find(frame => frame.parent_frame_id === 0);
  assert.equal((await run('get_navigation_frame', { frame_id: inner.frame_id })).url, site.otherUrl('/b'));
  await until(async () => (await run('get_request_activity')).requests.some(it => it.url === site.url('/gone.png') && it.status === 404));
  assert.match(readFileSync((await run('save_page_as_mhtml', { path: 'page.mhtml' })).path, 'utf8'), /multipart\/related[^]*second page/);
});

test('network rules and the proxy', async () => {
  await open();
  const fetched = () => inPage('fetch("/file").then(response => response.text(), () => "blocked")');
  const { id } = await run('add_network_rule', { url: site.url('/fi*e'), action: 'block' });
  assert.equal(await fetched(), 'blocked');
  const [{ condition }] = await chrome('declarativeNetRequest.getSessionRules');
  assert.deepEqual(condition.excludedInitiatorDomains, [await worker.evaluate('chrome.runtime.id')]);
  assert.deepEqual((await run('get_network_rule_matches')).matches.map(match => match.rule_id), [id]);
  await run('update_network_rule', { id, action: 'redirect', redirect_url: site.url('/b') });
  assert.match(await fetched(), /second page/);
  await run('update_network_rule', { id, action: 'modify_headers', request_headers: { 'X-Mark': 'yes' } });
  await run('update_network_rule', { id, priority: 2 });
  await fetched();
  assert.equal(site.requests.findLast(request => request.path === '/file').headers['x-mark'], 'yes');
  assert.deepEqual((await run('list_network_rules')).rules.map(rule => [rule.action, rule.priority]), [['modify_headers', 2]]);
  await run('remove_network_rule', { id });
  assert.deepEqual(await chrome('declarativeNetRequest.getSessionRules'), []);
  await fails('add_network_rule', { url: 'https://*.example.test/', action: 'block' }, /must name one|not an address/);

  await run('set_proxy_settings', { mode: 'fixed_servers', server: site.url() });
  assert.equal((await run('get_proxy_settings')).mode, 'fixed_servers');
  assert.equal((await run('navigate', { url: 'http://proxied.test/b' })).title, 'Beta');
  assert.equal((await run('clear_proxy_settings')).mode, 'system');
  await go('/a');
});

test('privacy, fonts and power', async () => {
  await open();
  assert.equal((await run('get_privacy_setting')).settings.filter(setting => 'value' in setting).length, 15);
  await run('set_privacy_setting', { name: 'do_not_track_enabled', value: true });
  await go('/b');
  assert.equal(site.requests.findLast(request => request.path === '/b').headers.dnt, '1');
  assert.equal((await run('set_privacy_setting', { name: 'do_not_track_enabled' })).value, false);

  const [before, [{ fontId }]] = [await run('get_font_settings'), await chrome('fontSettings.getFontList')];
  await run('set_font_size', { pixel_size: 23 });
  assert.equal((await run('set_default_font', { font_id: fontId.toUpperCase() })).standard, fontId);
  await go('/a');
  assert.equal((await inPage('getComputedStyle(document.body).font')).replaceAll('"', ''), `23px ${fontId}`);
  await fails('set_default_font', { font_id: 'No Such' }, /not installed/);
  assert.deepEqual(await run('clear_font_settings'), before);

  const [held, released] = [await watch('power', 'requestKeepAwake'), await watch('power', 'releaseKeepAwake')];
  await run('request_keep_awake', { level: 'display' });
  await run('release_keep_awake');
  assert.deepEqual([await held(), await released()], [[['display']], [[]]]);
});

test('user and content scripts', async () => {
  await open();
  const foreign = { id: 'mark', matches: ['https://example.test/*'], js: [{ code: '1' }] };
  await chrome('userScripts.register', [foreign]);
  const [id, matches, run_at] = ['mark', [site.url('/*')], 'document_end'];
  const seen = async () => (await go('/strict'), inPage('[document.body.id, getComputedStyle(document.body, "::after").content]'));
  await run('register_user_script', { id, matches, run_at, js: 'document.body.id += "u"' });
  await run('update_user_script', { id, js: 'document.body.id += "U"' });
  assert.deepEqual(await seen(), ['U', 'none']);
  assert.deepEqual((await run('list_user_scripts')).scripts.map(script => [script.id, script.matches]), [[id, matches]]);
  await run('unregister_user_script', { id });
  await run('register_content_script', { id, matches, run_at, css: 'body::after { content: "`${1}\'" }' });
  await run('update_content_script', { id, js: 'document.body.id += "c"' });
  assert.deepEqual(await seen(), ['c', '"`${1}\'"']);
  assert.equal((await run('list_content_scripts')).scripts.length, 1);
  await run('unregister_content_script', { id });
  assert.deepEqual(await seen(), ['', 'none']);
  await fails('unregister_user_script', { id }, /no such script/);
  assert.equal((await chrome('userScripts.getScripts', { ids: [id] })).length, 1);
  for (const wide of ['<all_urls>', '*://*/*', 'https://*/*', 'file:///*']) {
    await fails('register_user_script', { id, js: '1', matches: [wide] }, /must name|closed to agents/);
  }
});

test('the toolbar icon and menus', async () => {
  const tabId = await open();
  await run('set_action_state', { badge_text: '3', title: 'three left' });
  assert.equal(await chrome('action.getBadgeText', { tabId }), '3');
  await run('disable_action');
  assert.deepEqual([(await run('get_action_state')).enabled, await chrome('action.isEnabled', await front())], [false, true]);
  assert.equal((await run('enable_action')).enabled, true);
  const users = await chrome('tabs.create', { url: site.url('/a'), active: false });
  await fails('disable_action', { tab_id: users.id }, /a tab that you opened/);
  assert.equal((await run('list_commands')).commands[0].name, '_execute_action');

  const exists = () => chrome('contextMenus.update', 'catalog/save', {}).then(() => true, () => false);
  await run('create_context_menu', { id: 'save', title: 'Save it', contexts: ['selection'] });
  assert.deepEqual([(await run('list_context_menus')).menus[0].id, await exists()], ['save', true]);
  await run('remove_context_menu', { id: 'save' });
  assert.deepEqual([(await run('list_context_menus')).menus, await exists()], [[], false]);
});

test('the side panel, only in an own tab', async () => {
  const tabId = await open();
  assert.deepEqual(await run('get_side_panel_options'), { enabled: true, path: 'hub.html?panel', open_panel_on_action_click: false });
  assert.equal((await run('set_side_panel_options', { enabled: false })).enabled, false);
  const enabled = async tabId => (await chrome('sidePanel.getOptions', { tabId })).enabled;
  assert.deepEqual([await enabled(tabId), await enabled(await front())], [false, true]);
  const users = await chrome('tabs.create', { url: site.url('/a'), active: false });
  await fails('set_side_panel_options', { tab_id: users.id, enabled: false }, /a tab that you opened/);
  for (const opens of [true, false]) {
    await run('set_panel_behavior', { open_panel_on_action_click: opens });
    assert.deepEqual(await chrome('sidePanel.getPanelBehavior'), { openPanelOnActionClick: opens });
  }
});

test('alarms and notifications, but never the extension\'s own', async () => {
  await fails('clear_alarm', { name: 'wake' }, /found nothing/);
  await run('create_alarm', { name: 'wake', when: '10m' });
  await run('create_alarm', { name: 'now', delay_in_minutes: 0 });
  await until(async () => (await events('alarm'))[0].name === 'now');
  assert.deepEqual((await run('list_alarms')).alarms.map(alarm => alarm.name), ['wake']);
  await run('clear_alarm', { name: 'wake' });
  assert.deepEqual((await chrome('alarms.getAll')).map(alarm => alarm.name), ['wake']);

  const { id } = await run('notify', { title: 'Done', message: 'All sent' });
  await until(async () => `catalog/${id}` in await chrome('notifications.getAll'));
  await run('clear_notification', { id });
  await until(async () => !(`catalog/${id}` in await chrome('notifications.getAll')));
});

test('speech', async () => {
  const engine = await other.worker(browser);
  await until(async () => (await run('list_tts_voices')).voices.some(voice => voice.voice_name === 'Quiet'));
  await run('tts_speak', { utterance: 'Hello', voice_name: 'Quiet' });
  assert.deepEqual(await run('tts_is_speaking'), { speaking: true });
  await run('tts_stop');
  await until(async () => String(await engine.evaluate('heard')) === 'Hello,(stop)');
  assert.deepEqual(await run('tts_is_speaking'), { speaking: false });
});

test('other extensions, but never tabwire', async () => {
  const [{ id }, ...rest] = (await run('list_extensions')).extensions;
  assert.deepEqual([(await run('get_extension', { id })).name, rest], ['Neighbour', []]);
  assert.match(String((await run('get_extension_permission_warnings', { id })).warnings), /Read and change/);
  await run('set_extension_enabled', { id, enabled: false });
  assert.equal((await chrome('management.get', id)).enabled, false);
  await fails('uninstall_extension', { id }, /after a click/);
  const own = await worker.evaluate('chrome.runtime.id');
  await fails('set_extension_enabled', { id: own, enabled: false }, /tabwire itself/);
  await fails('uninstall_extension', { id: own }, /tabwire itself/);
  const manifest = await run('get_extension_manifest');
  const { permissions } = await run('list_granted_permissions');
  // Chrome drops, with only a warning, an optional permission that it does not allow to be one.
  assert.deepEqual([...manifest.permissions, ...manifest.optional_permissions].filter(name => !permissions.includes(name)), []);
});

test('the computer, and Arc', async () => {
  assert.equal((await run('get_system_memory')).capacity, totalmem());
  assert.equal((await run('get_system_cpu')).num_of_processors, (await chrome('system.cpu.getInfo')).numOfProcessors);
  assert.equal((await run('get_system_storage')).disks.length, (await chrome('system.storage.getInfo')).length);
  assert.equal((await run('get_system_display')).displays[0].width, (await chrome('system.display.getInfo'))[0].bounds.width);
  assert.equal((await run('get_platform_info')).os, { darwin: 'mac', win32: 'win' }[process.platform] ?? process.platform);
  assert.match((await run('query_idle_state')).state, /^(active|idle|locked)$/);

  await fails('arc_list_spaces', {}, /not installed/);
  mkdirSync(join(tw.dir, 'Applications/Arc.app'), { recursive: true });
  assert.deepEqual((await run('providers')).providers[1], { id: 'arc', available: true, running: true });
  assert.deepEqual((await run('arc_list_spaces')).spaces.map(space => [space.title, space.active]), [['Home', true], ['Work "1"', false]]);
  assert.equal((await run('arc_focus_space', { space_id: 's1' })).active, true);
  await fails('arc_focus_space', { space_id: 'say "hi"' }, /no such Space/);
});

test('every row has been run', async () => {
  const rows = (await run('list_tools')).tools.filter(tool => SOURCES.includes(tool.source)).map(tool => tool.name);
  assert.ok(rows.length > 100);
  assert.deepEqual(rows.filter(name => !ran.has(name)), []);
});

test('search has the right tool in its first three for most plain requests', async context => {
  const agent = await tw.mcp();
  for (const [file, mayMiss] of [['search-requests.txt', 10], ['search-further.txt', 8], ['search-hub.txt', 8]]) {
    const requests = readFileSync(new URL(file, import.meta.url), 'utf8').split('\n').filter(line => /^\w/.test(line));
    const misses = [];
    for (const [wanted, query] of requests.map(line => line.split(': '))) {
      const found = (await agent.ok('search_tools', { query, limit: 3 })).split('\n').map(line => line.split(' ')[0]);
      if (!wanted.split('|').some(name => found.includes(name))) misses.push(`${query} -> ${found}`);
    }
    context.diagnostic(`${file}: ${requests.length - misses.length} of ${requests.length}`);
    assert.ok(misses.length <= mayMiss, misses.join('\n'));
  }
});
