// Local folders: real ones, granted in the real settings page.
import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { person, pickFolder, put, scratch, until } from '../support/index.mjs';

const LIST = 'Milk\nCafé crème\n';
const crlf = LIST.replaceAll('\n', '\r\n');
const SAVED = {
  'plain.txt': LIST,
  'bom.txt': `\ufeff${LIST}`,
  'crlf.txt': crlf,
  'utf16.txt': Buffer.from(`\ufeff${crlf}`, 'utf16le'),
  'utf16be.txt': Buffer.from(`\ufeff${crlf}`, 'utf16le').swap16(),
};

let tw, browser, you, settings, notes;
const ask = (...request) => settings.evaluate(`chrome.runtime.sendMessage(${JSON.stringify(JSON.stringify(request))}).then(JSON.parse)`);
const answered = async (calling, ...answer) => (await Promise.all([calling, you.answer(...answer)]))[0];

before(async () => {
  tw = scratch();
  const profile = join(tw.dir, 'profile');
  notes = join(tw.cwd, 'notes');
  put(tw.cwd, {
    ...Object.fromEntries(Object.entries(SAVED).map(([name, bytes]) => [`notes/lists/${name}`, bytes])),
    'notes/big.log': `${'é line\n'.repeat(200_000)}the end\n`,
    'notes/photo.png': Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0]),
    'notes/node_modules/milk.txt': 'milk',
    'private/diary.txt': 'milk, in secret',
  });
  symlinkSync(join(tw.cwd, 'private'), join(notes, 'linked'));
  symlinkSync(join(tw.cwd, 'private/diary.txt'), join(notes, 'linked.txt'));
  // This stands for the person's yes to Chrome's own "Save changes?", which a headless browser cannot show.
  const preferences = { profile: { default_content_setting_values: { file_system_write_guard: 1 } } };
  put(profile, { 'tabwire-profile.json': '{}', 'Default/Preferences': JSON.stringify(preferences) });
  tw.onClose(() => tw.cli('quit'));
  await tw.ok('launch', '--profile-dir', profile);
  browser = await tw.devtools(profile);
  you = person(browser);
  settings = await you.open('settings.html#folders');
});
after(() => tw.close());

test('nothing is reachable until a folder is granted, and then it is read only', async () => {
  await settings.shows(/No folders/);
  assert.match((await tw.call('read_file', { path: 'notes/big.log' })).error, /No local folder is granted/);
  await pickFolder(settings, notes);
  await settings.press('Add folder');
  await settings.shows(/notes[^]*Agents can read/);
  await settings.accessible('folders');
  assert.equal(await tw.ok('list-folders'), 'folder "notes" read only');
  assert.match(await tw.ok('list-files', 'notes'), /^file "big.log" 1600008 bytes\n[^]*folder "lists"/);
  assert.match((await tw.call('write_file', { path: 'notes/new.txt', content: 'x' })).error, /may only be read/);
});

test('a file reads the same however it was saved, and text stops at 1 MiB', async () => {
  for (const name of Object.keys(SAVED)) assert.equal((await tw.call('read_file', { path: `notes/lists/${name}` })).text, LIST, name);
  const big = await tw.call('read_file', { path: 'notes/big.log' });
  assert.deepEqual([Buffer.byteLength(big.text), big.truncated], [1 << 20, true]);
  assert.match(await tw.ok('read-file', 'notes/big.log', '--line', 3), /\né line\n\d+ more bytes: offset=12016\nonly the first 1 MiB/);
  assert.deepEqual(await tw.call('read_file', { path: 'notes/photo.png' }), { path: 'notes/photo.png', bytes: 6, text: null });
});

test('files are found by name and by text, and what was left out is said', async () => {
  assert.deepEqual((await tw.json('find-files', 'UTF*.txt')).files, ['notes/lists/utf16.txt', 'notes/lists/utf16be.txt']);
  const { matches, gaps } = await tw.json('grep-files', '^CAFÉ \\w+.me$');
  assert.deepEqual(matches, Object.keys(SAVED).sort().map(name => ({ path: `notes/lists/${name}`, line: 2, text: 'Café crème' })));
  assert.match(String(gaps), /first 1 MiB was searched of 1 file,skipped as not text: 1 file/);
  const first = await tw.json('grep-files', 'line', '--path', 'notes/big.log');
  assert.equal((await tw.json('grep-files', 'line', '--offset', first.next_offset)).matches[0].line, first.matches.length + 1);
  assert.deepEqual(await ask('SearchFiles', { query: 'txt bom' }), { Ok: { files: ['notes/lists/bom.txt'], folders: 1, lapsed: [] } });
  assert.deepEqual(await ask('AttachFile', { path: 'notes/lists/utf16.txt' }), { Ok: { text: { name: 'notes/lists/utf16.txt', text: LIST } } });
  assert.match((await ask('AttachFile', { path: 'notes/photo.png' })).Ok.reference.note, /6 bytes/);
});

