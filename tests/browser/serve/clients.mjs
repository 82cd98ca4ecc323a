import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { chromium } from 'playwright-core';
import puppeteer from 'puppeteer-core';
import { agentBrowser, http, launch, serve, startServer, until } from '../../support/index.mjs';
import { menuExtension } from '../../support/menu.mjs';
import { PAGES } from './pages.mjs';

export function clients() {
  let tw, site, browser;
  const url = (agent, ...flags) => tw.ok('url', '--agent', agent, ...flags);
  const sent = note => until(() => site.requests.some(request => request.url === `/sent?${note}`));
  const assertPng = bytes => assert.ok(Buffer.from(bytes).toString('latin1', 1, 4) === 'PNG' && bytes.length > 3000);
  const isOpen = async address => (await browser.targets()).some(target => target.url === address);

  before(async () => {
    site = await serve({ ...PAGES });
    const menu = menuExtension();
    // Headed, since only there does a background tab drop input.
    tw = await launch({ headed: true, chromiumArgs: menu.chromiumArgs });
    tw.onClose(menu.close);
    await startServer(tw);
    browser = await tw.devtools();
  });
  after(() => Promise.all([tw.close(), site.close()]));

  async function mcp(address) {
    const [client, transport] = [new Client({ name: 'test', version: '1' }), new StreamableHTTPClientTransport(new URL(address))];
    await client.connect(transport);
    async function call(name, args) {
      const { content, isError } = await client.callTool({ name, arguments: args });
      assert.ok(!isError, content[0].text);
      return content.at(-1).text ?? Buffer.from(content.at(-1).data, 'base64');
    }
    return { call, end: () => transport.terminateSession().then(() => client.close()) };
  }

  test('the MCP SDK over HTTP', async () => {
    const first = await mcp(await url('sdk', '--mcp'));
    await first.call('navigate', { url: site.url('/form') });
    await first.call('type_text', { ref: 'Note', text: 'sdk' });
    await first.call('click', { ref: 'Send' });
    await sent('sdk');
    assertPng(await first.call('screenshot', { format: 'png' }));
    await first.call('click', { ref: 'More' });
    await first.end();
    const second = await mcp(await url('sdk', '--mcp'));
    await until(async () => /^(?=[^]*"Form".* yours)(?=[^]*"Popup".* yours)/.test(await second.call('list_tabs')));
    await second.end();
  });

  test('a session that names no agent is one, and its tabs go with it', async () => {
    const agent = await mcp((await url('x', '--mcp')).replace('&agent=x', ''));
    await agent.call('navigate', { url: site.url('/plain?session') });
    assert.ok(await isOpen(site.url('/plain?session')));
    await agent.end();
    await until(async () => !(await isOpen(site.url('/plain?session'))));
  });

  test('stateless MCP keeps its tab by the name in the address', async () => {
    const _meta = { 'io.modelcontextprotocol/protocolVersion': '2026-07-28', 'io.modelcontextprotocol/clientCapabilities': {} };
    const post = (address, method, params = {}) => http(address, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
        'mcp-protocol-version': '2026-07-28',
        'mcp-method': method,
        ...(params.name && { 'mcp-name': params.name }),
      },
      body: JSON.stringify({ jsonrpc: '2.0', id: 1, method, params: { ...params, _meta } }),
    });
    const address = await url('stateless', '--mcp');
    assert.match((await post(address, 'server/discover')).text, /supportedVersions.*2026-07-28/);
    assert.match((await post(address, 'tools/list')).text, /^(?=[^]*"ttlMs")(?=[^]*"cacheScope")(?=[^]*"snapshot")/);
    await post(address, 'tools/call', { name: 'navigate', arguments: { url: site.url('/plain') } });
    assert.match((await post(address, 'tools/call', { name: 'snapshot' })).text, /^(?=[^]*Plain)(?=[^]*"resultType":"complete")/);
    const nameless = await post(address.replace('&agent=stateless', ''), 'tools/call', { name: 'snapshot' });
    assert.deepEqual([nameless.status, /must name its agent/.test(nameless.text)], [400, true]);
  });

  test('Playwright', async () => {
    const first = await chromium.connectOverCDP(await url('playwright'));
    assert.deepEqual(first.contexts()[0].pages(), []);
    const page = await first.contexts()[0].newPage();
    await page.route('**/mocked', route => route.fulfill({ body: 'from the client' }));
    await page.goto(site.url('/form'));
    assert.equal(await page.evaluate(`fetch('/mocked').then(response => response.text())`), 'from the client');
    await page.getByLabel('Name').pressSequentially('Ada');
    await page.click('#greet');
    assert.equal(await page.textContent('#out'), 'Hello Ada true');
    await page.frameLocator('#widget').locator('#note').fill('playwright');
    await page.frameLocator('#widget').locator('#send').click();
    await sent('playwright');
    const warned = page.waitForEvent('dialog').then(dialog => dialog.accept().then(() => dialog.message()));
    assert.equal((await Promise.all([warned, page.click('#warn')]))[0], 'Careful');
    assertPng(await page.screenshot());
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('#more')]);
    assert.equal(await popup.textContent('h1'), 'Opened');
    await popup.close();
    await assert.rejects(first.newContext(), /cannot make another/);
    await first.close();

    const second = await chromium.connectOverCDP((await url('playwright')).replace('ws:', 'http:'));
    const [again, ...others] = second.contexts()[0].pages();
    assert.deepEqual([await again.inputValue('#who'), await again.frameLocator('#widget').locator('#note').inputValue(), others], ['Ada', 'playwright', []]);
    await again.goto(site.otherUrl('/plain'));
    await again.goBack({ waitUntil: 'commit' });
    await second.close();
  });

  test('Puppeteer', async () => {
    const connect = async () => puppeteer.connect({ browserWSEndpoint: await url('puppeteer') });
    const frameOf = page => page.waitForFrame(site.otherUrl('/frame'));
    const first = await connect();
    const page = await first.newPage();
    await page.goto(site.url('/form'));
    await page.type('#who', 'Alan');
    await page.click('#greet');
    assert.equal(await page.$eval('#out', out => out.textContent), 'Hello Alan true');
    await (await frameOf(page)).type('#note', 'puppeteer');
    await (await frameOf(page)).click('#send');
    await sent('puppeteer');
    assertPng(await page.screenshot());
    const [popup] = await Promise.all([new Promise(opened => page.once('popup', opened)), page.click('#more')]);
    await popup.waitForSelector('h1');
    await popup.close();
    await first.disconnect();

    const second = await connect();
    const [again, ...others] = await second.pages();
    assert.deepEqual([await (await frameOf(again)).$eval('#note', note => note.value), others], ['puppeteer', []]);
    await second.close();
    assert.ok(await isOpen(site.url('/form')), 'closing the client closed the browser');
  });

  test("agent-browser, and then tabwire's own tools in its tab", async () => {
    const run = agentBrowser(tw, '--cdp', await url('cli'));
    await run('open', site.url('/form'));
    const refs = await run('snapshot', '-i');
    const ref = name => `@${(new RegExp(`"${name} ?".*ref=(e\\d+)`).exec(refs) ?? assert.fail(refs))[1]}`;
    await run('fill', ref('Name'), 'Grace');
    await run('fill', ref('Note'), 'cli');
    await run('click', ref('Send'));
    await sent('cli');
    await run('screenshot', join(tw.cwd, 'shot.png'));
    assertPng(readFileSync(join(tw.cwd, 'shot.png')));
    assert.match(await tw.ok('click', 'Greet', '--agent', 'cli'), /Hello Grace true/);
    await run('click', ref('More'));
    await until(async () => /popup/.test(await run('tab')));
    await run('close');
    await until(async () => /\/form/.test(await run('tab')));
  });

  test("a client carries on after another extension's frame has detached the debugger", async t => {
    const client = await chromium.connectOverCDP(await url('menu'));
    t.after(() => client.close());
    const page = await client.contexts()[0].newPage();
    await page.goto(site.url('/plain'));
    const worker = await browser.worker();
    await worker.evaluate('chrome.debugger.onDetach.addListener(() => (globalThis.wasDetached = true))');
    await page.evaluate(`setTimeout(() => dispatchEvent(new Event('menu')))`);
    await until(() => worker.evaluate('globalThis.wasDetached'));
    // A command that is under way at the detach fails.
    await until(() => page.fill('#who', 'Ada').then(() => true));
    assert.equal(await page.inputValue('#who'), 'Ada');
    await page.goto(site.url('/popup'));
    assert.equal(await page.title(), 'Popup');
  });

  test("no client has taken the user's place", async () => {
    const active = await (await browser.worker()).evaluate('chrome.tabs.query({ active: true })');
    assert.deepEqual(active.filter(tab => tab.url.startsWith('http')), []);
  });
}
