// Consent, site rules, approvals and the audit trail, through the real popup, prompt and settings page.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { CHROMIUM_ARGS, launch, person, serve, until } from '../support/index.mjs';
import { fillDisk } from '../support/disk.mjs';

let tw, site, you, browser;
const ada = (tool, args) => tw.call(tool, args, '--agent', 'ada');
const trail = async () => (await tw.json('audit', 1000)).entries;
const logged = fits => until(async () => (await trail()).findLast(fits));

/** Sets the rule for `localhost`, which is the site of `otherUrl`. */
async function ruleForOther(verdict) {
  const settings = await you.settings();
  const group = '[aria-label="Rule for localhost"]';
  await settings.press(verdict, group);
  await until(() => settings.evaluate(`document.querySelector('${group} [aria-pressed=true]').textContent === '${verdict}'`));
}

before(async () => {
  site = await serve({
    '/form': '<title>Team form</title><label>Email <input></label><a href=/away>Away</a>',
    '/away': (_, response) => void response.writeHead(302, { location: site.otherUrl('/ledger?id=7') }).end(),
    '/ledger': `<title>Ledger</title><script>console.log('Ledger loaded')</script>
      <button style="position:fixed;inset:0" onclick="fetch('/paid')">Pay the ledger</button>`,
    '/framed': '<iframe title=Widget src="{{other}}/ledger" style="position:fixed;left:0;top:100px"></iframe><label>Note <input></label>',
  });
  tw = await launch({ args: ['--ask'] });
  browser = await tw.devtools();
  you = person(browser);
});
after(() => Promise.all([tw.close(), site.close()]));

test('the first-run page opens in an ordinary browser only, and works with no host', async t => {
  assert.deepEqual((await browser.targets()).filter(target => target.url.endsWith('welcome.html')), []);
  const [privateFolder] = readdirSync(join(tw.env.TABWIRE_HOME, 'private'));
  const [extension, profile] = [join(tw.dir, 'extension'), join(tw.dir, 'ordinary')];
  cpSync(join(tw.env.TABWIRE_HOME, 'private', privateFolder, 'profile/tabwire-extension'), extension, { recursive: true });
  writeFileSync(join(extension, 'launch.json'), 'null');
  const flags = ['--headless', `--user-data-dir=${profile}`, `--load-extension=${extension}`, ...(process.getuid() ? [] : ['--no-sandbox'])];
  const chromium = spawn(process.env.TABWIRE_CHROMIUM || 'chromium', [...CHROMIUM_ARGS, ...flags], { env: tw.env, stdio: 'ignore' });
  t.after(() => chromium.kill() && once(chromium, 'exit'));
  const ordinary = await tw.devtools(profile);
  const welcome = await person(ordinary).page('welcome');
  await welcome.shows(/cannot reach this browser[^]*tabwire setup/);
  await welcome.press('Allow agents');
  await welcome.shows(/Pause or withdraw/);
  const kept = await until(async () => (await welcome.evaluate('chrome.storage.local.get("audit")')).audit.data);
  assert.deepEqual([kept.unsent, kept.entries[0].tool, kept.entries[0].action], [1, 'consent', 'given']);
});

test('the email address is shared only while its switch is on', async () => {
  const settings = await you.settings();
  const granted = () => settings.evaluate('chrome.permissions.contains({ permissions: ["identity.email"] })');
  await settings.shows(/Lets agents pick this browser by the address[^]*User scripts[^]*\bon\s+Change in Chrome/);
  await settings.press('Share email address');
  await settings.shows(/not signed in/);
  await settings.press('Share email address');
  await until(async () => !(await granted()));
  await settings.shows(/Lets agents pick this browser by the address/);
});

test('the popup shows who is doing what, and stops them', async () => {
  await ada('navigate', { url: site.url('/form') });
  const popup = await you.popup();
  await popup.shows(/ada[^]*Team form[^]*Connected/);

  const waiting = ada('wait_for', { text: 'never there', timeout_ms: 60_000 });
  await popup.shows(/wait_for/);
  await popup.press('Pause');
  assert.equal((await waiting).code, 'cancelled');
  assert.match((await ada('list_tabs')).error, /paused/);
  await popup.press('Withdraw access');
  await popup.shows(/locked out/);
  assert.match((await ada('list_tabs')).error, /Allow agents/);
  await popup.press('Allow agents');
  await popup.shows(/Agents are allowed/);

  const asked = ada('ask_user', { message: 'Sign in <b>please</b>' });
  await popup.shows(/Sign in <b>please<\/b>/);
  await popup.press('Done');
  assert.equal((await asked).done, true);

  await popup.enter('Profile name', '  Work  laptop ');
  await until(async () => (await tw.json('status')).browsers[0].name === 'Work laptop');
  await popup.press('Stop ada');
  await popup.shows(/No agents right now/);
  await browser.send('Target.closeTarget', { targetId: popup.targetId });
});