test('no path and no link leads out of the folder', async () => {
  const paths = ['notes/../private/diary.txt', join(tw.cwd, 'private/diary.txt'), 'notes/linked/diary.txt', 'notes/linked.txt'];
  for (const path of paths) assert.ok((await tw.call('read_file', { path })).error, path);
  assert.deepEqual((await tw.json('grep-files', 'secret')).matches, []);
});

test('a write shows its diff first, and the file keeps its encoding and line endings', async () => {
  await settings.press('Allow changes notes');
  await settings.shows(/read and write/);
  const path = 'notes/lists/utf16.txt', onDisk = () => readFileSync(join(tw.cwd, path), 'utf16le');
  // Checking the prompt may outlast the call's wait. An agent then makes the same call again.
  const write = async () => {
    const reply = await tw.call('write_file', { path, old_text: 'Milk\n', content: 'Oat <b>milk</b>\nTea\n' });
    return reply.code === 'pending' ? write() : reply;
  };
  const writing = write();
  const prompt = await you.prompt();
  await prompt.shows(/write_file[^]*Tea/);
  const lines = await prompt.evaluate('[...document.querySelectorAll(".diff :is(ins, del)")].map(line => line.localName + " " + line.textContent.trim())');
  assert.deepEqual([lines, onDisk()], [['del Milk', 'ins Oat <b>milk</b>', 'ins Tea'], `\ufeff${crlf}`]);
  await prompt.accessible('write-prompt');
  assert.doesNotMatch(await you.answer(/Tea/, 'Allow'), /Always/);
  assert.deepEqual([(await writing).changed, onDisk()], [true, '\ufeffOat <b>milk</b>\r\nTea\r\nCafé crème\r\n']);
  await answered(tw.call('write_file', { path: 'notes/new/plan.md', content: '# Plan\n' }), /no such file/, 'Allow');
  assert.equal(readFileSync(join(notes, 'new/plan.md'), 'utf8'), '# Plan\n');
});

test('an artifact is exported to the folder once the user has seen it', async () => {
  const { id } = await tw.call('create_asset', { name: 'Weekly report', content: '<h1>Sales</h1>' });
  await answered(tw.call('export_asset_to_folder', { id, folder: 'notes' }), /<h1>Sales/, 'Allow');
  assert.equal(readFileSync(join(notes, 'Weekly-report.html'), 'utf8'), '<h1>Sales</h1>');
});

test('a write cannot go through a link either', async () => {
  for (const path of ['notes/linked.txt', 'notes/linked/diary.txt']) {
    assert.ok((await answered(tw.call('write_file', { path, content: 'gone' }), /write_file/, 'Allow')).error, path);
  }
  assert.equal(readFileSync(join(tw.cwd, 'private/diary.txt'), 'utf8'), 'milk, in secret');
});

test('a file that changes while the user is asked is left alone', async () => {
  const writing = tw.call('write_file', { path: 'notes/lists/plain.txt', content: 'Theirs\n' });
  await (await you.prompt()).shows(/Theirs/);
  writeFileSync(join(notes, 'lists/plain.txt'), 'Mine\n');
  assert.match((await answered(writing, /Theirs/, 'Allow')).error, /changed while the user was asked/);
  assert.equal(readFileSync(join(notes, 'lists/plain.txt'), 'utf8'), 'Mine\n');
});

test('deleting asks, and takes one file only', async () => {
  assert.match((await tw.call('delete_file', { path: 'notes/lists' })).error, /names a folder/);
  assert.equal((await answered(tw.call('delete_file', { path: 'notes/big.log' }), /trash/, 'Deny')).code, 'denied');
  await answered(tw.call('delete_file', { path: 'notes/photo.png' }), /photo.png/, 'Allow');
  assert.deepEqual(['big.log', 'photo.png'].map(name => existsSync(join(notes, name))), [true, false]);
});

test('access lasts while any tab of tabwire is open', async () => {
  const other = await you.open('settings.html#security');
  await other.shows(/notes \(read and write\)/);
  await settings.close();
  await until(async () => !(await browser.targets()).some(target => target.targetId === settings.targetId));
  settings = other;
  const worker = await browser.worker();
  for (const holder of [other, worker]) await holder.send('HeapProfiler.collectGarbage');
  await tw.ok('list-files', 'notes');
});

test('lapsed access says and shows how to grant it again, and a removed folder is gone', async () => {
  await settings.close();
  await until(async () => /lapsed[^]*Allow again/.test((await tw.call('list_files', { path: 'notes' })).error));
  settings = await you.open('settings.html#folders');
  await settings.shows(/lapsed[^]*Allow again/);
  await settings.accessible('folders-lapsed');
  await pickFolder(settings, notes);
  await settings.press('Allow again notes');
  await settings.shows(/read and write/);
  await tw.ok('list-files', 'notes');
  await settings.press('Remove notes');
  await settings.shows(/No folders/);
  assert.equal((await tw.call('list_files', { path: 'notes' })).code, 'denied');
});
