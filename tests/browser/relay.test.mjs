// The relay with the real extension: MCP, the CLI, both builds, and a link that breaks.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { standIn } from '../relay/stand-in.mjs';
import { ROOT, isRunning, launch, put, scratch, serve, until } from '../support/index.mjs';

const FORM = `<title>Greeter</title><form action="/hello"><label>Name <input name="name"></label><button>Greet</button></form>
  <label>File <input type="file"></label>`;

let site;
before(async () => {
  site = await serve({
    '/form': FORM,
    '/hello': request => `<h1>Hello, ${new URL(request.url, site.url()).searchParams.get('name')}</h1>`,
    '/started': '',
    '/cookie': (request, response) => response.setHeader('set-cookie', 'kept=yes; Max-Age=3600') && `<p>Cookie: ${request.headers.cookie}`,
  });
});
after(() => site.close());

const hostPid = async tw => (await tw.json('status')).browsers[0]?.host_pid;
const parentOf = pid => Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(pid)]));

async function greet(agent, name) {
  assert.match(await agent.ok('navigate', { url: site.url('/form') }), /^e\d+ textbox "Name"/m);
  await agent.ok('type_text', { ref: 'Name', text: name });
  await agent.ok('click', { ref: 'Greet' });
  await agent.ok('wait_for', { text: `Hello, ${name}`, timeout_ms: 30_000 });
}

describe('a launched browser', () => {
  let tw;
  before(async () => (tw = await launch()));
  after(() => tw.close());

  test('does a job from the shell', async () => {
    await tw.ok('open', site.url('/form'));
    await tw.ok('fill', 'Name=Ada', '--submit');
    await until(async () => /Hello, Ada/.test((await tw.json('read')).text));
    const picture = readFileSync((await tw.ok('screenshot')).split('\n').at(-1));
    assert.equal(picture.subarray(0, 2).toString('hex'), 'ffd8');
    assert.equal((await tw.call('no_such_tool')).code, 'unknown_tool');
    assert.match(await tw.ok('doctor'), /Everything works/);
  });

  test('serves many clients at once, each in its own tab, which closes when it leaves', async () => {
    const agents = await Promise.all(Array.from({ length: 5 }, () => tw.mcp()));
    await Promise.all(agents.map((agent, n) => greet(agent, `Agent${n}`)));
    const browser = await tw.devtools();
    const theirs = async () => (await browser.targets()).filter(tab => tab.url.includes('=Agent'));
    assert.equal((await theirs()).length, 5);
    await Promise.all(agents.map(agent => agent.close()));
    await until(async () => (await theirs()).length === 0);
  });

  test('carries messages over 1 MiB both ways', async () => {
    const agent = await tw.mcp();
    await agent.ok('navigate', { url: site.url('/form') });
    assert.match(await agent.ok('evaluate', { js: `"${'é'.repeat(1_200_000)}".length` }), /1200000/);
    writeFileSync(join(tw.cwd, 'big.bin'), Buffer.alloc(2_000_000, 7));
    await agent.ok('upload', { ref: 'File', paths: ['big.bin'] });
    assert.match(await agent.ok('evaluate', { js: 'document.querySelector("[type=file]").files[0].size' }), /2000000/);
    await agent.ok('navigate', {
      url: site.page(`<canvas width=1200 height=640></canvas><script>
        const pen = document.querySelector('canvas').getContext('2d'), noise = pen.createImageData(1200, 640);
        for (let at = 0; at < noise.data.length; at += 65536) crypto.getRandomValues(noise.data.subarray(at, at + 65536));
        pen.putImageData(noise, 0, 0)</script>`),
    });
    const png = Buffer.from((await agent.call('screenshot', { format: 'png' })).image.data, 'base64');
    assert.ok(png.length > 1 << 20 && png.subarray(-8, -4).toString() === 'IEND', `${png.length} bytes`);
  });

  const breaks = {
    'a killed host': async () => process.kill(await hostPid(tw), 'SIGKILL'),
    'a stopped worker': async () => (await tw.devtools()).stopWorker(),
  };
  for (const [what, breakLink] of Object.entries(breaks)) {
    test(`reconnects by itself after ${what}, without repeating the call or losing the tab`, async () => {
      const agent = await tw.mcp(), old = await hostPid(tw);
      const starts = () => site.requests.filter(request => request.path === '/started').length, earlier = starts();
      await agent.ok('navigate', { url: site.url('/form') });
      const lost = agent.fails('evaluate', { js: 'fetch("/started").then(() => new Promise(() => {}))' });
      await until(() => starts() > earlier);
      await breakLink();
      assert.match(await lost, /outcome is unknown/);
      assert.match(await agent.ok('snapshot'), /"Greeter"/);
      await agent.ok('type_text', { ref: 'Name', text: 'Again', submit: true });
      assert.notEqual(await hostPid(tw), old);
      assert.equal(starts(), earlier + 1);
    });
  }

  test('is kept by a second launch, unless it has just been killed', async () => {
    assert.match(await tw.ok('launch'), /already running/);
    process.kill(parentOf(await hostPid(tw)), 'SIGKILL');
    assert.match(await tw.ok('launch'), /is ready/);
    assert.match(await tw.ok('tabs'), /^tab \d+ /m);
    await until(() => readdirSync(join(tw.env.TABWIRE_HOME, 'private')).length === 1);
  });

  test('leaves nothing when it quits', async () => {
    const host = await hostPid(tw), browser = parentOf(host);
    await tw.ok('quit');
    assert.deepEqual(readdirSync(join(tw.env.TABWIRE_HOME, 'private')), []);
    await until(() => !isRunning(host) && !isRunning(browser));
    assert.equal((await tw.call('list_tabs')).code, 'no_browser');
  });
});

