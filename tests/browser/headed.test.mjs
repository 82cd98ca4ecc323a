// A real window, with the user on another tab. Headless Chromium hides these faults.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { pageSuite, put, until } from '../support/index.mjs';

// Like a password manager, it puts a frame of its own beside a focused password field.
const manager = mkdtempSync(join(tmpdir(), 'tw-manager-'));
put(manager, {
  'manifest.json': JSON.stringify({
    manifest_version: 3,
    name: 'Password manager',
    version: '1',
    content_scripts: [{ matches: ['http://*/*'], js: ['menu.js'] }],
    web_accessible_resources: [{ resources: ['menu.html'], matches: ['http://*/*'] }],
  }),
  'menu.html': '<p>Saved logins</p>',
  'menu.js': `addEventListener('focusin', ({ target }) => {
    if (target.type !== 'password') return;
    const frame = Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html')});
    document.title = 'Menu shown';
    document.body.appendChild(document.createElement('div')).attachShadow({ mode: 'closed' }).append(frame);
  })`,
});
after(() => rmSync(manager, { recursive: true }));

const suite = pageSuite({
  headed: true,
  chromiumArgs: ['--force-device-scale-factor=1.5'],
  pages: {
    '/user': '<title>The user\'s tab</title><p>Reading</p>',
    '/count': '<button onclick="out.textContent = \'Clicks: \' + (window.n = (window.n ?? 0) + event.isTrusted)">Add</button><p id="out"></p>',
  },
});
const { onPage } = suite;
let browser, worker, users;
const front = () => worker.evaluate('chrome.tabs.query({ active: true, windowType: "normal" }).then(([tab]) => tab.id)');

test('50 of 50 first clicks in new background tabs land, and the user\'s tab never changes', async () => {
  const { agent, site, tw } = suite;
  worker = await (browser = await tw.devtools()).worker();
  users = await worker.evaluate(`chrome.tabs.create({ url: '${site.url('/user')}' }).then(tab => tab.id)`);
  await worker.evaluate('activated = []; chrome.tabs.onActivated.addListener(({ tabId }) => activated.push(tabId))');
  for (let round = 0; round < 50; round++) {
    const tab = Number(/^tab (\d+)/.exec(await agent.ok('new_tab', { url: site.url('/count') }))[1]);
    assert.match(await agent.ok('click', { ref: 'Add' }), /"Clicks: 1"/, `round ${round}`);
    if (round === 0) await agent.ok('screenshot');
    await agent.ok('close_tab', { tab_id: tab });
  }
  assert.deepEqual((await worker.evaluate('activated')).filter(tab => tab !== users), []);
});

test('a click lands in a discarded tab, which Chrome loads again but never draws', async () => {
  const { agent, site } = suite;
  const old = Number(/^tab (\d+)/.exec(await agent.ok('new_tab', { url: site.url('/count') }))[1]);
  const tab = await worker.evaluate(`chrome.tabs.discard(${old}).then(tab => tab.id)`);
  await until(() => agent.ok('snapshot', { tab_id: tab }).then(look => look.includes('Add')));
  assert.match(await agent.ok('click', { ref: 'Add' }), /"Clicks: 1"/);
  await agent.ok('close_tab', { tab_id: tab, force: true });
});

onPage('the user\'s tab is put back after a link opens another', '<a href="/count" target="_blank">Open</a>', async ({ ok }) => {
  assert.match(await ok('click', { ref: 'Open' }), /opened a new tab:\n.*\ne\d+ button "Add"/);
  await until(async () => await front() === users);
});

onPage('zoom and a dense screen change neither clicks nor the size of a screenshot', `<div style="position:absolute;left:50%;top:100px;width:10%;height:40px" onclick="did('box')"></div>
  <button style="margin:200px" onclick="did('button')">Far</button>`, async ({ ok, call, look, record, value }) => {
  const tab = /^tab (\d+)/m.exec(look)[1];
  await worker.evaluate(`chrome.tabs.setZoomSettings(${tab}, { scope: 'per-tab' }).then(() => chrome.tabs.setZoom(${tab}, 1.25))`);
  await ok('wait_for', { text: 'js:devicePixelRatio > 1.8' });
  await ok('click', { ref: 'Far' });
  await ok('evaluate', { js: 'scrollTo(0, 0)' });
  const width = Number((await call('screenshot')).text.split('x')[0]);
  assert.ok(width >= 1275 && width <= 1280, `${width} px wide`);
  await ok('click', { ref: `at:${width * 0.55},${120 * width / await value('innerWidth')}` });
  assert.deepEqual(await record(), ['button', 'box']);
});

test('a password manager\'s frame does not stop the work, or make a step happen twice', async () => {
  await browser.send('Extensions.loadUnpacked', { path: manager });
  const { ok, record } = await suite.open('<input id="word" type="password" aria-label="Password"><button onclick="did(word.value)">Sign in</button>');
  await ok('type_text', { ref: 'Password', text: 'plum-4821' });
  await ok('wait_for', { text: 'title:Menu shown' });
  await ok('click', { ref: 'Sign in' });
  assert.deepEqual(await record(), ['plum-4821']);
});

onPage('"Leave site?" does not leave the agent\'s tab in front', '<button>Edit</button><script>onbeforeunload = event => event.preventDefault()</script>', async ({ ok, fails, site }) => {
  await ok('click', { ref: 'Edit' });
  await fails('navigate', { url: site.url('/count') });
  assert.match(await ok('dialog', { accept: true }), /button "Add"/);
  await until(async () => await front() === users);
});
