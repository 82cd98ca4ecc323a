// The settings pages for prompts, skills, the log, security, privacy, and export, import and reset.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { chatModels } from '../support/chat.mjs';
import { hubOf } from '../support/hub.mjs';
import { launch, person, put, serve, until } from '../support/index.mjs';
import { readStored, writeStored } from '../support/stored.mjs';
import { EXITING } from '../support/wasm.mjs';

const SKILL = '\ufeff---\r\nname: Tidy notes\r\ndescription: Sorts my notes\r\n---\r\nSort them <b>by date</b>.\r\n';
const BINARY = Buffer.from([0, 255, 10, 13]);

let tw, site, models, provider, browser, you, page, exported;
const ask = (...request) => hubOf(page).ask(...request);
const records = () => page.evaluate('chrome.storage.local.get()');
/** A file cannot be read at the moment when the worker replaces it. */
const contents = async () => (await readStored(page)).files;
const files = async () => Object.keys(await contents()).sort();
const asAda = (tool, args) => tw.call(tool, args, '--agent', 'ada');

async function show(section) {
  await page.evaluate(`location.hash = '${section}'`);
  await until(() => page.evaluate(`Boolean(document.getElementById('${section}'))`));
}

async function choose(name, content) {
  put(tw.cwd, { [name]: content });
  const { result } = await until(async () => {
    const found = await page.send('Runtime.evaluate', { expression: 'document.querySelector("input[type=file]")' });
    return found.result.objectId && found;
  });
  await page.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [join(tw.cwd, name)] });
}

/** Presses a button that restarts the extension, and takes up the page that then opens. */
async function restartBy(button, outcome) {
  const old = page.targetId;
  await page.press(button);
  page = await you.page('settings', target => target.targetId !== old);
  await page.shows(outcome);
}

before(async () => {
  site = await serve({ '/private-page': '<title>Private title</title>', '/SKILL.md': (_, response) => void response.end('---\nname: From afar\ndescription: Fetched\n---\nWave.') });
  models = await chatModels();
  provider = models.settings('openai');
  tw = await launch();
  browser = await tw.devtools();
  you = person(browser);
  page = await you.open('settings.html#prompts');
});
after(() => Promise.all([tw.close(), site.close(), models.close()]));

test('a prompt is previewed exactly, with its SHA-256, and the policy stays last', async () => {
  await page.fill('Your text', 'Answer in French.');
  await page.choose('Where it goes', 'replace');
  const layers = () => page.evaluate('[...document.querySelectorAll(".layer")].map(layer => [...layer.children].map(part => part.textContent))');
  const shown = await until(async () => (all => all[0][1] === 'Answer in French.' && !all.some(([name]) => /built in/.test(name)) && all)(await layers()));
  assert.match(shown.at(-1)[0], /policy/);
  const sha256 = createHash('sha256').update(shown.map(([, text]) => text).join('\n\n')).digest('hex');
  await page.shows(new RegExp(`not saved[^]*${sha256}`));
  await page.press('Save');
  await page.shows(/^saved/m);
  assert.equal((await ask('GetPrompt', { scope: 'hub' })).preview.sha256, sha256);
  await page.accessible('prompts');
});

test('a changed base shows its diff, until the text is kept', async () => {
  const [path, text] = Object.entries(await contents()).find(([path]) => path.startsWith('hub/prompts/'));
  const stored = JSON.parse(text);
  stored.data.base = `An older line.\n${stored.data.base}`;
  await writeStored(page, { files: { [path]: JSON.stringify(stored) } });
  await page.choose('Prompt for', 'sites');
  await page.shows(/built in, version/);
  await page.choose('Prompt for', 'hub');
  await page.shows(/has changed since you wrote yours[^]*An older line/);
  await page.accessible('prompts-changed');
  await page.press('Keep mine');
  await until(async () => !/has changed/.test(await page.text()));
  assert.equal((await ask('GetPrompt', { scope: 'hub' })).edit.text, 'Answer in French.');
});