test('mcp --headless runs the wasm-pack build under long paths, and leaves nothing even when killed', async t => {
  const tw = scratch();
  t.after(tw.close);
  const long = join(tw.dir, 'long'.repeat(30));
  put(long, { 'keep': '' });
  Object.assign(tw.env, { TABWIRE_HOME: join(long, 'state'), TMPDIR: long });
  assert.ok(existsSync(join(ROOT, 'pkg/manifest.json')), 'run scripts/build --dev first');
  const agent = await tw.mcp('--headless', '--extension', join(ROOT, 'pkg'));
  await greet(agent, 'Grace');

  const folders = () => readdirSync(join(tw.env.TABWIRE_HOME, 'private'));
  const { temp } = JSON.parse(readFileSync(join(tw.env.TABWIRE_HOME, 'private', folders()[0], 'record.json')));
  const host = await hostPid(tw), browser = parentOf(host);
  process.kill(agent.pid, 'SIGKILL');
  await until(() => !isRunning(host) && !isRunning(browser) && folders().length === 0);
  assert.equal(existsSync(temp), false);
});

test('a kept profile keeps its logins, and must be a folder of our own', async t => {
  const tw = scratch();
  t.after(tw.close);
  put(tw.cwd, { 'real/Default/Preferences': '{}' });
  assert.match((await tw.cli('launch', '--profile-dir', 'real')).stderr, /was not made by tabwire/);
  for (const cookie of ['undefined', 'kept=yes']) {
    const agent = await tw.mcp('--headless', '--profile-dir', 'kept');
    await agent.ok('navigate', { url: site.url('/cookie') });
    assert.match(await agent.ok('read'), new RegExp(`Cookie: ${cookie}`));
    assert.equal(await agent.ok('execute_tool', { tool: 'managed_script_list' }), 'no scripts', 'user scripts stay allowed');
    // The client's own `close` kills a server after 4 s, even one that is still saving the profile.
    process.kill(agent.pid, 'SIGTERM');
    await until(() => !isRunning(agent.pid));
  }
});

test('an agent uses its own private browser, and never falls back to the user\'s when that crashes', async t => {
  const tw = await launch();
  t.after(tw.close);
  const browser = parentOf(await hostPid(tw)), users = await standIn(tw);
  assert.equal(await tw.ok('tabs', '--agent', 'another'), 'Work list_tabs {}');
  await users.next('call');
  assert.match(await tw.ok('tabs'), /^tab \d+ /m);
  process.kill(browser, 'SIGKILL');
  await until(async () => /your private one has ended/.test((await tw.cli('tabs')).stderr));
  assert.deepEqual(users.inbox, []);
  await tw.ok('quit');
  assert.equal(await tw.ok('tabs'), 'Work list_tabs {}');
});

test('a browser that cannot start is explained', async t => {
  const tw = scratch({ env: { TABWIRE_CHROMIUM: '/nowhere/chromium' } });
  t.after(tw.close);
  assert.match((await tw.cli('launch')).stderr, /did not start: \/nowhere\/chromium/);
  tw.env.TABWIRE_CHROMIUM = 'false';
  assert.match(await (await tw.mcp('--headless')).fails('list_tabs'), /did not start: Chromium exited/);
  assert.deepEqual(readdirSync(join(tw.env.TABWIRE_HOME, 'private')), []);
});
