// setup, doctor and uninstall in a scratch home, with a stand-in for the extension.
import assert from 'node:assert/strict';
import { chmodSync, copyFileSync, existsSync, lstatSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, put, scratch, tree, until } from '../support/index.mjs';
import { EXTENSION_ID, standIn } from './stand-in.mjs';

const QUIET = ['--no-open', '--no-wait'];
const HOST = '.config/chromium/NativeMessagingHosts/dev.tabwire.host.json';
const STORE_ID = 'b'.repeat(32);
const CONFIGS = {
  '.config/chromium/Local State': '{}',
  '.claude.json': '{"numStartups":4,"mcpServers":{"other":{"command":"x"}}}',
  '.config/Claude/claude_desktop_config.json': '\ufeff{\r\n  "theme": "dark"\r\n}\r\n',
  '.codex/config.toml': '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "x" # keep\n',
  '.cursor/extensions/list': '',
  '.config/Code/User/mcp.json': '{\n\t// mine\n\t"servers": {},\n}\n',
  '.gemini/settings.json': '',
};

/** A home with these files, on a machine with no browser on its PATH. */
function home(t, files = CONFIGS, options = {}) {
  const tw = scratch({ env: { PATH: '/nonexistent' }, ...options });
  t.after(tw.close);
  put(tw.dir, files);
  return { ...tw, path: name => join(tw.dir, name), read: name => readFileSync(join(tw.dir, name), 'utf8') };
}

