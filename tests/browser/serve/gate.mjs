import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launch, person, rawClient, serve, startServer, until } from '../../support/index.mjs';
import { PAGES } from './pages.mjs';

export function gate() {
  let tw, site, browser, you;
  const logged = fits => until(async () => (await tw.json('audit', 1000)).entries.findLast(fits));
  async function connect(t, agent) {
    const client = await rawClient(await tw.ok('url', '--agent', agent));
    t.after(client.close);
    return client;
  }

  before(async () => {
    site = await serve({
      ...PAGES,
      '/signed-in': (_, response) => (response.setHeader('set-cookie', 'session=jar-4417; HttpOnly'), '<h1>In</h1>'),
      '/away': (_, response) => void response.writeHead(302, { location: site.otherUrl('/popup?ledger') }).end(),
    });
    tw = await launch({ args: ['--ask'] });
    await startServer(tw);
    browser = await tw.devtools();
    you = person(browser);
  });
  after(() => Promise.all([tw.close(), site.close()]));

  test("a client sees only its agent's tabs", async t => {
    const [ada, bob] = [await connect(t, 'ada'), await connect(t, 'bob')];
    const { targetId } = await ada.open(site.url('/plain'));
    await browser.send('Target.createTarget', { url: site.url('/popup') });
    await tw.ok('navigate', site.url('/frame'), '--agent', 'bob');
    assert.deepEqual((await bob.send('Target.getTargets')).targetInfos.map(target => target.url), [site.url('/frame')]);
    for (const method of ['attachToTarget', 'closeTarget', 'getTargetInfo']) assert.match(await bob.refused(`Target.${method}`, { targetId }), /No target/);
  });

  test("the extension's world and pages, local files and unlisted methods are closed", async t => {
    const client = await connect(t, 'eve');
    const page = await client.open(site.url('/plain'), ['Runtime']);
    await tw.ok('snapshot', '--agent', 'eve');
    const worlds = client.events.filter(event => event.method === 'Runtime.executionContextCreated').map(event => event.params.context);
    assert.deepEqual(worlds.filter(world => !world.auxData.isDefault), []);
    const own = worlds.at(-1).id;
    assert.equal((await page.send('Runtime.evaluate', { expression: 'typeof answerTabwire', contextId: own })).result.value, 'undefined');
    for (const contextId of [own + 1, own + 2]) assert.match(await page.refused('Runtime.evaluate', { expression: '1', contextId }), /Cannot find context/);

    const settings = new URL('settings.html', (await browser.targets()).find(target => target.url.endsWith('/loader.js')).url).href;
    for (const url of [settings, ` ${settings.toUpperCase()}`, 'chrome://version', `file://${tw.cwd}`, `view-source:${site.url('/plain')}`]) {
      assert.match(await page.refused('Page.navigate', { url }), /closed to agents/, url);
      assert.match(await client.refused('Target.createTarget', { url }), /closed to agents/, url);
    }
    assert.match(await page.refused('DOM.setFileInputFiles', { files: [tw.cwd], nodeId: 1 }), /local files/);
    assert.match(await page.refused('Input.dispatchDragEvent', { type: 'drop', x: 1, y: 1, data: { files: [tw.cwd] } }), /local files/);
    for (const method of ['Debugger.enable', 'Network.loadNetworkResource', 'Target.sendMessageToTarget']) assert.match(await page.refused(method), /not on tabwire's list/);
    await logged(entry => entry.agent === 'eve' && entry.error === 'denied' && entry.action.includes('Debugger.enable'));
    await logged(entry => entry.agent === 'eve' && !entry.error && entry.action === `method="Page.navigate" url=${site.url('/plain')}`);
  });

  test('cookies stay out of events and results until the user allows them', async t => {
    const client = await connect(t, 'jar');
    const page = await client.open(site.url('/signed-in'), ['Network']);
    await page.evaluate(`fetch('/signed-in').then(response => response.text())`);
    await until(() => client.events.filter(event => event.method === 'Network.responseReceivedExtraInfo').length >= 2);
    assert.match(site.requests.findLast(request => request.path === '/signed-in').headers.cookie, /jar-4417/);
    assert.doesNotMatch(JSON.stringify(client.events), /jar-4417/);

    const [jar] = await Promise.all([client.send('Storage.getCookies'), you.answer(/cookies/, 'Allow', { always: true })]);
    assert.equal(jar.cookies[0].value, 'jar-4417');
    await page.evaluate(`fetch('/signed-in')`);
    await until(() => /jar-4417/.test(JSON.stringify(client.events)));
    await tw.ok('navigate', site.url('/plain'), '--agent', 'other');
    const [refusal] = await Promise.all([tw.call('cdp', { method: 'Network.getCookies' }, '--agent', 'other'), you.answer(/cookies/, 'Deny')]);
    assert.equal(refusal.code, 'denied');
  });

  test('cdp sends one command through the same gate', async () => {
    const cdp = (method, params) => tw.call('cdp', { method, params });
    await tw.ok('navigate', site.url('/plain'));
    assert.equal((await cdp('Runtime.evaluate', { expression: 'document.title' })).result.result.value, 'Plain');
    assert.match(await tw.ok('cdp', 'Page.getLayoutMetrics'), /cssLayoutViewport/);
    assert.equal((await cdp('Page.navigate', { url: 'chrome://version' })).code, 'denied');
    assert.match((await cdp('Runtime.evaluate', { expression: 1 })).error, /Invalid parameters/);
  });

  test('a client that sends too much or stops reading is dropped, and harms no other', async t => {
    const [calm, loud, deaf] = [await connect(t, 'calm'), await connect(t, 'loud'), await connect(t, 'deaf')];
    loud.socket.send('not JSON');
    assert.match((await loud.send('Browser.getVersion')).product, /Chrome\/\d+/);
    loud.socket.send('x'.repeat(33 << 20));
    assert.match(String(await loud.closed), /^1009,.*larger than 32 MiB/);
    await deaf.open(site.url('/plain'));
    const { sessionId } = await deaf.event('Target.attachedToTarget');
    deaf.socket.pause();
    for (let id = 100; id < 120; id++) deaf.socket.send(JSON.stringify({ id, sessionId, method: 'Runtime.evaluate', params: { expression: `'x'.repeat(4 << 20)` } }));
    await until(async () => /stopped reading/.test(await tw.ok('logs')), 90_000);
    assert.equal(await (await calm.open(site.url('/plain'))).evaluate('document.title'), 'Plain');
  });

  test('site rules close addresses, redirects, frames and their requests', async t => {
    const earlier = await connect(t, 'ruled');
    const settings = await you.settings();
    await settings.enter('Site', 'localhost');
    assert.match((await earlier.closed)[1], /changed the site rules/);

    const client = await connect(t, 'ruled');
    const page = await client.open(site.url('/form'), ['Page', 'Runtime', 'Network']);
    await page.send('Target.setAutoAttach', { autoAttach: true, flatten: true, waitForDebuggerOnStart: false });
    assert.match(await page.refused('Page.navigate', { url: site.otherUrl('/popup') }), /site rules/);
    assert.match(await page.refused('Page.captureScreenshot'), /shows a frame/);
    assert.match(await page.refused('Input.insertText', { text: 'x' }), /holds a frame/);
    assert.match(await page.refused('Page.addScriptToEvaluateOnNewDocument', { source: 'go()' }), /yet to load/);
    await page.evaluate(`setTimeout(() => location.assign('/away'))`);
    await client.event('Target.detachedFromTarget', ({ targetId }) => targetId === page.targetId);
    assert.deepEqual((await client.send('Target.getTargets')).targetInfos, []);
    assert.doesNotMatch(JSON.stringify(client.events), /localhost|ledger/);
  });

  test('revoking the token or pausing ends a client', async t => {
    const revoked = await connect(t, 'ada');
    await tw.ok('serve', '--revoke', 'devtools');
    assert.match((await revoked.closed)[1], /revoked/);
    const paused = await connect(t, 'ada');
    await (await you.popup()).press('Pause');
    assert.match((await paused.closed)[1], /stopped tabwire/);
    await assert.rejects(connect(t, 'ada'), /403/);
  });
}
