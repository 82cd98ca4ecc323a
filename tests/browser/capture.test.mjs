// Network capture: what it records and hides, whose traffic it sees, and that curl and HAR carry it faithfully.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { after, before, beforeEach, test } from 'node:test';
import { promisify } from 'node:util';
import validator from 'har-validator';
import { launch, person, serve, until } from '../support/index.mjs';
import { workerBytes } from '../support/memory.mjs';

const TOKEN = 'Zx8Kq2Lm9Pw4Rt7Yv1Bn';
let tw, site, browser, you;
const bodies = [];
const run = (js, agent = []) => tw.ok('eval', `(async () => { ${js} })()`, ...agent);
const send = (path, options = {}, agent = []) => run(`await (await fetch(${JSON.stringify(path)}, ${JSON.stringify(options)})).text()`, agent);
const events = (count, ...flags) => until(async () => {
  const { events } = await tw.json('events', ...flags);
  return events.length >= count && events;
});
const paths = list => list.map(event => new URL(event.url).pathname);
const shell = (name, script, env = {}) => promisify(execFile)(name, ['-c', script], { env: { PATH: process.env.PATH, ...env }, cwd: tw.cwd });
const isListening = async () => {
  const worker = await browser.worker();
  return worker.evaluate('Boolean(chrome.webRequest?.onCompleted.hasListeners())').finally(worker.detach);
};

before(async () => {
  site = await serve({
    '/': (_, response) => response.setHeader('set-cookie', 'sid=c00k1e-wren') && '<title>Home</title>',
    '/api/echo': (_, __, body) => `${bodies.push(body)}`,
    '/api/old': (_, response) => void response.writeHead(302, { location: '/api/echo?code=wren' }).end(),
    '/api/broken': (_, response) => void response.destroy(),
    '/api/tiny': (_, response) => void response.writeHead(204).end(),
    '/framed': '<iframe src="{{site}}/inner"></iframe>',
    '/inner': '<script>fetch("/api/from-frame")</script>',
  });
  tw = await launch();
  browser = await tw.devtools();
  you = person(browser);
});
beforeEach(async () => {
  await tw.ok('purge');
  await tw.ok('open', site.url('/'));
});
after(() => Promise.all([tw.close(), site.close()]));

