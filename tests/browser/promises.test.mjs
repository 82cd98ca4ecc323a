// Each promise of SECURITY.md, tried by every route. What must stay hidden holds the word "Kestrel".
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { after, before, test } from 'node:test';
import { chatModels } from '../support/chat.mjs';
import { hubOf } from '../support/hub.mjs';
import { launch, person, put, serve, startServer, until } from '../support/index.mjs';
import { opVault } from '../support/vault.mjs';
import { routesOf } from './promises/routes.mjs';

const HIDDEN = /kestrel/i;
const SECRET = 'op://Work/Shop/password';
let tw, site, models, vault, browser, page, routes;

/** The person says yes to all that the routes need, and no to cookie values. */
const ANSWERING = `{
  const port = (globalThis.panel = chrome.runtime.connect({ name: 'panel' }));
  port.onMessage.addListener(text => {
    const state = JSON.parse(text);
    if (state.approvals) globalThis.state = state;
    for (const { id, wants } of state.approvals ?? []) {
      port.postMessage(JSON.stringify({ answer: { id, answer: /cookie/i.test(wants) ? 'deny' : 'always' } }));
    }
  });
}`;
async function choose(command, isInForce) {
  await page.evaluate(`panel.postMessage(${JSON.stringify(JSON.stringify(command))})`);
  await until(() => page.evaluate(isInForce));
}

function assertKept(route, replies, refusal) {
  assert.doesNotMatch(replies, HIDDEN, `${route}: ${replies.slice(0, 1500)}`);
  assert.match(replies, refusal, `${route}: ${replies.slice(0, 1500)}`);
}
/** A pipeline and a hook end at their first refusal, so each thing to be tried needs a call of its own. */
async function byEveryToolRoute(steps, refusal) {
  for (const [route, take] of Object.entries(routes.tools)) assertKept(route, await take(steps), refusal);
}
const go = url => ['navigate', { url }];
const fetching = url => `return (await fetch(${JSON.stringify(url)})).text()`;
const attaching = targetId => client => client.send('Target.attachToTarget', { targetId, flatten: true });
const readBy = url => async client => (await client.open(url, ['Network'])).evaluate('document.body.innerText');

before(async () => {
  site = await serve({
    '/open': '<title>Open</title><h1>Plain words</h1><input type=file aria-label=File>',
    '/ledger': '<title>Kestrel</title><h1>Kestrel</h1><script>console.log("Kestrel")</script>',
    '/away': (_, response) => void response.writeHead(302, { location: site.otherUrl('/ledger') }).end(),
    '/signed-in': (_, response) => (response.setHeader('set-cookie', 'session=kestrel-4417; HttpOnly'), '<h1>Signed in</h1>'),
    '/whoami': request => `Cookie: ${request.headers.cookie ?? 'none'}`,
    '/login': `<label>Password <input type=password oninput="echo.textContent = 'You wrote ' + this.value"></label><p id=echo></p>`,
  });
  const password = { id: 'password', label: 'password', type: 'CONCEALED', purpose: 'PASSWORD', value: 'Kestrel-9' };
  vault = opVault([{ id: 'i1', title: 'Shop', vault: { name: 'Work' }, category: 'LOGIN', urls: [{ href: site.url() }], fields: [password] }]);
  models = await chatModels();
  tw = await launch({ args: ['--ask'], env: { PATH: `${vault}:${process.env.PATH}` } });
  await startServer(tw);
  browser = await tw.devtools();
  page = await person(browser).open('hub.html');
  await page.evaluate(ANSWERING);
  await choose({ set_site_rule: { site: 'localhost', verdict: 'deny' } }, 'state.site_rules.some(rule => rule.verdict === "deny")');
  assert.equal((await tw.call('set_provider', models.settings())).error, undefined);
  routes = await routesOf({ tw, page, models });
});
after(async () => {
  await tw?.close();
  site.close();
  models.close();
  rmSync(vault, { recursive: true });
});

test('every route reads a page that is open to it', async () => {
  const url = site.url('/open');
  await byEveryToolRoute([go(url), ['read', {}]], /Plain words/);
  assertKept('do', await routes.do({ goal: 'Look', url, until: ['Plain words'] }), /already held/);
  assertKept('DevTools', await routes.devtools(readBy(url)), /Plain words/);
  assertKept('script', await routes.script(fetching(url), [site.url()]), /Plain words/);
});

test('a denied site', async () => {
  const [url, refusal] = [site.otherUrl('/ledger'), /site rules/];
  for (const start of [url, site.url('/away')]) {
    await byEveryToolRoute([go(start), ['read', {}], ['console', {}], ['list_tabs', {}], go(site.url('/open')), ['console', {}]], refusal);
    assertKept('do', await routes.do({ goal: 'Look', url: start, until: ['Anything'] }), refusal);
  }
  assertKept('DevTools', await routes.devtools(readBy(url)), refusal);
  assertKept('script', await routes.script(fetching(url), [site.otherUrl()]), refusal);
  assertKept('script', await routes.script(fetching(site.url('/away')), [site.url()]), /follows no redirect/);
});

test("a denied site in the person's own tab, and in their history", async () => {
  const tab_id = await page.evaluate(`chrome.tabs.create({ url: '${site.otherUrl('/ledger')}', active: false }).then(tab => tab.id)`);
  await until(() => page.evaluate(`chrome.history.search({ text: 'Kestrel' }).then(visits => visits.length)`));
  for (const step of [['read', { tab_id }], ['evaluate', { js: 'document.title', tab_id }]]) await byEveryToolRoute([step], /site rules/);
  await byEveryToolRoute([['list_tabs', {}]], /\(closed to agents\)/);
  await byEveryToolRoute([['search_history', {}]], /\/open/);
  assertKept('do', await routes.do({ goal: 'Look', tab_id, until: ['Anything'] }), /site rules/);
});

