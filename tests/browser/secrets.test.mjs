// 1Password references: where a secret may go, and that it goes nowhere else.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch, person, rawClient, serve, startServer, until } from '../support/index.mjs';
import { opVault } from '../support/vault.mjs';

const PASSWORD = 'zq7 "Kestrel"&x9';
const USER = 'ada-wren-4417';
const [NAME, SECRET] = ['op://Work/Shop/username', 'op://Work/Shop/password'];
const FORM = `<title>Sign in</title><form method=post action=/home>
  <label>User <input name=user></label> <label>Password <input name=pw type=password></label>
  <button type=button onclick="pw.type = 'text'">Show</button>
  <button type=button onclick="echo.textContent = 'You wrote ' + pw.value; warning.textContent = 'Mind that you never show anybody else what you have typed: ' + pw.value">Echo</button>
  <button type=button onclick="alert('.'.repeat(297) + pw.value)">Warn</button>
  <button>Sign in</button></form><p id=echo></p><h2 id=warning></h2>`;

let tw, site, you, browser, vault;
const replies = [];

async function call(tool, args) {
  const reply = await tw.call(tool, args);
  replies.push(JSON.stringify(reply));
  return reply;
}
const refusal = async (tool, args) => (await call(tool, args)).error ?? 'it was not refused';
const open = url => call('navigate', { url });
const showsForm = tab_id => call('wait_for', { text: 'Password', timeout_ms: 60_000, tab_id });
const posted = () => Object.fromEntries(new URLSearchParams(site.requests.findLast(request => request.method === 'POST').body));

/** Makes a call whose approval was given before. That lasts two minutes, which a slow run can outlast. */
const allowed = (tool, args) => you.allowing(/1Password/, call(tool, args));

/** Makes a call that needs a new approval, and gives that. */
async function approved(tool, args) {
  const reply = call(tool, args);
  await you.answer(/1Password/, 'Allow');
  return reply;
}

before(async () => {
  site = await serve({ '/login': FORM, '/home': '<h1>Signed in</h1>' });
  const fields = [
    { id: 'username', label: 'username', type: 'STRING', purpose: 'USERNAME', value: USER },
    { id: 'password', label: 'password', type: 'CONCEALED', purpose: 'PASSWORD', value: PASSWORD },
    { id: 'TOTP_1', label: 'one-time password', type: 'OTP', value: 'otpauth://totp/seed', totp: '481516' },
  ];
  const item = (id, title, urls) => ({ id, title, vault: { name: 'Work' }, category: 'LOGIN', urls, fields });
  vault = opVault([item('i1', 'Shop', [{ href: site.url('/login') }]), item('i2', 'Note'), item('i3', 'Twin'), item('i4', 'Twin')]);
  // This browser grants everything else unasked.
  tw = await launch({ headed: true, env: { PATH: `${vault}:${process.env.PATH}` } });
  browser = await tw.devtools();
  you = person(browser);
});
after(async () => {
  await Promise.all([tw.close(), site.close()]);
  rmSync(vault, { recursive: true });
});

test('1Password is not asked until the person agrees', async () => {
  await open(site.url('/login'));
  const focused = await until(() => tw.display.xdotool('getactivewindow'));
  const reply = refusal('type_text', { ref: 'Password', text: 'op://Work/Bank/password' });
  await (await you.prompt()).shows(/1Password/);
  assert.equal(tw.display.xdotool('getactivewindow'), focused, 'the prompt took the keyboard');
  const asked = await you.answer(/1Password/, 'Deny');
  assert.match(asked, new RegExp(`${site.url()}[^]*Work[^]*Bank`));
  assert.doesNotMatch(asked, /Always/);
  assert.match(await reply, /said no/);
  assert.match(await refusal('type_text', { ref: 'Password', text: 'op://Work/Shop' }), /not a whole 1Password reference/);
  assert.equal(existsSync(join(vault, 'calls')), false);
});

test('one approval signs in, and the server gets the very values', async () => {
  const reply = await approved('fill', { fields: { User: NAME, Password: SECRET }, submit: 'Sign in', until: 'Signed in' });
  assert.equal(reply.error, undefined);
  assert.deepEqual(posted(), { user: USER, pw: PASSWORD });
});

