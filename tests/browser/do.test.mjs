// `do` with no model: rules, flows and handing back.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launch, serve, until } from '../support/index.mjs';

const form = (fields, button = 'Save') => `<form method="post" action="/thanks">${fields}<button>${button}</button></form>`;
const EMAIL = '<label>Email <input name="email" required></label>';
const booking = button => `<title>Tickets</title>${form(`
  <label>Passenger <input name="name" required></label> ${EMAIL}
  <label>Destination <select name="to"><option>Aalborg<option>Zaragoza<option>Ljubljana</select></label>
  <fieldset><legend>Carriage</legend>
    <label><input type="radio" name="class" value="s" checked> Couchette</label>
    <label><input type="radio" name="class" value="p"> Panoramic</label></fieldset>
  <label><input type="checkbox" name="bike"> Bicycle</label>
  <label>Travel date <input type="date" name="on"></label>
  <label>Password <input type="password" name="pw"></label>`, button)}`;
const FIRST = { Passenger: 'Zebulon Quist', Email: 'zq@first.test', Destination: 'Zaragoza', Carriage: 'Panoramic', Bicycle: true, 'Travel date': '2001-03-18', Password: 'tr0ub4dor' };
const SECOND = { Passenger: 'Yevgenia Oort', Email: 'yo@second.test', Destination: 'Ljubljana', Carriage: 'Couchette', Bicycle: false, 'Travel date': '2002-11-05', Password: 'xk7plugh' };
let tw, site;

before(async () => {
  [site, tw] = await Promise.all([serve({ '/thanks': '<title>Thanks</title><h1>All set</h1>' }), launch()]);
});
after(() => Promise.all([tw.close(), site.close()]));

const posts = () => site.requests.filter(request => request.method === 'POST').map(request => decodeURIComponent(request.body));
const outline = result => [result.reason ?? result.status ?? result.error, ...(result.steps ?? []).map(step => step.source)].join(' ');

/** Runs a goal on a page, and checks how it ends and what the server got. */
async function check(html, goal, args, expected, posted = []) {
  site.requests.length = 0;
  const result = await tw.call('do', { goal, url: html && site.page(html), until: ['All set'], ...args });
  assert.equal(outline(result), expected, result.why);
  await until(() => posts().length >= posted.length);
  assert.deepEqual(posts(), posted);
  return result;
}
/** The text of each file below. The browser's profile holds its own form history, and changes while it is read. */
const textsIn = folder => readdirSync(folder, { withFileTypes: true }).flatMap(entry => {
  const path = join(folder, entry.name);
  if (entry.isDirectory()) return ['profile', 'extension'].includes(entry.name) ? [] : textsIn(path);
  return entry.isFile() ? readFileSync(path, 'latin1') : [];
});
const fresh = (name, body) => test(name, async () => {
  await tw.call('forget_flows', { site: '*' });
  await body();
});

fresh('a form runs in one call, replays, is mended, and leaves no value behind', async () => {
  const sentFirst = ['name=Zebulon+Quist&email=zq@first.test&to=Zaragoza&class=p&bike=on&on=2001-03-18&pw=tr0ub4dor'];
  const sentSecond = ['name=Yevgenia+Oort&email=yo@second.test&to=Ljubljana&class=s&on=2002-11-05&pw=xk7plugh'];
  const replies = [
    await check(booking('Buy ticket'), 'Buy a ticket for Zebulon, noting "xyzzy"', { data: FIRST }, 'done data rule', sentFirst),
    await check(booking('Buy ticket'), 'Please order another ticket', { data: SECOND }, 'done flow flow', sentSecond),
    await check(booking('Place order'), 'Buy a ticket', { data: FIRST }, 'done flow rule', sentFirst),
    await check(booking('Place order'), 'Buy a ticket', { data: SECOND }, 'done flow flow', sentSecond),
    await check(booking('Place order'), 'Check a ticket', { data: SECOND }, 'consequential data'),
  ];
  assert.deepEqual(replies.map(reply => reply.flow), ['saved', 'replayed', 'mended', 'replayed', null]);
  replies.push(await tw.ok('list-flows'), await tw.ok('export-flows', '--path', 'flows.json'));

  const worker = await (await tw.devtools()).worker();
  const stored = await worker.evaluate('Promise.all([chrome.storage.local.get(), chrome.storage.session.get()])');
  assert.match(JSON.stringify(stored), /Travel date/);
  const texts = [tw.env.TABWIRE_HOME, tw.cwd].flatMap(textsIn);
  const values = /zebulon|quist|yevgenia|oort|first\.test|second\.test|zaragoza|ljubljana|panoramic|couchette|2001-03-18|2002-11-05|tr0ub4dor|xk7plugh|xyzzy/i;
  assert.doesNotMatch(JSON.stringify([stored, texts, replies]), values);

  assert.equal(await tw.ok('forget-flows', '127.0.0.1'), 'forgot 1 flow');
  assert.equal(await tw.ok('import-flows', 'flows.json'), 'imported 1 flow');
  await check(booking('Place order'), 'Buy a ticket', { data: FIRST }, 'done flow flow', sentFirst);
});