test('setup registers with every client once, and uninstall puts every byte back', async t => {
  const tw = home(t), before = tree(tw.dir);
  const planned = await tw.json('setup', '--dry-run');
  assert.deepEqual(tree(tw.dir), before);

  const done = await tw.json('setup', ...QUIET);
  assert.deepEqual(done.changed, planned.changed);
  assert.deepEqual(done.clients, ['claude-code', 'claude-desktop', 'codex', 'cursor', 'vscode', 'gemini']);
  const server = { command: BINARY, env: { TABWIRE_HOME: tw.env.TABWIRE_HOME }, args: ['mcp'] };
  assert.deepEqual(JSON.parse(tw.read('.cursor/mcp.json')), { mcpServers: { tabwire: server } });
  assert.deepEqual(JSON.parse(tw.read('.claude.json')).mcpServers, { other: { command: 'x' }, tabwire: { ...server, type: 'stdio' } });
  assert.ok(tw.read('.codex/config.toml').startsWith(`${CONFIGS['.codex/config.toml']}\n[mcp_servers.tabwire]\ncommand = "${BINARY}"`));
  assert.match(tw.read('.config/Code/User/mcp.json'), /^{\n\t\/\/ mine\n\t"servers": {\n\t\t"tabwire": {/);
  assert.match(tw.read('.config/Claude/claude_desktop_config.json'), /^\ufeff{\r\n {2}"theme": "dark",\r\n/);
  const { path: marketplace } = JSON.parse(tw.read('.claude/settings.json')).extraKnownMarketplaces.tabwire.source;
  assert.match(readFileSync(join(marketplace, 'plugins/tabwire/skills/tabwire/SKILL.md'), 'utf8'), /CAPTCHA/);
  assert.deepEqual(JSON.parse(tw.read(HOST)).allowed_origins, [`chrome-extension://${EXTENSION_ID}/`]);

  const installed = tree(tw.dir, { times: true });
  assert.deepEqual((await tw.json('setup', ...QUIET)).changed, []);
  assert.deepEqual(tree(tw.dir, { times: true }), installed);

  await tw.ok('uninstall');
  assert.deepEqual(tree(tw.dir), before);
});

test('the hub is the new-tab page only when asked, until asked otherwise', async t => {
  const tw = home(t);
  const overridesAfter = async (...flags) => {
    await tw.ok('setup', ...QUIET, ...flags);
    return JSON.parse(tw.read('state/extension/manifest.json')).chrome_url_overrides;
  };
  assert.equal(await overridesAfter(), undefined);
  assert.deepEqual(await overridesAfter('--new-tab'), { newtab: 'hub.html' });
  assert.deepEqual(await overridesAfter('--refresh'), { newtab: 'hub.html' });
  assert.equal(await overridesAfter('--no-new-tab'), undefined);
  assert.match((await tw.cli('setup', ...QUIET, '--new-tab', '--store-id', STORE_ID)).stderr, /install its new-tab edition/);
});

test('what the user changes stays theirs, through setup and uninstall', async t => {
  const tw = home(t, { ...CONFIGS, 'dotfiles/cursor.json': '{}', '.gemini/settings.json': '{"mcpServers":{"tabwire":{"url":"x"}}}' });
  symlinkSync(tw.path('dotfiles/cursor.json'), tw.path('.cursor/mcp.json'));
  chmodSync(tw.path('dotfiles/cursor.json'), 0o640);
  assert.match(await tw.ok('setup', ...QUIET, '--no-codex'), /Gemini CLI: skipped\. .* not ours/);
  assert.equal(tw.read('.codex/config.toml'), CONFIGS['.codex/config.toml']);
  assert.ok(lstatSync(tw.path('.cursor/mcp.json')).isSymbolicLink());
  assert.equal(statSync(tw.path('.cursor/mcp.json')).mode & 0o777, 0o640);

  const theirs = { command: '/old/tabwire', args: ['mcp', '--files', '/docs'] };
  put(tw.dir, { '.claude.json': JSON.stringify({ later: 1, mcpServers: { tabwire: theirs } }), 'state/files/a.pdf': 'x' });
  await tw.ok('setup', '--refresh');
  const { command, args } = JSON.parse(tw.read('.claude.json')).mcpServers.tabwire;
  assert.deepEqual({ command, args }, { ...theirs, command: BINARY });
  assert.equal(tw.read('.codex/config.toml'), CONFIGS['.codex/config.toml']);

  assert.match(await tw.ok('uninstall'), /Kept your captures/);
  assert.deepEqual(JSON.parse(tw.read('.claude.json')), { later: 1, mcpServers: {} });
  assert.match(tw.read('.gemini/settings.json'), /"url":"x"/);
  assert.deepEqual(Object.keys(tree(tw.path('state'))), ['files', 'files/a.pdf']);
  await tw.ok('uninstall', '--purge');
  assert.ok(!existsSync(tw.path('state')));
});

test('a file that does not parse is named and left alone, and set-up goes on', async t => {
  const tw = home(t, { ...CONFIGS, '.claude.json': '{"a": 1,, }' });
  assert.match(await tw.ok('setup', ...QUIET), /Claude Code: skipped\. \S+\.claude\.json was left alone, because it does not parse/);
  assert.equal(tw.read('.claude.json'), '{"a": 1,, }');
  assert.match(tw.read('.cursor/mcp.json'), /tabwire/);
});

test('setup touches only the host when asked to, and refuses a newer record or a folder that is not its own', async t => {
  const tw = home(t);
  assert.deepEqual((await tw.json('setup', '--host-only')).changed, [tw.path('state/tabwire-host'), tw.path(HOST)]);
  put(tw.dir, { 'state/extension/notes.txt': 'mine' });
  assert.match((await tw.cli('setup', ...QUIET)).stderr, /holds files that are not tabwire's/);
  put(tw.dir, { 'state/install.json': '{"format": 99}' });
  for (const command of ['setup', 'uninstall']) assert.match((await tw.cli(command)).stderr, /written by a newer tabwire/);
  assert.equal(tw.read('state/extension/notes.txt'), 'mine');
});

test('setup waits for the browser and the approval, and hands back if they do not come', async t => {
  const tw = home(t);
  tw.env.TABWIRE_TIMEOUT = '0';
  assert.equal((await tw.cli('setup', '--no-open')).status, 2);
  delete tw.env.TABWIRE_TIMEOUT;
  const setup = tw.start('setup', '--no-open');
  await until(() => setup.printed().includes('[ ] Extension installed'));
  const browser = await standIn(tw, { program: JSON.parse(tw.read(HOST)).path, consent: 'withheld' });
  await until(() => setup.printed().includes('[ ] Approved'));
  browser.hello({ consent: 'given', user_scripts: true });
  assert.match((await setup.done).stdout, /\[x\] Approved\n\[x\] User scripts allowed\nReady\./);
  assert.match(await tw.ok('logs'), /"Work" connected/);
});

test('dev link takes the host and the extension from a checkout, and unlink gives them back', async t => {
  const tw = home(t, { ...CONFIGS, 'src/pkg/manifest.json': '{"name":"tabwire"}', 'src/target/debug/tabwire': '' });
  await tw.ok('setup', ...QUIET);
  const installed = tree(tw.dir);
  assert.match((await tw.cli('dev', 'link')).stderr, /not a built checkout/);
  await tw.ok('dev', 'link', tw.path('src'));
  assert.equal((await tw.json('dev', 'status')).host, tw.path('src/target/debug/tabwire'));
  assert.ok(tw.read('state/tabwire-host').includes(tw.path('src/target/debug/tabwire')));
  put(tw.dir, { 'src/pkg/new.js': '' });
  await tw.ok('extension-reload');
  assert.deepEqual(Object.keys(tree(tw.path('state/extension'))), ['manifest.json', 'new.js']);
  rmSync(tw.path('src/pkg/new.js'));
  await tw.ok('dev', 'unlink');
  assert.deepEqual(tree(tw.dir), installed);
});

test('the unpacked copy is removed only once the store copy answers', async t => {
  const tw = home(t);
  await tw.ok('setup', ...QUIET);
  const unpacked = await standIn(tw);
  assert.match(await tw.ok('setup', ...QUIET, '--store-id', STORE_ID), /chromewebstore\.google\.com\/detail\/b{32}/);
  assert.deepEqual(unpacked.inbox, []);
  assert.ok(existsSync(tw.path('state/extension')));

  const heir = await standIn(tw, { id: STORE_ID, name: 'Store' });
  const moving = tw.ok('setup', ...QUIET);
  assert.deepEqual(await unpacked.next('retire'), { heir: STORE_ID });
  await unpacked.stop();
  heir.hello({ profile_id: 'id of Work' });
  assert.match(await moving, /Your data has moved/);
  assert.ok(!existsSync(tw.path('state/extension')));
});

test('doctor names each broken link', async t => {
  const profile = (settings, folder = '.config/chromium') => ({ [`${folder}/Default/Preferences`]: JSON.stringify({ extensions: { settings } }) });
  const noBrowser = tw => rmSync(tw.path('.config/chromium'), { recursive: true });
  const breaks = [
    ['setup', /not been set up/, tw => tw.ok('uninstall')],
    ['clients', /Cursor has no tabwire server/, tw => rmSync(tw.path('.cursor/mcp.json'))],
    ['clients', /does not parse/, tw => put(tw.dir, { '.codex/config.toml': '[' })],
    ['clients', /Cursor starts \/gone\/tabwire/, tw => put(tw.dir, { '.cursor/mcp.json': tw.read('.cursor/mcp.json').replace(BINARY, '/gone/tabwire') })],
    ['browser', /No Chrome/, noBrowser],
    ['browser', /Snap or Flatpak/, tw => [noBrowser(tw), put(tw.dir, { 'snap/chromium/common/chromium/x': '' })]],
    ['native host', /launcher/, tw => chmodSync(tw.path('state/tabwire-host'), 0o600)],
    ['native host', /Chromium has no host manifest/, tw => rmSync(tw.path(HOST))],
    ['native host', /another extension id/, tw => put(tw.dir, { [HOST]: tw.read(HOST).replace(EXTENSION_ID, STORE_ID) })],
    ['extension', /missing or from another version/, tw => put(tw.dir, { 'state/extension/manifest.json': '{}' })],
    ['connection', /No running browser has the extension/, () => {}],
    ['connection', /This is WSL/, tw => (tw.env.WSL_DISTRO_NAME = 'Debian')],
    ['connection', /Chrome is a Snap or Flatpak/, tw => put(tw.dir, profile({ [EXTENSION_ID]: { path: '/x' } }, '.var/app/com.google.Chrome/config/google-chrome'))],
    ['connection', /another extension id \(b{32}\)/, tw => put(tw.dir, profile({ [STORE_ID]: { path: tw.path('state/extension') } }))],
    ['connection', /turned off in Chromium/, tw => put(tw.dir, profile({ [EXTENSION_ID]: { path: '/x', disable_reasons: [1] } }))],
    ['connection', /is not connected\. Start it/, tw => put(tw.dir, profile({ [EXTENSION_ID]: { path: '/x' } }))],
    ['versions', /extension 0\.0\.1/, tw => standIn(tw, { version: '0.0.1' })],
    ['consent', /no consent/, tw => standIn(tw, { consent: 'withheld' })],
    ['consent', /paused/, tw => standIn(tw, { consent: 'paused' })],
    ['page', /cannot drive a page/, tw => standIn(tw, { held: ['screenshot'] }).then(() => (tw.env.TABWIRE_TIMEOUT = '1'))],
    [undefined, /^$/, tw => standIn(tw)],
  ];
  for (const [link, cause, breakIt] of breaks) {
    await t.test(link ? `${link}: ${cause.source}` : 'nothing is broken', async t => {
      const tw = home(t);
      await tw.ok('setup', ...QUIET);
      await breakIt(tw);
      const { status, stdout } = await tw.cli('doctor', '--json');
      const { broken, error = '' } = JSON.parse(stdout);
      assert.deepEqual([status, broken], [link ? 1 : 0, link], error);
      assert.match(error, cause);
    });
  }
});

test('doctor names a moved binary, and setup mends it', async t => {
  const tw = home(t), [first, moved] = ['tabwire', "it's here"].map(tw.path);
  copyFileSync(BINARY, first);
  await home(t, {}, { binary: first, env: tw.env }).ok('setup', ...QUIET);
  renameSync(first, moved);
  const later = home(t, {}, { binary: moved, env: tw.env });
  assert.match((await later.cli('doctor')).stdout, /BROKEN program: .* has moved/);
  await later.ok('setup', ...QUIET);
  await standIn(tw, { program: JSON.parse(tw.read(HOST)).path });
  assert.match(await later.ok('doctor'), /Everything works/);
});

test('completions cover the tools', async t => {
  assert.match(await home(t).ok('completions', 'bash'), /type-text/);
});
