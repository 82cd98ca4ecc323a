// A user's whole journey, in an empty home folder and an ordinary headed Chromium that has no consent seeded.
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, cpSync, existsSync, mkdtempSync, readFileSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { idOf } from '../relay/stand-in.mjs';
import { CHROMIUM_ARGS, ROOT, connect, display, person, put, removeFolder, scratch, serve, tree, until } from '../support/index.mjs';

const outside = mkdtempSync(join(tmpdir(), 'tw-dist-'));
const dist = join(outside, 'dist');
const pack = folder => execFileSync(join(ROOT, 'scripts/package'), ['--dev'], { env: { ...process.env, DIST: folder }, stdio: 'pipe' });
const archiveIn = folder => join(folder, readdirSync(folder).find(name => name.endsWith('.tar.gz')));
const unzipStore = folder => execFileSync('unzip', ['-q', join(dist, 'tabwire-store.zip'), '-d', folder]);
const installer = (tw, ...args) => spawnSync('sh', [join(dist, 'install.sh'), ...args], { env: tw.env, encoding: 'utf8' });
const succeeded = ({ status, stdout, stderr }) => assert.equal(status, 0, stdout + stderr) ?? stdout;

before(() => pack(dist));
after(() => removeFolder(outside));

/** The user's own browser, on its default profile folder. */
async function startChromium(tw) {
  const screen = await display();
  tw.onClose(screen.close);
  const profile = join(tw.dir, '.config/chromium');
  put(profile, { 'Default/Preferences': JSON.stringify({ extensions: { ui: { developer_mode: true } } }) });
  const sandbox = process.getuid() === 0 ? ['--no-sandbox'] : [];
  const flags = ['--no-first-run', '--password-store=basic', '--enable-unsafe-extension-debugging', '--remote-debugging-pipe'];
  const browser = spawn(process.env.TABWIRE_CHROMIUM || 'chromium', [...CHROMIUM_ARGS, ...sandbox, ...flags, 'about:blank'], {
    env: { ...tw.env, DISPLAY: screen.name, XDG_CACHE_HOME: join(outside, 'cache'), XDG_DATA_HOME: join(outside, 'data') },
    stdio: ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'],
  });
  const closed = once(browser, 'close');
  browser.stdio[4].resume();
  const quit = () => browser.stdio[3].destroy() && closed;
  tw.onClose(quit);
  // What "Load unpacked" does, without the file chooser.
  const load = path => browser.stdio[3].write(`${JSON.stringify({ id: 1, method: 'Extensions.loadUnpacked', params: { path } })}\0`);
  return { load, quit, devtools: await tw.devtools(profile) };
}