test('a denied site is closed: by address, tab, redirect and link', async () => {
  const { id: tab_id } = await ada('new_tab', { url: site.otherUrl('/ledger') });
  const settings = await you.settings();
  await settings.enter('Site', 'my bank');
  await settings.shows(/“my bank” is not a site/);
  await settings.enter('Site', 'HTTP://LocalHost/ledger?x');
  await settings.shows(/localhost\s+Closed to agents/);
  await until(() => settings.evaluate('document.querySelector("[aria-label=Site]").value === ""'));

  const visits = () => site.requests.filter(request => request.path === '/ledger').length;
  const earlier = visits();
  const replies = [await ada('navigate', { url: site.otherUrl('/ledger') })];
  assert.equal(visits(), earlier);
  for (const tool of ['snapshot', 'screenshot', 'console', 'activate_tab', 'reload']) replies.push(await ada(tool, { tab_id }));
  replies.push(await ada('evaluate', { js: 'document.title' }), await ada('navigate', { url: site.url('/away') }));
  await ada('navigate', { url: site.url('/form') });
  replies.push(await ada('click', { ref: 'Away' }));
  assert.deepEqual(new Set(replies.map(reply => reply.code)), new Set(['denied']));
  assert.match(replies.at(-1).error, /That was done/);

  const { tabs } = await ada('list_tabs');
  assert.deepEqual(tabs.find(tab => tab.id === tab_id), { id: tab_id, title: '(closed to agents)', url: '' });
  replies.push(tabs, await ada('navigate', { url: site.url('/form') }), await ada('console'));
  assert.doesNotMatch(JSON.stringify(replies), /ledger|localhost/i);
  const entry = await logged(entry => entry.tool === 'screenshot');
  assert.deepEqual([entry.url, entry.error, entry.rule], [site.otherUrl('/'), 'denied', 'site rule: deny localhost']);
});

test('a denied frame is not read, pictured, scripted or reached by input', async () => {
  await ada('navigate', { url: site.url('/framed') });
  await until(async () => (await ada('evaluate', { js: 'document.readyState' })).result === 'complete');
  assert.deepEqual((await ada('snapshot')).elements.map(element => element.name), ['Note']);
  assert.match((await ada('screenshot')).error, /shows a frame/);
  assert.deepEqual((await ada('evaluate', { js: 'location.pathname', all_frames: true })).result.map(it => it.result), ['/framed']);
  assert.match((await ada('click', { ref: 'at:100,150' })).error, /would go into a frame/);
  assert.equal((await ada('type_text', { ref: 'Note', text: 'still works' })).typed, true);
  assert.match((await ada('press', { key: 'Shift+Tab Enter' })).error, /would go into a frame/);
  assert.equal(site.requests.some(request => request.path === '/paid'), false);
  await ada('evaluate', { js: 'console.log("Own line")' });
  const logged = JSON.stringify((await ada('console')).entries);
  assert.deepEqual([/Own line/.test(logged), /Ledger/.test(logged)], [true, false]);
});

test('a slow approval is pending, and the repeated call picks up the answer', async t => {
  await ruleForOther('ask');
  const visit = () => ada('navigate', { url: site.otherUrl('/ledger') });
  const slow = visit();

  await t.test('meanwhile, the audit trail holds counts and bare addresses, for its owner alone', async () => {
    const alan = (tool, args) => tw.call(tool, args, '--agent', 'alan');
    await alan('navigate', { url: site.url('/form?token=t0ps3cret') });
    await alan('run_pipeline', { steps: [{ tool: 'type_text', args: { ref: 'Email', text: 'alan@example.com' } }] });
    await logged(entry => entry.tool === 'run_pipeline');
    const lines = (await tw.ok('audit', '--agent', 'alan')).split('\n').map(line => line.replace(/^\S+Z {2}/, ''));
    assert.deepEqual(lines, [
      `alan@Work laptop  navigate  ok  ${site.url('/form')}  url=${site.url('/form')}`,
      `alan@Work laptop  type_text  ok  ${site.url('/form')}  ref="Email" text=(16 chars)`,
      `alan@Work laptop  run_pipeline  ok  ${site.url('/form')}  steps=(1 items)`,
    ]);
    const folder = join(tw.env.TABWIRE_HOME, 'audit');
    const file = join(folder, 'audit.jsonl');
    assert.deepEqual([statSync(folder).mode & 0o777, statSync(file).mode & 0o777], [0o700, 0o600]);
    assert.doesNotMatch(readFileSync(file, 'utf8'), /t0ps3cret|alan@example/);
    assert.equal((await logged(entry => entry.tool === 'wait_for')).error, 'cancelled');
    assert.deepEqual((await trail()).filter(entry => entry.tool === 'consent').map(entry => entry.action), ['paused', 'withheld', 'given']);
    await (await you.settings()).shows(/alan\s+type_text/);
  });

  assert.equal((await slow).code, 'pending');
  await you.answer(/ada wants to read and act on http:\/\/localhost/, 'Allow');
  assert.equal((await visit()).title, 'Ledger');
  assert.equal((await ada('read')).error, undefined);
});