fresh('the command line takes a goal, and its status tells a hand-back', async () => {
  const url = site.page(form(`${EMAIL}<label>Role <select name="role"><option>Member<option>Admin</select></label>`, 'Send invite'));
  const command = (...data) => tw.cli('do', 'Invite the new teammate as an admin', '--url', url, ...data, '--until', 'text:All set');
  const lacking = await command('--data', 'Role=Admin');
  assert.equal(lacking.status, 2);
  assert.match(lacking.stdout, /no value for "Email"[^]*\ntab \d+ [^]*\ne\d+ button "Send invite"/);
  const done = await command('--data', 'Email=ada@example.com');
  assert.deepEqual([done.status, posts().at(-1)], [0, 'email=ada@example.com&role=Admin']);
  assert.match(done.stdout, /^done after 3 steps[^]*All set/);
});

fresh('a dialog, a suggestion and a wizard need no model', async () => {
  const page = `${form('<label>Email <input name="mine" value="me@own.test"></label>')}
    <button onclick="box.showModal()">Add speaker</button>
    <dialog id="box" aria-label="New speaker"><form method="post" action="/thanks">
      <div id="one">${EMAIL}<button type="button" onclick="one.hidden = true; two.hidden = false">Next</button></div>
      <div id="two" hidden><label>City <input oninput="hints.hidden = false" id="typed"></label><input type="hidden" name="city" id="city">
        <ul role="listbox" id="hints" hidden onclick="city.value = event.target.textContent; hints.hidden = true">
          <li role="option">Bern East</li><li role="option">Bern</li><li role="option">Oslo</li></ul>
        <button>Finish</button></div></form></dialog>`;
  for (const [City, flow] of [['Bern', 'saved'], ['Oslo', 'replayed']]) {
    site.requests.length = 0;
    const result = await tw.call('do', { goal: 'Add a speaker', url: site.page(page), data: { City, Email: 'a@b.test' }, until: ['All set'] });
    assert.deepEqual([result.flow, posts()], [flow, [`email=a@b.test&city=${City}`]], JSON.stringify(result));
  }
});

fresh('a delete goes to the named row, and its question is answered', async () => {
  const row = name => `<tr><td>${name}<td><form method="post" action="/thanks" onsubmit="return confirm('Delete ${name}?')"><button name="id" value="${name}">Delete</button></form>`;
  const page = `<table>${['Ada', 'Alan', 'Grace'].map(row).join('')}</table>`;
  await check(page, 'Delete "Alan"', {}, 'done rule rule', ['id=Alan']);
  await check(page, 'Remove "Grace"', {}, 'done flow rule', ['id=Grace']);
  await check(page, 'Remove "Edsger"', {}, 'no_step');
  await check(`<table>${row('Ada')}</table>`, 'Remove "Edsger"', {}, 'no_step');
  const tie = await check(page, 'Delete someone', {}, 'no_step');
  assert.deepEqual(tie.candidates.map(it => it.context), ['Ada', 'Alan', 'Grace']);
});

fresh('a link is told by the header of its row', async () => {
  const row = (name, href) => `<tr class="${name}"><th scope="row"><a href="/list">${name}</a><td><a href="${href}">Add</a>`;
  await check(`<table>${row('Groups', '/wrong')}${row('Users', '/thanks')}</table>`, 'Add a user', {}, 'done rule');
});

fresh('with no tab of its own, an agent does not work in the user\'s', async () => {
  assert.match((await tw.call('do', { goal: 'Register' }, '--agent', 'newcomer')).error, /no tab yet/);
});

