import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { WebSocketServer } from 'ws';
import { http, launch, person, rawClient, serve, startServer, until } from '../../support/index.mjs';
import { PAGES } from './pages.mjs';

export function link() {
  let tw, site;
  const isConnected = async () => JSON.parse((await http(`http://127.0.0.1:${tw.server.port}/health`)).text).connected;

  before(async () => {
    site = await serve({ ...PAGES });
    tw = await launch({ link: 'ws' });
  });
  after(() => Promise.all([tw.close(), site.close()]));

  test('is still the same link after a minute of silence', async () => {
    // No tab is attached yet, which would keep the worker alive by itself. Here the wait is what is tested.
    await setTimeout(60_000);
    assert.deepEqual((await tw.ok('logs')).match(/connected: extension|link closed/g), ['connected: extension']);
    assert.match(await tw.ok('navigate', site.url('/form')), /button "Greet"/);
  });

  test('carries the CLI, stdio and DevTools clients, and large messages both ways', async t => {
    await tw.ok('type', 'Name', 'Ada');
    assert.match(await tw.ok('click', 'Greet'), /Hello Ada true/);
    const agent = await tw.mcp();
    writeFileSync(join(tw.cwd, 'big.txt'), 'é'.repeat(1 << 20));
    await agent.ok('navigate', { url: site.page('<input type=file id=file aria-label=File>') });
    await agent.ok('upload', { ref: 'File', paths: ['big.txt'] });
    assert.equal(await agent.ok('evaluate', { js: 'file.files[0].size' }), String(2 << 20));
    const client = await rawClient(await tw.ok('url', '--agent', 'raw'));
    t.after(client.close);
    assert.equal((await (await client.open(site.url('/plain'))).evaluate(`'é'.repeat(1 << 20)`)).length, 1 << 20);
  });

  test('tells nothing to another program at the port, and comes back with the server', async () => {
    await tw.ok('serve', '--stop');
    const [other, heard] = [new WebSocketServer({ host: '127.0.0.1', port: tw.server.port }), []];
    const [socket] = await once(other, 'connection');
    other.close();
    const say = message => socket.send(JSON.stringify({ text: JSON.stringify(message) }));
    say({ challenge: { nonce: '1' } });
    socket.on('message', text => {
      heard.push(Object.keys(JSON.parse(JSON.parse(text).text))[0]);
      say({ proof: { proof: 'wrong' } });
      say({ call: { id: 1, agent: { name: 'other' }, tool: 'list_tabs', args: {} } });
    });
    await once(socket, 'close');
    assert.deepEqual(heard, ['answer']);

    await startServer(tw, tw.server.port);
    await until(isConnected, 45_000);
    assert.match(await tw.ok('read'), /Hello Ada true/);
  });

  test('ends when the pairing is revoked, and the popup says how to pair again', async () => {
    await tw.ok('serve', '--revoke', 'pairing');
    await until(async () => !(await isConnected()));
    const browser = await tw.devtools();
    // Unlike the real popup, a tab does not close by itself.
    await (await browser.worker()).evaluate('chrome.tabs.create({ url: "popup.html" })');
    const popup = await person(browser).page('popup');
    await popup.shows(/cannot reach this browser[^]*tabwire pair/);
    // The button moves whenever a redial changes the reason above it, so a click by position can miss.
    await popup.evaluate(`[...document.querySelectorAll('button')].find(button => button.textContent === 'Unpair').click()`);
    await until(async () => {
      await popup.evaluate(`document.querySelector('details.relay').open = true`);
      return /tabwire setup[^]*not found/.test(await popup.text());
    });
    await until(() => popup.evaluate(`[...document.querySelectorAll('summary')].find(summary => summary.textContent === 'Pair with a code').parentNode.open = true`));
    await popup.enter('Pairing code', '9277');
    await popup.shows(/not a pairing code/);
    await popup.enter('Pairing code', (await tw.json('pair')).code);
    await until(isConnected);
  });
}
