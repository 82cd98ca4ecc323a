// Managed scripts: approval, running, the manager page, consent and a restart.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { fillDisk } from '../support/disk.mjs';
import { launch, person, serve, until } from '../support/index.mjs';

let tw, site, browser, you;
const appends = word => `document.title += ' ${word}'`;
const title = async () => {
  await tw.ok('open', site.url('/page'));
  return (await tw.json('eval', 'document.title')).result;
};
const inWorker = async js => {
  const worker = await browser.worker();
  return worker.evaluate(js).finally(worker.detach);
};
const registered = ids => until(async () => String(await inWorker('chrome.userScripts.getScripts().then(all => all.map(it => it.id).sort())')) === String(ids));
async function answered(button, ...args) {
  const done = tw.cli(...args);
  const asked = await you.answer(/managed_script/, button);
  return { asked, ...(await done) };
}

before(async () => {
  site = await serve({ '/page': '<title>Page</title><p>Text' });
  tw = await launch({ args: ['--ask'] });
  you = person((browser = await tw.devtools()));
});
after(() => Promise.all([tw.close(), site.close()]));

test('a script that names no site, or is too long, is refused before anyone is asked', async () => {
  const refusal = async change => (await tw.call('managed_script_upsert', { id: 'a', matches: [site.url('/*')], js: '1', ...change })).error;
  assert.match(await refusal({ matches: ['<all_urls>'] }), /must begin with http/);
  assert.match(await refusal({ matches: ['https://*/*'] }), /must name one site/);
  assert.match(await refusal({ id: 'A b' }), /An id is/);
  const agent = await tw.mcp();
  const long = { id: 'a', matches: [site.url('/*')], js: 'x'.repeat((256 << 10) + 1) };
  assert.match(await agent.fails('execute_tool', { tool: 'managed_script_upsert', arguments: long }), /256 KiB/);
  assert.equal(await you.hasPrompt(), false);
});

test("an agent's new or changed script runs only once the person has seen it", async () => {
  const script = JSON.stringify({ id: 'tag', name: 'Tag the title', matches: [site.url('/*')], js: appends('one'), runAt: 'document_end' });
  const { asked, status } = await answered('Allow', 'managed-script-upsert', script);
  assert.ok(status === 0 && asked.includes(appends('one')) && !asked.includes('Always'), asked);
  assert.equal(await title(), 'Page one');
  await tw.ok('managed-script-upsert', script);

  assert.match((await answered('Deny', 'managed-script-upsert', '--id', 'tag', '--js', appends('two'))).stderr, /said no/);
  assert.equal((await tw.json('managed-script-get', 'tag')).js, appends('one'));
  await tw.ok('managed-script-enable', 'tag', '--enabled=false');
  assert.equal(await title(), 'Page');
  await answered('Allow', 'managed-script-enable', 'tag');
  assert.equal(await title(), 'Page one');
});

test('a change that the disk refuses is an error, and is undone', async () => {
  const worker = await browser.worker();
  await fillDisk(worker, 'scripts');
  assert.match((await tw.call('managed_script_enable', { id: 'tag', enabled: false })).error, /No space left/);
  await fillDisk(worker, null);
  await worker.detach();
  await registered(['tabwire-managed:tag']);
  assert.equal((await tw.json('managed-script-get', 'tag')).enabled, true);
});

test('the manager page searches, switches, edits and adds', async () => {
  const settings = await you.settings();
  const type = async (label, text) => {
    await settings.click(`[aria-label^="${label}"]`);
    await settings.evaluate('document.activeElement.select()');
    await settings.send('Input.insertText', { text });
  };
  await settings.press('Run tag');
  await registered([]);
  await settings.press('New script');
  await type('Id', 'mine');
  await type('Pages', 'https://*/*');
  await type('Source', appends('mine'));
  await settings.press('end');
  await settings.press('Save');
  await settings.shows(/must name one site/);
  await settings.press('Dismiss');
  await type('Pages', `${site.url('/*')}\n`);
  await settings.press('Save');
  await settings.press('Edit mine');
  assert.equal(await until(() => settings.evaluate('document.querySelector("[aria-label=Source]").value')), appends('mine'));
  await type('Source', appends('edited'));
  await settings.press('Save');
  await type('Search scripts', 'TITLE');
  await until(async () => String(await settings.evaluate('[...document.querySelectorAll("#scripts h3")].map(it => it.textContent)')) === 'Tag the title');
  assert.equal(await title(), 'Page edited');
});

test("without consent they are unregistered but kept, and others' registrations stay", async () => {
  await inWorker('chrome.userScripts.register([{ id: "mine", matches: ["https://a.test/*"], js: [{ code: "1" }] }])');
  const settings = await you.settings();
  await settings.press('Pause');
  await settings.press('Withdraw access');
  await registered(['mine']);
  await settings.shows(/No script runs while[^]*Tag the title/);
  await settings.press('Allow agents');
  await registered(['mine', 'tabwire-managed:mine']);
});

test('they are restored at start, and can be removed', async () => {
  await inWorker('chrome.userScripts.unregister()');
  const hostPid = async () => (await tw.json('status')).browsers[0]?.host_pid;
  const old = await hostPid();
  await browser.stopWorker();
  await until(async () => ![old, undefined].includes(await hostPid()));
  await registered(['tabwire-managed:mine']);
  assert.equal(await title(), 'Page edited');
  await answered('Allow', 'managed-script-remove', 'mine');
  assert.equal(await title(), 'Page');
  assert.match(await tw.ok('managed-script-list'), /^script tag "Tag the title" off: http:\S+$/);
});