test('skills are written, and imported from a file or an address once they have been seen', async () => {
  await show('skills');
  await page.shows(/No skills yet/);
  await choose('SKILL.md', SKILL);
  await page.shows(/Sort them <b>by date<\/b>/);
  assert.deepEqual(await ask('GetSkills'), []);
  await page.press('Keep Tidy notes');
  await page.shows(/\/skill:tidy-notes Sorts my notes/);
  await page.enter('Import from', site.url('/SKILL.md'));
  await page.shows(/Wave\./);
  await page.accessible('skills');
  await page.press('Keep From afar');
  await page.press('Edit From afar');
  await page.fill('Instructions', 'Bow.');
  await page.accessible('skill-editor');
  await page.press('Save', 'dialog');
  await until(async () => (await ask('GetSkill', { id: 'from-afar' })).instructions === 'Bow.');
});

test('the log has a fault with its place, times each call, and holds nothing of a page', async () => {
  await tw.call('debug_panic');
  await until(async () => !(await tw.call('list_tabs')).error);
  await tw.ok('open', site.url('/private-page'));
  await tw.call('click', { ref: 'Private button' });
  await tw.call('private_tool');
  await show('logs');
  await page.shows(/error\s+panic\s+worker\/src\/lib.rs:\d+/);
  await page.press('Everything');
  await page.shows(/call failed tool=click error=NoTarget took_ms=\d+/);
  await page.accessible('logs');
  await page.evaluate('navigator.clipboard.writeText = async text => { globalThis.copied = text; }');
  await page.press('Copy');
  const copied = await until(() => page.evaluate('globalThis.copied'));
  assert.match(copied, /^tabwire \d[^]*Z debug call tool=navigate took_ms=\d+/);
  assert.doesNotMatch(copied, /private|127\.0\.0/i);
  const worker = await browser.worker();
  assert.equal(await worker.evaluate('performance.getEntriesByName("navigate", "measure").length'), 1);
  await worker.detach();
});

test('the security page says what is open and what was refused', async () => {
  await page.evaluate(`chrome.runtime.connect({ name: 'panel' }).postMessage('{"set_site_rule": {"site": "bank.example", "verdict": "deny"}}')`);
  await until(async () => (await records()).settings.data.site_rules.length);
  assert.equal((await tw.call('navigate', { url: 'https://bank.example/' })).code, 'denied');
  await show('folders');
  await page.shows(/No folders/);
  await page.evaluate('globalThis.showDirectoryPicker = () => navigator.storage.getDirectory()');
  await page.press('Add folder');
  await page.shows(/Agents can read/);
  await show('security');
  await page.shows(/1 site named[^]*Local folders\s+drive \(read only\)[^]*navigate bank.example\s+site rule: deny/);
  await page.accessible('security');
});

test('the privacy page lists the hosts, and everything that is stored', async () => {
  await tw.call('set_provider', provider);
  models.script.push({ text: 'Bonjour.' });
  await hubOf(page).run('Say hello');
  // A run's end is shown before all of it is stored.
  for (const [folder, text] of [['hub/threads/', /Bonjour/], ['hub/index/', /"state":"done"/], ['usage/', /input/]]) {
    await until(async () => Object.entries(await contents()).some(([path, held]) => path.startsWith(folder) && text.test(held)));
  }
  await show('privacy');
  await page.shows(/api\.openai\.com[^]*Your skills[^]*?\d+ (bytes|KB)/);
  const listed = await page.evaluate('[...document.querySelectorAll("#stored .small code")].map(code => code.textContent)');
  const stored = [...Object.keys(await records()), ...await files(), ...await page.evaluate(`Promise.all([
    chrome.storage.session.get().then(Object.keys), indexedDB.databases().then(all => all.map(it => it.name)), Object.keys(localStorage),
  ]).then(names => names.flat())`)];
  assert.ok(['providers', 'folders', 'agents'].every(name => stored.includes(name)), String(stored));
  assert.deepEqual(stored.filter(name => !listed.some(start => name.startsWith(start))), []);
  await page.accessible('privacy');
});

