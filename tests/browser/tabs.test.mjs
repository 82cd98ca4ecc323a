import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pageSuite, refOf, until } from '../support/index.mjs';

const suite = pageSuite({
  pages: {
    '/form': '<title>Form</title><input aria-label="Note"><button onclick="this.textContent = \'Sent\'">Send</button>',
    '/draft': '<button>Edit</button><script>onbeforeunload = event => event.preventDefault()</script>',
    '/drop': request => void request.socket.destroy(),
  },
});
const idOf = text => Number(/^tab (\d+) /m.exec(text)[1]);
const inWorker = async js => {
  const worker = await (suite.browser ??= await suite.tw.devtools()).worker();
  return worker.evaluate(js).finally(worker.detach);
};
const openTabs = () => inWorker('chrome.tabs.query({}).then(tabs => tabs.map(tab => tab.id))');
const isAttached = tab => inWorker(`chrome.debugger.getTargets().then(all => all.find(target => target.tabId === ${tab}).attached)`);
const openForm = async agent => idOf(await agent.ok('new_tab', { url: suite.site.url('/form') }));
const formOnceShown = agent => until(() => agent.ok('snapshot').then(text => text.includes('Send') && text));

test('each bad input gets one clear error, and the next call works', async () => {
  const { agent, site } = suite;
  const tab = await openForm(agent);
  for (const [tool, args, cause] of [
    ['klick', {}, /There is no tool "klick"/],
    ['click', { selector: 'a' }, /click has no argument "selector"\. Call it as click \{ref/],
    ['click', { ref: 'e999999' }, /There is no ref e999999\. Call snapshot/],
    ['snapshot', { tab_id: 7 }, /There is no tab 7/],
    ['navigate', { url: 'file:///etc/hostname' }, /file: pages are closed to agents/],
    ['navigate', { url: 'chrome://settings' }, /chrome: pages are closed to agents/],
    ['navigate', { url: 'javascript:alert(1)' }, /closed to agents/],
    ['navigate', { url: site.url('/drop') }, /failed to load.*ERR_EMPTY_RESPONSE/],
    ['snapshot', {}, /shows an error page/],
  ]) assert.match(await agent.fails(tool, args), cause);
  assert.match(await agent.ok('navigate', { url: site.url('/missing') }), /the server answered 404/);
  await agent.ok('close_tab', { tab_id: tab });
  assert.match(await agent.fails('snapshot'), /it has closed/);
  assert.notEqual(idOf(await agent.ok('navigate', { url: site.url('/form') })), tab);
});

test('a panic fails its call, and the tabs and their numbering outlive it', async t => {
  const { agent } = suite;
  const before = refOf(await agent.ok('snapshot'), 'Send');
  const reply = await agent.fails('debug_panic');
  if (reply.includes('There is no tool')) return t.skip('only a debug build can be made to panic');
  assert.match(reply, /fault of its own.*has restarted/);
  const after = refOf(await agent.ok('snapshot'), 'Send');
  assert.ok(Number(after.slice(1)) > Number(before.slice(1)));
  assert.match(await agent.fails('click', { ref: before }), /Call snapshot for current refs/);
  assert.match(await agent.ok('click', { ref: after }), /"Sent"/);
});

test('an agent keeps its tab through an update of the extension, and still closes it on leaving', async () => {
  const [agent, other] = [await suite.tw.mcp(), await suite.tw.mcp()];
  const tab = await openForm(agent);
  await until(() => inWorker(`Promise.all([chrome.tabs.get(${tab}), chrome.storage.local.get('agents')])
    .then(([tab, stored]) => JSON.stringify(stored).includes('"group":' + tab.groupId))`));
  await suite.browser.reloadExtension();
  assert.equal(idOf(await formOnceShown(agent)), tab);
  assert.match(await other.fails('snapshot', { tab_id: tab }), /belongs to another agent/);
  await agent.close();
  await until(async () => !(await openTabs()).includes(tab));
});

test('an agent has its own group, and no way into another\'s tab', async () => {
  const [one, two] = [await suite.tw.mcp(), await suite.tw.mcp()];
  const look = await one.ok('new_tab', { url: suite.site.url('/form') });
  const [first, second] = [idOf(look), await openForm(two)];
  for (const [tool, args] of [['snapshot', { tab_id: first }], ['click', { ref: refOf(look, 'Send') }], ['close_tab', { tab_id: first, force: true }]]) {
    assert.match(await two.fails(tool, args), /belongs to another agent/);
  }
  assert.doesNotMatch(await two.ok('list_tabs'), new RegExp(`tab ${first} `));
  await until(async () => {
    const groups = await inWorker(`Promise.all([${first}, ${second}].map(async id => (await chrome.tabs.get(id)).groupId))`);
    return !groups.includes(-1) && groups[0] !== groups[1];
  });
  await Promise.all([one.close(), two.close()]);
});

test('a leaving agent\'s tabs close, but for unsent input and what the user has seen', async () => {
  const agent = await suite.tw.mcp();
  const typed = await openForm(agent);
  await agent.ok('type_text', { ref: 'Note', text: 'unsent' });
  const seen = await openForm(agent);
  await agent.ok('activate_tab', { tab_id: seen });
  const objecting = idOf(await agent.ok('new_tab', { url: suite.site.url('/draft') }));
  await agent.ok('click', { ref: 'Edit' });
  const plain = await openForm(agent);
  await agent.close();
  await until(async () => !(await openTabs()).includes(plain));
  const open = await openTabs();
  assert.deepEqual([typed, seen, objecting].map(tab => open.includes(tab)), [true, true, true]);
  await until(() => suite.agent.ok('close_tab', { tab_id: objecting, force: true }));
  assert.ok(!(await openTabs()).includes(objecting));
});

test('the user\'s tab is read freely, but acted in only when it is named', async () => {
  const { site, tw } = suite;
  const users = await inWorker(`chrome.tabs.create({ url: '${site.url('/form')}' }).then(tab => tab.id)`);
  const agent = await tw.mcp();
  const look = await formOnceShown(agent);
  assert.equal(idOf(look), users);
  assert.equal(idOf(await agent.ok('execute_tool', { tool: 'active_tab' })), users);
  assert.match(await agent.fails('click', { ref: 'Send' }), /You have no tab yet/);
  assert.match(await agent.ok('click', { ref: refOf(look, 'Send') }), /"Sent"/);
  assert.notEqual(idOf(await agent.ok('navigate', { url: site.url('/form') })), users);
  assert.match(await agent.fails('close_tab', { tab_id: users }), /is the user's\. Add force/);
  assert.equal(await agent.ok('execute_tool', { tool: 'close_agent_tabs' }), 'closed 1 tab');
  assert.ok((await openTabs()).includes(users));
});

test('the debugger lets go of a tab once its agent is quiet', async () => {
  const agent = await suite.tw.mcp();
  const tab = idOf(await agent.ok('new_tab', { url: suite.site.url('/form'), active: true }));
  assert.equal(await isAttached(tab), true);
  await until(async () => !await isAttached(tab), 60_000);
  assert.match(await agent.ok('click', { ref: 'Send' }), /"Sent"/);
});

test('a discarded tab and a crashed one come back', async () => {
  const agent = await suite.tw.mcp();
  const discarded = await openForm(agent);
  await inWorker(`chrome.tabs.discard(${discarded})`);
  const tab = idOf(await formOnceShown(agent));
  await agent.ok('type_text', { ref: 'Note', text: 'awake' });
  assert.match(await agent.fails('screenshot'), /draws it only once it has been shown/);
  await inWorker(`void chrome.debugger.sendCommand({ tabId: ${tab} }, 'Page.crash').catch(() => {})`);
  await until(async () => /has crashed/.test((await agent.call('snapshot')).text));
  assert.match(await agent.ok('execute_tool', { tool: 'reload' }), /button "Send"/);
  assert.match(await agent.ok('click', { ref: 'Send' }), /"Sent"/);
});

test('ask_user waits for the person, and can be called again', async () => {
  const agent = await suite.tw.mcp();
  const tab = await openForm(agent);
  const ask = more => agent.call('execute_tool', { tool: 'ask_user', arguments: { message: 'Please press Send', until: 'Sent', ...more } });
  assert.match((await ask({ timeout_ms: 50 })).text, /has not finished yet/);
  const waiting = ask();
  await inWorker(`chrome.scripting.executeScript({ target: { tabId: ${tab} }, func: () => document.querySelector('button').click() })`);
  assert.match((await waiting).text, /the check holds\n~ e\d+ button "Sent"/);
});

test('tools that MCP does not list are found by words', async () => {
  assert.match(await suite.agent.ok('search_tools', { query: 'print this page to a PDF' }), /^save_pdf \{path\?/);
  assert.match(await suite.agent.ok('list_tools'), /builtin: .*close_agent_tabs/);
});

test('a step in a tab that is closed under it has an unknown outcome', async () => {
  const agent = await suite.tw.mcp();
  suite.site.page(() => new Promise(() => {}), '/never');
  const tab = idOf(await agent.ok('new_tab', { url: suite.site.page(`<button onpointerdown="const held = new XMLHttpRequest(); held.open('GET', '/never', false); held.send()">Go</button>`) }));
  const clicking = agent.fails('click', { ref: 'Go' });
  await until(() => suite.site.requests.some(request => request.path === '/never'));
  await inWorker(`chrome.tabs.remove(${tab})`);
  assert.match(await clicking, /outcome is unknown/);
});

test('a key that is under way when the debugger goes has an unknown outcome', async () => {
  const agent = await suite.tw.mcp();
  const held = new Promise(resolve => suite.site.page(() => new Promise(release => resolve(release)), '/held'));
  const tab = idOf(await agent.ok('new_tab', { url: suite.site.page(`<body onkeydown="const held = new XMLHttpRequest(); held.open('GET', '/held', false); held.send()">`) }));
  const pressing = agent.fails('press', { key: 'Escape' });
  const release = await held;
  await inWorker(`chrome.debugger.detach({ tabId: ${tab} })`);
  release('');
  assert.match(await pressing, /detached the debugger as the key was sent, so its outcome is unknown/);
});

test('a tab that is closed does not pass for a person who has finished', async () => {
  const agent = await suite.tw.mcp();
  const tab = await openForm(agent);
  const asking = agent.ok('execute_tool', { tool: 'ask_user', arguments: { message: 'Please sign in', until: 'Welcome' } });
  // The debugger lets go as the person takes over.
  await until(async () => !await isAttached(tab));
  await inWorker(`chrome.tabs.remove(${tab})`);
  assert.match(await asking, /^the person may not have finished\nthe tab closed/);
});
