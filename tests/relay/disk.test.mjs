// The relay's files, when a write stops half way. A limit on file size stands in for the full disk, and for the kill.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { BINARY, put, scratch, tree } from '../support/index.mjs';
import { standIn } from './stand-in.mjs';

const ROOM = 64 << 10;
const QUIET = ['--no-open', '--no-wait'];
const base64 = length => Buffer.alloc(length).toString('base64');

/** Gives a home, and a tabwire whose writes past `ROOM` fail, or kill it. */
function cramped(t, fate) {
  const tw = scratch({ env: { PATH: '/nonexistent' } }), program = join(tw.dir, 'cramped');
  t.after(tw.close);
  const survive = fate === 'fails' ? `trap '' XFSZ` : '';
  writeFileSync(program, `#!/bin/sh\n${survive}\nulimit -c 0\nulimit -f ${ROOM / 512}\nexec '${BINARY}' "$@"\n`, { mode: 0o755 });
  return { tw, program };
}

/** Starts a host and a call, and gives a way to send errands for that call. */
async function errands(tw, program) {
  const browser = await standIn(tw, { program, held: ['upload'] }), { done } = tw.start('upload', 'e1', 'x');
  const { id: call } = await browser.next('call');
  const send = errand => browser.send({ errand: { id: 1, call, errand } });
  return { done, send, run: async errand => (send(errand), (await browser.next('errand_done')).result) };
}

test('a save that fails is reported, and leaves no part of a file or of an audit batch', async t => {
  const { tw, program } = cramped(t, 'fails'), { run } = await errands(tw, program);
  assert.match((await run({ write_file: { path: 'a.pdf', name: '', data_base64: base64(2 * ROOM) } })).Err, /"a.pdf": File too large/);
  const part = offset => run({ write_part: { path: 'b.zip', offset, data_base64: base64(ROOM - 1), is_last: offset > 0 } });
  assert.ok((await part(0)).Ok);
  assert.match((await part(ROOM - 1)).Err, /"b.zip": File too large/);
  assert.deepEqual(readdirSync(tw.cwd), []);

  const entry = tool => ({ v: 1, at_ms: 0, took_ms: 0, profile: 'Work', agent: 'ada', tool });
  await run({ audit: [entry('first')] });
  assert.match((await run({ audit: Array(1000).fill(entry('cut')) })).Err, /audit.jsonl: File too large/);
  await run({ audit: [entry('last')] });
  const { entries, unread } = await tw.json('audit');
  assert.deepEqual([entries.map(it => it.tool), unread], [['first', 'last'], 0]);
});

test('a host that is killed while it saves leaves no file of that name', async t => {
  const { tw, program } = cramped(t, 'kills'), { send, done } = await errands(tw, program);
  send({ write_file: { path: 'a.pdf', name: '', data_base64: base64(2 * ROOM) } });
  assert.match((await done).stderr, /outcome is unknown/);
  assert.deepEqual(readdirSync(tw.cwd).filter(name => !name.startsWith('.')), []);
});

for (const fate of ['fails', 'kills']) {
  test(`another program's settings survive a write that ${fate}`, async t => {
    const { tw, program } = cramped(t, fate), settings = `{"theirs": "${'x'.repeat(ROOM - 30)}"}`;
    put(tw.dir, { '.config/chromium/Local State': '{}', '.cursor/mcp.json': settings });
    await tw.ok('setup', ...QUIET, '--no-cursor');
    const other = scratch({ binary: program, env: tw.env });
    t.after(other.close);
    const { status, stdout } = await other.cli('setup', ...QUIET);
    if (fate === 'kills') assert.equal(status, 'SIGXFSZ');
    else assert.match(stdout, /Still to mend:\nCursor: skipped\. \S+mcp.json: File too large/);
    const read = () => readFileSync(join(tw.dir, '.cursor/mcp.json'), 'utf8');
    assert.ok(read() === settings);

    await tw.ok('setup', ...QUIET);
    assert.deepEqual(Object.keys(JSON.parse(read())), ['theirs', 'mcpServers']);
    await tw.ok('uninstall');
    assert.ok(read() === settings);
  });
}

test('a damaged record is named, and left as it is', async t => {
  const { tw } = cramped(t);
  put(tw.dir, { 'state/install.json': '{"format": 1, "owned": [' });
  const before = tree(tw.dir);
  for (const command of ['setup', 'uninstall']) assert.match((await tw.cli(command)).stderr, /install.json is damaged .* Move it away/);
  assert.deepEqual(tree(tw.dir), before);
});