fresh('a late result is waited for, and one that was there already proves nothing', async () => {
  const late = `${EMAIL}<button onclick="setTimeout(() => document.body.append('All set'), 900)">Save</button>`;
  await check(late, 'Save the address', { data: { Email: 'a@b.test' } }, 'done data rule');
  await tw.call('forget_flows', { site: '*' });
  assert.match((await check(undefined, 'Save the address', { data: { Email: 'c@d.test' } }, 'unverified')).why, /already held/);
  await check(form(EMAIL), 'Save the address', { data: { Email: 'x' }, until: [] }, 'unverified data rule', ['email=x']);
  assert.deepEqual((await tw.call('list_flows')).flows, []);
});

const data = { Email: 'x' };
const COVER = '<div role="dialog" aria-label="Cookies" style="position: fixed; inset: 0; background: white"><button>Accept</button></div>';
for (const [reason, html, goal, args, expected] of [
  ['no_value', form(`${EMAIL}<label>Phone <input required></label>`), 'Register', { data }, 'data'],
  ['unused_data', form(EMAIL), 'Register', { data: { ...data, Shoe: '44' } }, 'data'],
  ['field_refused', form('<label>Plan <select><option>Free</select></label>'), 'Register', { data: { Plan: 'Gold' } }, ''],
  ['form_refused', form('<label>Email <input type="email"></label>'), 'Register', { data }, 'data rule'],
  ['covered', `<a href="/thanks">Reports</a>${COVER}`, 'Open the reports', {}, ''],
  ['left_site', '<a href="{{other}}/thanks">Reports</a>', 'Open the reports', { until: ['Sales'] }, 'rule'],
  ['captcha', form(`${EMAIL}<div class="g-recaptcha"><iframe title="reCAPTCHA" width="304" height="78" src="{{other}}/recaptcha/api2/anchor"></iframe></div>`), 'Register', { data }, 'data'],
  ['step_limit', form(EMAIL), 'Register', { data, max_steps: 1 }, 'data'],
  ['consequential', form(EMAIL, 'Konto löschen'), 'Enter the address, but do not delete anything', { data }, 'data'],
  ['dialog', '<button onclick="confirm(\'Really?\')">Export</button>', 'Export it', {}, 'rule'],
  ['check_fails', `<form action="/thanks">${EMAIL}<button>Save</button></form>`, 'Register', { data, until: ['All set', 'title:Welcome'] }, 'data rule'],
  ['circles', '<form><button>Next</button></form>', 'Register', { data }, 'rule rule'],
]) {
  fresh(`hands back: ${reason}`, async () => {
    const result = await check(html, goal, args, `${reason} ${expected}`.trim());
    assert.equal(result.status, 'handed-back');
    assert.deepEqual((await tw.call('list_flows')).flows, []);
    if (reason === 'dialog') await tw.ok('dialog', 'false');
  });
}

fresh('hands back: time_limit', async () => {
  const url = site.page(() => undefined);
  assert.equal(outline(await tw.call('do', { goal: 'Register', url, timeout_ms: 500, tab_id: (await tw.call('new_tab')).id })), 'time_limit');
});

fresh('a run reports progress over MCP, and stops when it is cancelled', async () => {
  const agent = await tw.mcp();
  let release;
  const gate = site.page(() => new Promise(done => (release = () => done('ok'))));
  const page = `<form method="post" action="/thanks"><div id="one">${EMAIL}<button type="button"
    onclick="fetch('${gate}').then(() => { one.hidden = true; two.hidden = false })">Next</button></div>
    <div id="two" hidden><button>Finish</button></div></form>`;
  const [progress, abort] = [[], new AbortController()];
  site.requests.length = 0;
  const args = { goal: 'Register', url: site.page(page), data, until: ['All set'] };
  const call = agent.call('do', args, { signal: abort.signal, onprogress: it => progress.push(it.message) });
  await until(() => release && progress.length);
  abort.abort();
  await assert.rejects(call);
  await agent.ok('list_tabs');
  release();
  await agent.ok('wait_for', { text: 'Finish' });
  await agent.fails('wait_for', { text: 'All set', timeout_ms: 1000 });
  assert.deepEqual([progress[0], posts()], ['step 1: fill "Email"', []]);
});

test('of two links that fit, the one whose own name says it all is followed', async () => {
  const add = site.page(form(EMAIL));
  const menu = `<table><tr><th>Groups<td><a href="/nowhere">Add</a><tr><th>Members<td><a href="/nowhere?members">Add</a></table>`;
  await check(`${menu}<a href="${add}">Add member</a>`, 'Add a member', { data: { Email: 'm@third.test' } }, 'done rule data rule', ['email=m@third.test']);
});
