// Fills the disk under a browser at work. `scripts/soak --full-disk` runs it, with a small disk of its own in SMALL_DISK.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { hubOf } from '../support/hub.mjs';
import { isRunning, launch, person, serve, until } from '../support/index.mjs';

const [PROFILE, FILLER] = ['profile', 'filler'].map(name => join(process.env.SMALL_DISK, name));
/** Larger than the room left in any page of a file that exists. */
const BULK = 'x'.repeat(9000);
const acknowledged = [];
let tw, site, you, hub;

async function ask(tool, args) {
  const result = await you.allowing(/./, tw.call(tool, args));
  if (result.error) throw new Error(result.error);
  return JSON.stringify(result);
}
const page = async (request, args) => JSON.stringify(await hub.ask(request, args));

/** Each kind of stored data: how to store one thing under a name, and how to read it back. */
const KINDS = {
  memory: [name => ask('memory_set', { key: name, value: name + BULK }), name => ask('memory_get', { key: name })],
  artifact: [name => ask('create_asset', { name, content: name + BULK }), name => ask('get_asset', { id: name })],
  agent: [name => hub.newAgent(name, { role: BULK.slice(0, 3000) }), () => ask('list_agents')],
  thread: [name => hub.send(name + BULK), () => page('ListThreads', { offset: 0, limit: 50 })],
  script: [name => ask('managed_script_upsert', { id: name, matches: ['https://shop.example/*'], js: `//${BULK}` }), () => ask('managed_script_list')],
  schedule: [name => ask('schedule_task', { name, every: '1d', steps: [{ tool: 'list_tabs' }] }), () => ask('schedules_list')],
  flow: [name => {
    const flow = { id: 1, site: `${name}.example`, runs: 1, verbs: ['save'], topic: [], anchors: [BULK], keys: [], steps: [] };
    writeFileSync(join(tw.cwd, 'flows.json'), JSON.stringify({ version: 1, flows: [flow] }));
    return ask('import_flows', { path: 'flows.json' });
  }, () => ask('list_flows')],
};

/** Gives each refusal's words, by kind. */
async function storeAll(name) {
  const refusals = {};
  for (const [kind, [store]] of Object.entries(KINDS)) {
    await store(name).then(() => acknowledged.push([kind, name]), error => (refusals[kind] = error.message));
  }
  return refusals;
}

async function lost() {
  const missing = [];
  for (const [kind, name] of acknowledged) {
    const found = await KINDS[kind][1](name).catch(error => `cannot be read: ${error.message.replaceAll(name, '')}`);
    if (!found.includes(name)) missing.push(`${kind} ${name}: ${found.slice(0, 200)}`);
  }
  return missing;
}

async function openHub() {
  you = person(await tw.devtools(PROFILE));
  hub = hubOf(await you.open('settings.html'));
}

before(async () => {
  site = await serve({ '/': '<button onclick="this.textContent++">1</button>' });
  tw = await launch({ args: ['--profile-dir', PROFILE], env: { TABWIRE_HOME: join(process.env.SMALL_DISK, 'state') } });
  await openHub();
  await ask('set_provider', { kind: 'demo', model: 'demo' });
});
after(() => Promise.all([tw.close(), site.close()]));

test('with room, everything is stored', async () => {
  assert.deepEqual(await storeAll('early'), {});
  await tw.ok('open', site.url('/'));
});

test('on a nearly full disk, files are refused and can still be read', async () => {
  const { bavail, bsize } = statfsSync(process.env.SMALL_DISK);
  writeFileSync(FILLER, Buffer.alloc(bavail * bsize - (30 << 20)));
  const refusals = await storeAll('crowded');
  assert.deepEqual(Object.keys(refusals), ['memory', 'artifact', 'agent', 'thread', 'schedule']);
  assert.deepEqual(await lost(), []);
});

test('on a full disk each write is refused, with the next move', async t => {
  assert.throws(() => appendFileSync(FILLER, Buffer.alloc(64 << 20)), /ENOSPC/);
  const refusals = await storeAll('during');
  for (const [kind, words] of Object.entries(refusals)) t.diagnostic(`${kind}: ${words}`);
  assert.deepEqual(Object.keys(KINDS).filter(kind => !/disk space/.test(refusals[kind])), []);
  assert.match(await tw.ok('click', '1'), /button "2"/);
});

test('once there is room again, nothing is lost, and writes work without a restart', async () => {
  rmSync(FILLER);
  assert.deepEqual(await lost(), []);
  assert.deepEqual(await storeAll('later'), {});
});

test('all that was acknowledged is there after the browser is killed', async () => {
  const { browsers: [{ host_pid: host }] } = await tw.json('status');
  const chromium = Number(execFileSync('ps', ['-o', 'ppid=', '-p', String(host)]));
  process.kill(chromium, 'SIGKILL');
  await until(() => !isRunning(chromium));
  assert.match(await tw.ok('launch', '--profile-dir', PROFILE), /is ready/);
  await openHub();
  assert.deepEqual(await lost(), []);
});