test('an export holds the data, and no key or consent', async () => {
  put(tw.cwd, { 'mine.bin': BINARY });
  await asAda('toolbox_files', { load: ['mine.bin'] });
  await show('wasm');
  await choose('seven.wasm', EXITING);
  await page.press('Add', 'dialog');
  await page.press('Allow an agent seven');
  await page.enter("Agent's name", 'ada');
  await page.shows(/May run it/);
  await show('data');
  await page.press('Export');
  const [{ filename }] = await until(async () => (found => found.length && found)(await page.evaluate('chrome.downloads.search({ state: "complete" })')));
  exported = readFileSync(filename, 'utf8');
  assert.ok(exported.includes(provider.base_url) && JSON.stringify(await records()).includes(provider.api_key));
  assert.match(exported, /Answer in French/);
  assert.doesNotMatch(exported, new RegExp(`${provider.api_key}|"consent"|profile_id`));
});

test('a damaged or newer export is refused', async () => {
  const before = await files();
  for (const [content, why] of [
    [exported.replace('French', 'German'), /cut short or edited.*Nothing was changed/],
    [exported.replace('"tabwire_export":1', '"tabwire_export":2'), /newer tabwire/],
    ['name,age\n', /not an export/],
  ]) {
    await choose('bad.jsonl', content);
    await page.shows(why);
  }
  assert.deepEqual(await files(), before);
});

test('a reset deletes everything', async () => {
  const { profile_id } = (await records()).settings.data;
  await page.press('Reset tabwire');
  await restartBy('Yes, reset', /has been reset/);
  assert.deepEqual([await files(), (await ask('SearchFiles', { query: '' })).folders, await ask('GetSkills')], [[], 0, []]);
  assert.doesNotMatch(JSON.stringify(await records()), new RegExp(`${provider.api_key}|bank.example|${profile_id}`));
});

test('an import brings only what is ticked, and nothing that can act is ticked at first', async () => {
  await ask('SaveSkill', { skill: { id: '', name: 'Newer', description: 'x', instructions: 'y' } });
  const { profile_id } = await until(async () => (await records()).settings.data);
  await choose('windows.jsonl', `\ufeff${exported.replaceAll('\n', '\r\n')}`);
  await page.shows(/Your skills[^]*Replaces the/);
  assert.match(await page.evaluate('[...document.querySelectorAll("#data :checked")].map(tick => tick.ariaLabel).join("|")'), /^The tokens[^|]*\|Your threads[^|]*\|Agents' toolbox[^|]*$/);
  for (const label of ['Site rules', 'Your skills', 'Your model providers', 'Your own wasm files']) await page.click(`input[aria-label^="${label}"]`);
  await page.accessible('data');
  await restartBy('Import and restart', /Your data is imported/);
  assert.deepEqual((await ask('GetSkills')).map(skill => skill.id), ['from-afar', 'tidy-notes']);
  assert.equal((await ask('GetPrompt', { scope: 'hub' })).edit, null);
  assert.deepEqual((await ask('ListProviders')).providers.map(it => [it.model, it.has_key]), [[provider.model, false]]);
  const [thread] = await until(async () => (({ threads }) => threads.length && threads)(await ask('ListThreads', { offset: 0, limit: 9 })));
  assert.ok((await hubOf(page).read(thread.id)).entries.some(entry => entry.text === 'Bonjour.'));
  await until(async () => !(await tw.call('list_tabs')).error);
  assert.equal((await asAda('toolbox_files', { input: 'mine.bin' })).stdout_base64, BINARY.toString('base64'));
  assert.equal((await asAda('run_wasm', { name: 'seven' })).exit_code, 7);
  const { data } = (await records()).settings;
  assert.deepEqual([data.profile_id, data.site_rules], [profile_id, [{ site: 'bank.example', verdict: 'deny' }]]);
  assert.deepEqual((await files()).filter(path => path.startsWith('incoming')), []);
});