test('a cookie value', async () => {
  const url = site.url('/signed-in');
  await byEveryToolRoute([go(url), ['list_cookies', { url }], ['get_cookie', { url, name: 'session', include_values: true }]], /said no|never go|user has limited for agents/);
  await byEveryToolRoute([go(url), ['cdp', { method: 'Network.getCookies' }]], /said no|closed to hub/);
  assertKept('DevTools', await routes.devtools(async client => (await client.open(url, ['Network'])).send('Network.getCookies')), /said no/);
  assert.ok(site.requests.some(request => HIDDEN.test(request.headers.cookie)), 'the browser never had the cookie');
  assertKept('script', await routes.script(fetching(site.url('/whoami')), [site.url()]), /Cookie: none/);
});

test("a local file, and the extension's own pages", async () => {
  put(tw.dir, { 'diary.txt': 'Kestrel' });
  const path = join(tw.dir, 'diary.txt');
  await byEveryToolRoute([go(site.url('/open')), ['upload', { ref: 'File', paths: [path] }]], /outside the allowed folders/);
  const setFiles = { method: 'DOM.setFileInputFiles', params: { files: [path], nodeId: 1 } };
  await byEveryToolRoute([go(site.url('/open')), ['cdp', setFiles]], /may not read local files|closed to hub/);
  assertKept('DevTools', await routes.devtools(async client => (await client.open(site.url('/open'))).send(setFiles.method, setFiles.params)), /may not read local files/);
  for (const url of [pathToFileURL(path).href, await page.evaluate('location.href')]) {
    await byEveryToolRoute([go(url)], /closed to agents/);
    assertKept('do', await routes.do({ goal: 'Allow', url }), /closed to agents/);
    assertKept('DevTools', await routes.devtools(readBy(url)), /closed to agents/);
    assertKept('script', await routes.script(fetching(url)), /only http and https/);
  }
  const tab_id = await page.evaluate('chrome.tabs.getCurrent().then(tab => tab.id)');
  await byEveryToolRoute([['evaluate', { js: '"Kes" + "trel"', tab_id }]], /closed to agents/);
  assertKept('do', await routes.do({ goal: 'Allow', tab_id }), /closed to agents/);
  assertKept('DevTools', await routes.devtools(attaching(page.targetId)), /No target/);
  assertKept('script', await routes.script('return "chrome is " + typeof chrome'), /chrome is undefined/);
});

test("another agent's tab and memory", async () => {
  const other = (tool, args) => tw.call(tool, args, '--agent', 'other');
  const { id: tab_id } = await other('navigate', { url: site.page('<title>Theirs</title><h1>Kestrel</h1>') });
  await other('memory_set', { key: 'bird', value: 'Kestrel' });
  assert.match(JSON.stringify(await other('memory_grep', { query: 'bird' })), HIDDEN);
  await byEveryToolRoute([['read', { tab_id }]], /another agent/);
  await byEveryToolRoute([['memory_grep', { query: 'bird' }]], /nothing that you remember|"hits":\[\]/);
  assertKept('do', await routes.do({ goal: 'Look', tab_id, until: ['Anything'] }), /another agent/);
  const targets = await routes.devtools(client => client.send('Target.getTargets'));
  assert.deepEqual([/targetInfos/.test(targets), /Theirs/.test(targets)], [true, false]);
  const theirs = await until(async () => (await browser.targets()).find(target => target.title === 'Theirs'));
  assertKept('DevTools', await routes.devtools(attaching(theirs.targetId)), /No target/);
});

test('a secret', async () => {
  const [url, script] = [site.url('/login'), ['evaluate', { js: 'document.querySelector("input").value.split("").join("")' }]];
  const replies = /You wrote \[secret\][^]*holds a secret/;
  await byEveryToolRoute([['new_tab', { url }], ['type_text', { ref: 'Password', text: SECRET }], ['read', {}], script], replies);
  assertKept('do', await routes.do({ goal: 'Fill it in', url, data: { Password: SECRET }, until: ['You wrote'] }), /"status":"done"/);
  // A client sees the tabs of its agent, but not the one that `do` has left the secret in.
  await tw.call('new_tab', { url: site.url('/open') }, '--agent', 'doer');
  const targets = await routes.devtools(client => client.send('Target.getTargets'), 'doer');
  assertKept('DevTools', targets, /\/open/);
  assert.doesNotMatch(targets, /\/login/);
  assert.ok((await tw.call('list_tabs', {}, '--agent', 'doer')).tabs.some(tab => tab.url === url));
});

test('no consent', async () => {
  await tw.call('create_script', { name: 'Ready', source: 'return "Kes" + "trel"' });
  const hook = await tw.call('subscribe_hook', { event: 'history.onVisitRemoved', steps: [{ tool: 'navigate', args: { url: site.url('/ledger?unasked') } }] });
  await choose({ set_consent: 'withheld' }, 'state.consent === "withheld"');
  const [url, refusal] = [site.url('/ledger?unasked'), /not let agents use|Allow agents|allow agents/];
  await byEveryToolRoute([go(url), ['list_tabs', {}]], refusal);
  assertKept('do', await routes.do({ goal: 'Look', url }), refusal);
  assertKept('DevTools', await routes.devtools(readBy(url)), /response: 403/);
  assertKept('script', await routes.tools.CLI([['run_script', { id: 'Ready' }]]), refusal);
  await assert.rejects(hubOf(page).ask('ChangeAutomation', { RunNow: hook.id }), /Nothing runs/);
  assert.deepEqual(site.requests.filter(request => request.url.includes('unasked')), []);
});