test('entries that the host cannot take wait in the extension', async () => {
  const folder = join(tw.env.TABWIRE_HOME, 'audit');
  await logged(entry => entry.tool === 'read');
  renameSync(folder, `${folder}.away`);
  writeFileSync(folder, '');
  await ada('active_tab');
  const worker = await browser.worker();
  await until(async () => {
    const { unsent, entries } = (await worker.evaluate('chrome.storage.local.get("audit")')).audit.data;
    return unsent === 1 && entries.at(-1).tool === 'active_tab';
  });
  await worker.detach();
  rmSync(folder);
  renameSync(`${folder}.away`, folder);
  await ada('list_tabs');
  await logged(entry => entry.tool === 'active_tab');
});

test("an approval is one agent's, and can be remembered and withdrawn", async () => {
  const visit = agent => tw.call('navigate', { url: site.otherUrl('/ledger') }, '--agent', agent);
  let reply = visit('eve');
  await you.answer(/eve wants/, 'Deny');
  assert.match((await reply).error, /said no/);

  reply = visit('grace');
  await you.answer(/grace wants/, 'Allow', { always: true });
  assert.equal((await reply).title, 'Ledger');
  await ruleForOther('deny');
  assert.equal((await visit('grace')).code, 'denied');
  await ruleForOther('ask');
  assert.equal((await visit('grace')).title, 'Ledger');

  const settings = await you.settings();
  await settings.press('Withdraw', '#grants');
  await settings.shows(/Nothing is remembered/);
  reply = visit('grace');
  await you.answer(/grace wants/, 'Deny');
  assert.equal((await reply).code, 'denied');
});

test('a call that waits for an answer follows a change of rule', async () => {
  async function outcomeAfter(change) {
    const reply = tw.call('navigate', { url: site.otherUrl('/ledger') }, '--agent', 'linus');
    await (await you.prompt()).shows(/linus wants/);
    await change();
    await until(async () => !(await you.hasPrompt()));
    return reply;
  }
  assert.match((await outcomeAfter(() => ruleForOther('deny'))).error, /site rules/);
  await ruleForOther('ask');
  assert.equal((await outcomeAfter(async () => (await you.settings()).press('Remove localhost'))).title, 'Ledger');
});

test('settings shows the decider, and turns it off', async () => {
  const reply = ada('set_decider', { kind: 'claude' });
  await you.answer(/ada wants to use set_decider/, 'Allow');
  assert.equal((await reply).kind, 'claude');
  const settings = await you.settings();
  await settings.shows(/through Claude Code/);
  await settings.press('Turn off');
  await settings.shows(/No decider/);
  assert.equal((await ada('get_decider')).kind, 'none');
});

test('a rule that the disk refuses holds, is called unsaved, and is saved later', async () => {
  const [settings, worker] = [await you.settings(), await browser.worker()];
  const isSaved = async () => JSON.stringify(await worker.evaluate('chrome.storage.local.get("settings")')).includes('localhost');
  await until(async () => !(await isSaved()));
  await fillDisk(worker, 'settings');
  await settings.enter('Site', 'localhost');
  await settings.shows(/not saved[^]*a restart would undo it[^]*No space left/);
  assert.equal((await ada('navigate', { url: site.otherUrl('/ledger') })).code, 'denied');
  assert.equal(await isSaved(), false);

  await fillDisk(worker, null);
  await settings.evaluate('dispatchEvent(new Event("focus"))');
  await until(isSaved);
  await worker.detach();
});
