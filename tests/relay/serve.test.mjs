// The server's door, its tokens and its life. None of this needs a browser.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { promisify } from 'node:util';
import WebSocket from 'ws';
import { ROOT, http, put, scratch, serve, startServer, until } from '../support/index.mjs';
import { EXTENSION_ID } from './stand-in.mjs';

const HEADERS = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
const INITIALIZE = JSON.stringify({
  jsonrpc: '2.0',
  id: 1,
  method: 'initialize',
  params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } },
});
const post = (url, headers = {}, body = INITIALIZE) => http(url, { method: 'POST', headers: { ...HEADERS, ...headers }, body });
let tw, port, mcp, devtools;
const at = path => `http://127.0.0.1:${port}${path}`;

before(async () => {
  tw = scratch();
  ({ port } = await startServer(tw));
  [mcp, devtools] = [await tw.json('url', '--mcp'), await tw.json('url')];
});
after(() => tw.close());

test('url finds the running server, and /health tells only whether a browser is connected', async () => {
  assert.match(await tw.ok('url', '--mcp', '--agent', 'a b'), new RegExp(`^http://127.0.0.1:${port}/mcp\\?token=\\w{40}&agent=a\\+b$`));
  assert.equal((await http(at('/health'))).text, '{"connected":false}');
  assert.equal(statSync(join(tw.env.TABWIRE_HOME, 'run/tokens.json')).mode & 0o777, 0o600);
});

test('each path takes its own token, in the address or as a bearer', async () => {
  for (const path of ['/mcp', '/ws', '/devtools', '/json/version', '/other', `/mcp?token=${devtools.token}`, `/devtools?token=${mcp.token}`, `/ws?token=${mcp.token}`]) {
    assert.equal((await post(at(path))).status, 401, path);
  }
  assert.equal((await post(mcp.url)).status, 200);
  assert.equal((await post(at('/mcp'), { authorization: `Bearer ${mcp.token}` })).status, 200);
  const { text } = await http(at(`/json/version/?${new URL(devtools.url).searchParams}`));
  assert.equal(JSON.parse(text).webSocketDebuggerUrl, devtools.url);
});

test('a web origin or a foreign host is refused, token or not', async () => {
  for (const url of [mcp.url, devtools.url, at('/health')]) {
    for (const headers of [{ origin: 'https://example.test' }, { origin: 'null' }, { origin: 'http://localhost:1' }, { host: `example.test:${port}` }]) {
      assert.equal((await post(url, headers)).status, 403, `${url} ${JSON.stringify(headers)}`);
    }
  }
});

test('an oversized body is refused in words, and the next request is served', async () => {
  const { status, text } = await post(mcp.url, {}, Buffer.alloc(17 << 20, ' '));
  assert.deepEqual([status, /larger than 16 MiB/.test(text)], [413, true]);
  assert.equal((await post(mcp.url)).status, 200);
});

test('a DevTools client is told when there is no browser', async () => {
  const [, response] = await once(new WebSocket(devtools.url), 'unexpected-response');
  assert.equal(response.statusCode, 503);
  assert.match(Buffer.concat(await response.toArray()).toString(), /No browser is connected/);
});

test('the link wants proof of the key, and gives none before it has that', async () => {
  const key = (await tw.json('pair')).code.split('-')[1];
  const url = `ws://127.0.0.1:${port}/ws?token=${createHmac('sha256', key).update('token').digest('hex')}`;
  const [, response] = await once(new WebSocket(url), 'unexpected-response');
  assert.equal(response.statusCode, 403, 'only the extension may link');
  const [socket, heard] = [new WebSocket(url, { origin: `chrome-extension://${EXTENSION_ID}` }), []];
  socket.on('message', text => {
    heard.push(Object.keys(JSON.parse(JSON.parse(text).text))[0]);
    socket.send(JSON.stringify({ text: JSON.stringify({ answer: { nonce: '1', proof: 'wrong' } }) }));
  });
  assert.match(String((await once(socket, 'close'))[1]), /pair again/);
  assert.deepEqual(heard, ['challenge']);
});

test('a port in use is named, with who has it', async t => {
  const other = await serve();
  t.after(other.close);
  const taken = new URL(other.url()).port;
  for (const command of ['serve', 'url']) assert.match((await tw.cli(command, '--port', taken)).stderr, new RegExp(`Port ${taken} is in use by another program`));
  assert.match((await tw.cli('serve', '--port', port)).stderr, /already serving/);
});

test('the scenarios of the conformance suite that need no particular tools pass', async () => {
  const suite = ['--import', join(ROOT, 'tests/support/old-node.mjs'), join(ROOT, 'node_modules/.bin/conformance')];
  for (const scenario of ['server-initialize', 'ping', 'tools-list', 'server-sse-multiple-streams', 'dns-rebinding-protection']) {
    const { stdout } = await promisify(execFile)(process.execPath, [...suite, 'server', '--url', mcp.url, '--scenario', scenario], { cwd: tw.cwd });
    assert.match(stdout, /Passed: [1-9]\d*\/\d+, 0 failed/, scenario);
  }
});

test('revoking one token ends its open streams and leaves the other', async () => {
  const session = (await post(mcp.url)).headers['mcp-session-id'];
  const stream = await fetch(mcp.url, { headers: { accept: 'text/event-stream', 'mcp-session-id': session } });
  const ended = assert.rejects(stream.text());
  await tw.ok('serve', '--revoke', 'mcp');
  await ended;
  assert.equal((await post(mcp.url)).status, 401);
  assert.equal((await post(await tw.ok('url', '--mcp'))).status, 200);
  assert.equal(await tw.ok('url'), devtools.url);
});

test('url starts one server, on the port that saved addresses hold', async t => {
  t.after(() => tw.cli('serve', '--stop'));
  assert.deepEqual(await tw.json('serve', '--stop'), { stopped: [port] });
  assert.deepEqual(await Promise.all([tw.ok('url'), tw.ok('url')]), [devtools.url, devtools.url]);
  assert.deepEqual(await tw.json('serve', '--stop'), { stopped: [port] });
});

test('--install has systemd run it, and uninstall undoes that', { skip: process.platform !== 'linux' }, async t => {
  t.after(() => tw.cli('serve', '--stop'));
  const [unit, stub] = [join(tw.dir, '.config/systemd/user/tabwire.service'), join(tw.dir, 'bin/systemctl')];
  function standIn(script) {
    put(tw.dir, { 'bin/systemctl': `#!/bin/sh\nPATH='${process.env.PATH}'\necho "$*" >>"$HOME/calls"\n${script}\n` });
    chmodSync(stub, 0o755);
  }
  // With nothing else on the path, the real systemctl cannot be reached.
  tw.env.PATH = join(tw.dir, 'bin');
  standIn('echo "Failed to connect to bus" >&2; exit 1');
  assert.match((await tw.cli('serve', '--install', '--port', port)).stderr, /Failed to connect to bus. Nothing is installed/);
  assert.equal(existsSync(unit), false);

  standIn(`[ "$2" = enable ] || exit 0\nexec >/dev/null 2>&1\neval "$(sed -n 's/^ExecStart=//p' '${unit}')" &`);
  await tw.ok('serve', '--install', '--port', port);
  assert.equal((await http(at('/health'))).status, 200);
  assert.match(await tw.ok('uninstall'), /Removed .*tabwire.service/);
  assert.match(readFileSync(join(tw.dir, 'calls'), 'utf8'), /enable --now tabwire.service\n--user disable --now tabwire.service\n$/);
  await until(() => !existsSync(unit) && !existsSync(join(tw.env.TABWIRE_HOME, 'run')));
});