test('packages are reproducible, and the store gets no key and no stray file', () => {
  const again = join(outside, 'again'), store = join(outside, 'rules');
  pack(again);
  assert.deepEqual(tree(again), tree(dist));
  unzipStore(store);
  const manifest = JSON.parse(readFileSync(join(store, 'manifest.json')));
  assert.deepEqual([manifest.name, manifest.key], ['tabwire', undefined]);
  const newTab = JSON.parse(execFileSync('unzip', ['-p', join(dist, 'tabwire-store-new-tab.zip'), 'manifest.json']));
  assert.deepEqual([newTab, manifest.chrome_url_overrides], [{ ...manifest, chrome_url_overrides: { newtab: 'hub.html' } }, undefined]);

  const input = Object.keys(tree(store)).filter(name => name.includes('.')).join('\n');
  const loose = { ...manifest, content_security_policy: { extension_pages: "script-src 'self' https:; object-src 'none'" } };
  put(store, { 'notes.txt': '', 'manifest.json': JSON.stringify(loose), 'launch.json': '{}' });
  const { stderr } = spawnSync('node', [join(ROOT, 'packaging/store-rules.mjs'), store, manifest.version], { input, encoding: 'utf8' });
  assert.match(stderr, /^error: notes.txt is not in the inventory\nerror: launch.json .*\nerror: the CSP's script-src .*\n$/);
});

test('a damaged archive installs nothing', t => {
  const tw = scratch(), damaged = join(outside, 'damaged');
  t.after(tw.close);
  cpSync(dist, damaged, { recursive: true });
  appendFileSync(archiveIn(damaged), 'x');
  assert.match(installer(tw, archiveIn(damaged)).stderr, /does not match its checksum/);
  assert.deepEqual(Object.keys(tree(tw.dir)), ['work']);
});

test('install, set up, be refused, approve, work, update, move to the store copy, uninstall', async t => {
  const home = join(outside, 'home'), state = join(home, '.local/share/tabwire');
  const tw = { ...scratch({ binary: join(home, '.local/bin/tabwire'), env: { HOME: home, TABWIRE_HOME: '', TABWIRE_TIMEOUT: '100' } }), dir: home };
  const site = await serve({ '/': '<button onclick="this.textContent = `Clicked ${++window.n}`">Count</button><script>n = 0</script>' });
  t.after(() => Promise.all([tw.close(), site.close()]));
  put(home, { '.claude.json': '{\r\n  "theme": "dark"\r\n}\r\n', '.config/chromium/First Run': '' });
  // Chromium's own files are not ours to put back.
  const files = () => Object.entries(tree(home)).filter(([name]) => /tabwire/.test(name) || !/^(\.config\/chromium\/|\.pki)/.test(name));
  const atFirst = files();

  succeeded(installer(tw, archiveIn(dist)));
  const setup = tw.start('setup', '--no-open');
  await until(() => setup.printed().includes('[ ] Extension installed'));
  const browser = await startChromium(tw);
  assert.match((await tw.cli('doctor')).stdout, /BROKEN connection/);
  browser.load(join(state, 'extension'));
  await until(() => setup.printed().includes('[ ] Approved'));

  const { command, args } = JSON.parse(readFileSync(join(home, '.claude.json'))).mcpServers.tabwire;
  const agent = await connect({ command, args, env: { HOME: home }, cwd: tw.cwd });
  tw.onClose(agent.close);
  assert.match(await agent.fails('list_tabs'), /toolbar|popup/);
  assert.match((await tw.cli('doctor')).stdout, /BROKEN consent/);

  await (await person(browser.devtools).popup()).click('button', /Allow agents/);
  assert.match(succeeded(await setup.done), /\[x\] Approved[^]*Ready/);
  assert.match(await tw.ok('doctor'), /Everything works/);
  await agent.ok('navigate', { url: site.url('/') });
  assert.match(await agent.ok('click', { ref: 'Count' }), /Clicked 1/);

  // The installed extension is now an older one than the archive's.
  appendFileSync(join(state, 'extension/loader.js'), '// old');
  assert.match(succeeded(installer(tw, 'update', archiveIn(dist))), /Reloaded the extension/);
  await agent.ok('navigate', { url: site.url('/') });
  assert.match(await agent.ok('click', { ref: 'Count' }), /Clicked 1/);

  // A store signs the package with a key of its own, which gives it another id.
  const store = join(outside, 'store');
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).publicKey.export({ type: 'spki', format: 'der' });
  const storeId = idOf(key);
  unzipStore(store);
  put(store, { 'manifest.json': JSON.stringify({ ...JSON.parse(readFileSync(join(store, 'manifest.json'))), key: key.toString('base64') }) });
  const [{ id: profileId, extension_id: unpackedId }] = (await tw.json('status')).browsers;
  const inWorkerOf = async (id, script) => {
    const worker = await browser.devtools.attach(target => target.url === `chrome-extension://${id}/loader.js`);
    return worker.evaluate(`navigator.storage.getDirectory().then(root => root.getDirectoryHandle('usage', { create: true })).then(${script})`).finally(worker.detach);
  };
  await inWorkerOf(unpackedId, `async folder => {
    const draft = await (await folder.getFileHandle('kept', { create: true })).createWritable();
    await draft.write('mine');
    await draft.close();
  }`);
  const move = tw.start('setup', '--no-open', '--store-id', storeId);
  await until(() => move.printed().includes('[ ] Extension installed'));
  browser.load(store);
  assert.match(succeeded(await move.done), /Your data has moved/);
  assert.deepEqual((await tw.json('status')).browsers.map(b => [b.id, b.extension_id, b.consent]), [[profileId, storeId, 'given']]);
  assert.equal(await inWorkerOf(storeId, `async folder => (await (await folder.getFileHandle('kept')).getFile()).text()`), 'mine');
  assert.ok(!existsSync(join(state, 'extension')));
  await agent.ok('navigate', { url: site.url('/') });

  await agent.close();
  assert.doesNotMatch(succeeded(installer(tw, 'uninstall', '--purge')), /still listed/);
  await browser.quit();
  // Chromium's last processes may remove a file while it is being listed.
  assert.deepEqual(await until(files), atFirst);
});