test('it needs a filter, listens only while it runs, and keeps its events until purged', async () => {
  assert.match((await tw.call('capture_start')).error, /filter.*all_urls/);
  assert.equal(await isListening(), false);
  assert.match(await tw.ok('capture-start', '--filter', '/API/'), /^capturing "\/api\/", without bodies, redacted; 0 events/);
  assert.equal(await isListening(), true);
  await send('/elsewhere');
  await send('/api/old');
  await run('await fetch("/api/broken", { method: "POST", body: "x" }).catch(() => {})');
  const [old, echo, broken] = await events(3);
  assert.deepEqual([old.status, echo.status, broken.status, echo.url], [302, 200, 0, site.url('/api/echo?code=<redacted:4>')]);
  assert.match(`${broken.error} ${broken.body_missing}`, /^net::ERR_.* not captured/);
  await tw.ok('capture-stop');
  assert.equal(await isListening(), false);
  await send('/api/echo');
  assert.match(await tw.ok('events', '--after', 1, '--limit', 1), /^#2 GET ".*" 200 fetch \d+ ms\nthere are more: after=2$/);
  assert.deepEqual(await tw.json('purge'), { purged: 3 });
  const worker = await browser.worker();
  const left = 'navigator.storage.getDirectory().then(root => root.getDirectoryHandle("captures")).then(all => Array.fromAsync(all.keys()))';
  assert.deepEqual(await worker.evaluate(left).finally(worker.detach), []);
});

test('secrets are hidden in events and in a HAR file that another reader accepts', async () => {
  await tw.ok('capture-start', '--all-urls', '--body');
  const body = JSON.stringify({ password: 'wren', postcode: 'N1 9GU', author: 'Ada' });
  await send(`/api/${TOKEN}/x?api_key=wren&a[]=1`, { method: 'POST', body, headers: { authorization: 'Bearer wren' } });
  await run(`const form = new FormData(); form.append('pin', 'wren'); form.append('f', new File(['wren'], 'notes.txt'));
    for (const body of [form, new URLSearchParams('user=ada&pw=wren'), new Blob(['wren']), 'x '.repeat(200000)]) {
      await (await fetch('/api/echo', { method: 'POST', body })).text();
    }`);
  const [json, multipart, form, blob, long] = await events(5, '--filter', '/api/');
  assert.equal(json.url, site.url('/api/<redacted:20>/x?api_key=<redacted:4>&a[]=1'));
  assert.equal(json.body, '{"password":"<redacted:4>","postcode":"N1 9GU","author":"Ada"}');
  assert.deepEqual([multipart.body, form.body], ['pin=<redacted:4>&f=@notes.txt', 'pw=<redacted:4>&user=ada']);
  assert.match(blob.body_missing, /blob/);
  assert.deepEqual([long.truncated, long.body.length, json.truncated], [true, 256 << 10, false]);
  assert.match(await tw.ok('events', '--id', json.id), /> Cookie: sid=<redacted:11>\n[^]*body .*postcode/);

  const { path, entries } = await tw.json('export-har', '--path', 'out.har', '--filter', '/api/');
  const text = readFileSync(path, 'utf8');
  await validator.har(JSON.parse(text));
  assert.deepEqual([entries, JSON.parse(text).log.entries[0].request.postData.text], [5, json.body]);
  assert.doesNotMatch(text, new RegExp(`wren|${TOKEN}`));
  assert.equal(statSync(path).mode & 0o777, 0o600);
});

test('a real shell repeats a request byte for byte', async () => {
  await tw.ok('capture-start', '--filter', '/api/echo', '--body');
  const body = `-n "double" 'single' $(touch made) \`touch made\` $HOME \\n %s ! é 😀\r\n\ttwo\n{"password":"p'$(w)"}\n\n`;
  const headers = { 'x-note': `it's "$(touch made)" \\`, 'x-empty': '', 'content-type': 'text/plain' };
  await send('/api/echo?q=$(touch+made)&list[]={a,b}&token=wren', { method: 'PUT', body, headers });
  await events(1);
  const [script, original] = [await tw.ok('curl'), site.requests.findLast(request => request.method === 'PUT')];
  const secrets = { TW_TOKEN: 'wren', TW_COOKIE_SID: 'c00k1e-wren', TW_PASSWORD: "p'$(w)" };
  assert.doesNotMatch(script, /wren|\$\(w\)/);
  const comparable = ({ headers, ...rest }) => ({ ...rest, headers: { ...headers, connection: '', 'accept-encoding': '' } });
  for (const name of ['sh', 'bash']) {
    const sent = bodies.length;
    await assert.rejects(shell(name, script, { ...secrets, TW_PASSWORD: undefined }), /TW_PASSWORD/);
    await shell(name, script, secrets);
    assert.deepEqual(bodies.slice(sent), [Buffer.from(body)]);
    assert.deepEqual(comparable(site.requests.findLast(request => request.method === 'PUT')), comparable(original));
  }
  assert.throws(() => statSync(`${tw.cwd}/made`));
});

test('forms, and raw bytes too long for a reply, are repeated too', async () => {
  await tw.ok('capture-start', '--filter', '/api/echo', '--body', '--raw');
  const note = "@a 'b'\n$(c)\r\n";
  await run(`await (await fetch('/api/echo', { method: 'POST', body: new URLSearchParams({ note: ${JSON.stringify(note)} }) })).text()`);
  await events(1);
  await shell('sh', await tw.ok('curl'));
  assert.equal(new URLSearchParams(bodies.at(-1).toString()).get('note'), note);
  await run(`await (await fetch('/api/echo', { method: 'POST', body: Uint8Array.from({ length: 9000 }, (_, at) => at) })).text()`);
  await events(2);
  const sent = bodies.length;
  await shell('sh', await tw.ok('curl'));
  assert.deepEqual(bodies.slice(sent), [bodies[sent - 1]]);
  assert.equal(site.requests.findLast(request => request.method === 'POST').headers.cookie, 'sid=c00k1e-wren');
});

test("another agent's tabs and closed sites stay out, and a pause ends it", async () => {
  await tw.ok('capture-start', '--filter', '/api/');
  await tw.ok('open', site.url('/'), '--agent', 'bob');
  await send('/api/bobs', {}, ['--agent', 'bob']);
  const visit = async () => {
    const seen = site.requests.length;
    await browser.send('Target.createTarget', { url: site.otherUrl('/framed'), background: true });
    await until(() => site.requests.slice(seen).some(request => request.path === '/api/from-frame'));
  };
  await visit();
  assert.deepEqual(paths(await events(1)), ['/api/from-frame']);
  assert.match(await tw.ok('events', '--agent', 'bob'), /^no events/);

  const settings = await you.settings();
  await settings.enter('Site', 'localhost');
  await settings.shows(/Closed to agents/);
  await visit();
  await send('/api/own');
  assert.deepEqual(paths(await events(1)), ['/api/own']);
  assert.equal((await tw.json('capture-status')).events, 2);
  await settings.press('Pause');
  await until(async () => !(await isListening()));
  await settings.press('Resume');
  await until(async () => /not capturing; 2 events\n.*the user stopped/.test(await tw.ok('capture-status')));
});

test('a capture outlives the worker', async () => {
  await tw.ok('capture-start', '--filter', '/api/');
  await send('/api/before');
  await events(1);
  await browser.stopWorker();
  await until(async () => /may be missing/.test(await tw.ok('capture-status')));
  await send('/api/after');
  assert.deepEqual(paths(await events(2)), ['/api/before', '/api/after']);
});

test('the permission is asked for, and the waiting call goes on', async () => {
  const worker = await browser.worker();
  // Chrome settles what it may report when an extension loads, so this one loads without the permission.
  await worker.evaluate('chrome.permissions.remove({ permissions: ["webRequest"] }).then(() => void setTimeout(() => chrome.runtime.reload()))');
  await until(async () => !(await browser.targets()).some(target => target.targetId === worker.targetId));
  await until(() => tw.ok('capture-status'));
  await Promise.all([tw.ok('capture-start', '--filter', '/api/'), you.answer(/webRequest/, 'Allow')]);
  await tw.ok('open', site.url('/inner'));
  assert.deepEqual(paths(await events(1)), ['/api/from-frame']);
});

test('a long capture is kept on disk, and leaves memory flat', async t => {
  const worker = await browser.worker();
  await tw.ok('capture-start', '--filter', '/api/tiny', '--body');
  let total = 0;
  // Wasm memory never shrinks, so it shows the longest that the queue has been. Small bursts bound that on any machine.
  async function memoryAfter(bursts) {
    for (let left = bursts; left > 0; left--) {
      total += 20;
      await run(`await Promise.all(Array.from({ length: 20 }, () => fetch('/api/tiny', { method: 'POST', body: 'note '.repeat(3000) })))`);
      await until(async () => (await tw.json('capture-status')).events === total);
    }
    return workerBytes(worker);
  }
  const [early, late] = [await memoryAfter(10), await memoryAfter(50)];
  const { bytes, truncated } = await tw.json('capture-status');
  const figures = `the worker grew by ${late - early} bytes, and the log holds ${bytes}`;
  t.diagnostic(figures);
  assert.ok(late - early < bytes / 3, figures);
  assert.deepEqual([truncated, (await tw.json('export-har')).entries], [false, total]);
});