test('`do` signs in with references, and its flow keeps none', async () => {
  const args = { goal: 'Sign in', url: site.url('/login'), data: { User: NAME, Password: SECRET }, until: ['Signed in'] };
  for (const flow of ['saved', 'replayed']) {
    site.requests.length = 0;
    assert.deepEqual([(await allowed('do', args)).flow, posted()], [flow, { user: USER, pw: PASSWORD }]);
  }
  assert.doesNotMatch(JSON.stringify(await call('list_flows')), /op:|Shop/);
});

test('while a page holds a secret, nothing can show it', async () => {
  await open(site.url('/login'));
  assert.equal((await allowed('type_text', { ref: 'Password', text: SECRET })).typed, true);
  assert.equal((await allowed('type_text', { ref: 'User', text: NAME })).typed, true);
  for (const [tool, args] of [
    ['evaluate', { js: 'document.title' }],
    ['evaluate', { js: 'document.title', all_frames: true }],
    ['wait_for', { text: 'js:true' }],
    ['wait_for', { text: 'selector:input[value]' }],
    ['screenshot', {}],
    ['save_pdf', {}],
    ['drag', { ref: 'Password', to: 'User' }],
  ]) {
    assert.match(await refusal(tool, args), /holds a secret/, tool);
  }
  await call('click', { ref: 'Show' });
  await call('click', { ref: 'Echo' });
  await call('snapshot', { include_text: true });
  assert.match((await call('read')).text, /You wrote \\?\[secret/);
  // Neither a line that is cut short nor a check gives away a part of it.
  assert.equal((await call('wait_for', { text: 'You wrote zq7', timeout_ms: 1 })).code, 'timeout');
  assert.match(await tw.ok('snapshot'), /# Mind that you never show .* \[secret\]$/m);
  assert.match(await tw.ok('click', 'Warn'), /closed an alert dialog: "\.+\[se…"/);

  const hostPid = async () => (await tw.json('status')).browsers[0]?.host_pid;
  for (const restart of [browser.stopWorker, browser.reloadExtension]) {
    const old = await hostPid();
    await restart();
    await until(async () => ![old, undefined].includes(await hostPid()));
    assert.match(await refusal('evaluate', { js: '1' }), /holds a secret/);
    // The page still shows the password, which this worker never knew.
    for (const tool of ['read', 'snapshot']) assert.match(await refusal(tool), /before tabwire restarted/);
  }
  assert.equal((await call('reload')).error, undefined);
  assert.equal((await call('evaluate', { js: '1 + 1' })).result, 2);
});

test('a page that a script has run in, or that such a page opened, gets none', async () => {
  await open(site.page(`${FORM}<button onclick="window.open('/login?more')">More</button>`));
  const { tab_id } = await call('snapshot');
  await call('evaluate', { js: '1' });
  assert.match(await refusal('type_text', { ref: 'Password', text: SECRET }), /script has run/);
  await call('click', { ref: 'More' });
  const { id: opened } = await until(async () => (await call('list_tabs')).tabs.find(tab => tab.url.endsWith('?more') && tab.title === 'Sign in'));
  await showsForm(opened);
  assert.match(await refusal('type_text', { ref: 'Password', text: SECRET, tab_id: opened }), new RegExp(`script has run in tab ${tab_id}`));
  await call('close_tab', { tab_id: opened });
  await call('reload', { tab_id });
  assert.equal((await approved('type_text', { ref: 'Password', text: SECRET })).typed, true);
});

test('a password goes only into a password field, in a frame of its own site', async () => {
  await open(site.url('/login'));
  assert.match((await allowed('type_text', { ref: 'User', text: SECRET })).error, /only into a password field/);
  await open(site.page('<iframe src="{{other}}/login" width=700></iframe>'));
  await showsForm();
  assert.match((await approved('type_text', { ref: 'Password', text: SECRET })).error, /not for http:\/\/localhost/);
  await open(site.page('<iframe src="{{site}}/login" width=700></iframe>').replace(site.url(), site.otherUrl()));
  await showsForm();
  assert.equal((await allowed('fill', { fields: { User: 'framed', Password: SECRET }, submit: 'Sign in', until: 'Signed in' })).error, undefined);
  assert.deepEqual(posted(), { user: 'framed', pw: PASSWORD });
});

test('a DevTools client and a secret never share a document', async t => {
  await startServer(tw);
  const url = await tw.ok('url');
  await open(site.url('/login'));
  const first = await rawClient(url);
  assert.ok((await first.send('Target.getTargets')).targetInfos.some(target => target.url === site.url('/login')));
  await open(site.url('/login?again'));
  assert.match(await refusal('type_text', { ref: 'Password', text: SECRET }), /script has run/);
  await first.send('Browser.close');

  await open(site.url('/login'));
  assert.equal((await allowed('type_text', { ref: 'Password', text: SECRET })).error, undefined);
  assert.match(await refusal('cdp', { method: 'DOMSnapshot.captureSnapshot', params: { computedStyles: [] } }), /holds a secret/);
  const second = await rawClient(url);
  t.after(second.close);
  assert.deepEqual((await second.send('Target.getTargets')).targetInfos.filter(target => target.url.endsWith('/login')), []);
});

test("a capture gets nothing of what such a tab sends, and an agent's managed script keeps secrets off its site", async () => {
  await call('new_tab', { url: site.url('/login') });
  await call('capture_start', { filter: '/home', body: true, raw: true });
  assert.equal((await allowed('type_text', { ref: 'Password', text: SECRET })).typed, true);
  assert.match(await refusal('capture_start', { filter: '/home', body: true }), /holds a secret/);
  await call('click', { ref: 'button:Sign in' });
  const sent = await until(async () => (await call('events')).events[0]);
  assert.match(sent.body_missing, /withheld/);
  await call('purge_captures');

  await open(site.url('/login'));
  await call('managed_script_upsert', { id: 'tidy', matches: [site.url('/*')], js: '1' });
  assert.match(await refusal('type_text', { ref: 'Password', text: SECRET }), /managed script tidy/);
  await call('managed_script_remove', { id: 'tidy' });
  assert.match(await refusal('type_text', { ref: 'Password', text: SECRET }), /script has run/);
});

test('a one-time code is spread over its boxes', async () => {
  const boxes = [...'abcdef'].map((name, at) => `<input name=${name} maxlength=1 size=1 aria-label="Digit ${at + 1}">`);
  await open(site.page(`<form method=post action=/home><div>${boxes.join('')}</div><button>Verify</button></form>`));
  const reply = await allowed('fill', { fields: { 'textbox:Digit 1': 'op://Work/Shop/one-time password?attribute=otp' }, submit: true, until: 'Signed in' });
  assert.equal(reply.error, undefined);
  assert.equal(Object.values(posted()).join(''), '481516');
});

test("1Password's refusals name the cause, in our own words", async () => {
  await open(site.url('/login'));
  assert.match((await allowed('type_text', { ref: 'Password', text: 'op://Work/Shop/pin' })).error, /no such field/);
  for (const [reference, cause] of [['Work/Note', /names no website/], ['Work/Twin', /several items(?!.*i3)/], ['Locked/Shop', /not signed in/]]) {
    assert.match((await approved('type_text', { ref: 'Password', text: `op://${reference}/password` })).error, cause);
  }
});

test('no reply and no stored state holds a secret', async () => {
  const worker = await browser.worker();
  const stored = await until(async () => {
    const all = await worker.evaluate('Promise.all([chrome.storage.local.get(), chrome.storage.session.get()]).then(JSON.stringify)');
    return all.includes('type_text') && all;
  });
  const trail = await tw.ok('audit', 1000, '--json');
  assert.match(trail, /"tool":"fill"[^{]*\{\\"User\\": 23 chars/);
  // Chrome's own caches and session files are the browser's, as they are when a person types.
  const isOurs = name => !name.includes('profile/') || name.includes('Extension Settings');
  // The browser is running, so a file or folder may go while it is being read.
  const files = await until(() => {
    const paths = readdirSync(tw.dir, { recursive: true }).filter(isOurs).map(name => join(tw.dir, name));
    return paths.filter(path => statSync(path, { throwIfNoEntry: false })?.isFile()).map(path => [path, readFileSync(path, 'latin1')]);
  });
  for (const name of ['audit.jsonl', 'Extension Settings']) assert.ok(files.some(([path]) => path.includes(name)), name);
  const places = [...replies, stored, trail, readFileSync(join(vault, 'calls'), 'latin1'), ...files.map(([, text]) => text)];
  assert.deepEqual(places.filter(text => ['Kestrel', USER, 'otpauth'].some(part => text.includes(part))), []);
});
