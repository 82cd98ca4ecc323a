// Each kind of decider, against a stand-in that is strict about its format.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after, before, test } from 'node:test';
import { hubOf } from '../support/hub.mjs';
import { ROOT, isRunning, launch, serve, until } from '../support/index.mjs';
import { KEY, models } from '../support/models.mjs';
import { person } from '../support/person.mjs';

const PAGES = {
  '/': '<title>Start</title><a href="/b">Beta</a> <a href="/c">Gamma</a> <a href="/d">Delta</a> <button>Nothing</button>',
  '/b': '<h1>Arrived</h1>',
  '/c': `<form action="/b"><label>Handle <input name="who"></label>
    <label>Tier <select name="tier"><option>Free<option>Platinum</select></label>
    <label>Phrase <input name="phrase" type="password"></label><button>Onward</button></form>`,
  '/wipe': `<form action="/b"><label>Reason <input name="why" value="none"></label><button>Delete account</button></form>`,
  '/count': `<p id="n">0</p><button onclick="n.textContent = +n.textContent + 1 < 8 ? +n.textContent + 1 : 'Arrived'">More</button>`,
};
const BETA = { operation: 'CLICK', target: 'Beta' };
let tw, site, api, standIn;

before(async () => {
  standIn = mkdtempSync(join(tmpdir(), 'tw-claude-'));
  const program = `#!/bin/sh\nexec '${process.execPath}' '${join(ROOT, 'tests/support/claude.mjs')}' "$@"\n`;
  writeFileSync(join(standIn, 'claude'), program, { mode: 0o755 });
  const env = { PATH: standIn + delimiter + process.env.PATH, STAND_IN: standIn, CLAUDECODE: '1', CLAUDE_CODE_TASK_ID: '1' };
  [site, api, tw] = await Promise.all([serve(PAGES), models(), launch({ env })]);
});
after(async () => {
  await Promise.all([tw.close(), site.close(), api.close()]);
  rmSync(standIn, { recursive: true });
});

/** Runs a goal that no rule can serve, with the decider's answers set out beforehand. */
async function run(script, { path = '/', ...args } = {}) {
  api.script = script;
  writeFileSync(join(standIn, 'script.json'), JSON.stringify(script));
  await tw.call('forget_flows', { site: '*' });
  return tw.call('do', { goal: 'Wander about', url: site.url(path), until: ['Arrived'], ...args });
}
const outline = result => [result.reason ?? result.status ?? result.error, ...(result.steps ?? []).map(step => step.source)].join(' ');
const useJev = (key = KEY) => tw.ok('decider', 'jev', '--base-url', api.url(), '--api-key', key);
const useProvider = (kind, model = 'small') => async () => {
  await tw.ok('set-provider', kind, model, '--base-url', api.url(), '--api-key', KEY);
  await tw.ok('decider', 'provider');
};

test('no decider is on until the user chooses one', async () => {
  assert.match(await tw.ok('decider'), /^decider: none/);
  assert.match((await tw.call('set_decider', { kind: 'provider' })).error, /set_provider first/);
  assert.equal(outline(await run([BETA])), 'no_step');
  assert.equal(api.requests.length, 0);
});

for (const [name, use] of Object.entries({
  jev: useJev,
  clef: () => tw.ok('decider', 'clef', '--base-url', api.url('/client/v4/accounts/a1'), '--api-key', KEY),
  openai: useProvider('openai'),
  anthropic: useProvider('anthropic'),
  gemini: useProvider('gemini'),
  deepseek: useProvider('deepseek', 'deepseek-chat'),
  ollama: useProvider('ollama'),
})) {
  test(`${name} decides, waits out a rate limit, and reports an error`, async () => {
    await use();
    const limited = { status: 429, headers: { 'retry-after-ms': '1' } };
    const decided = await run([limited, { ...limited, status: 529 }, BETA]);
    assert.equal(outline(decided), 'done model', decided.why);
    const [spent] = (await tw.call('get_usage')).runs;
    assert.deepEqual([spent.calls, spent.input_tokens, spent.output_tokens], [1, 1000, 20]);
    assert.match((await run([{ status: 400, message: 'too long' }])).why, /answered 400 "too long"/);
    assert.match((await run([{ ...BETA, rawTarget: 'css:a' }])).why, /a control that was not offered/);
  });
}

test('a slow answer ends at the time limit', async () => {
  await useJev();
  assert.equal(outline(await run([{ hang: true }], { timeout_ms: 2000 })), 'time_limit');
  await until(() => api.hanging.every(response => response.destroyed));
});

test('a request that is cancelled is given up, and counted at an unknown cost', async () => {
  await useProvider('openai')();
  const [agent, cancel] = [await tw.mcp('--agent', 'leaver'), new AbortController()];
  Object.assign(api, { script: [{ hang: true }], hanging: [] });
  const call = agent.call('do', { goal: 'Wander about', url: site.url('/'), until: ['Arrived'] }, { signal: cancel.signal });
  await until(() => api.hanging.length);
  cancel.abort();
  await assert.rejects(call);
  await until(() => api.hanging[0].destroyed);
  const spent = await until(() => tw.json('get-usage', '--agent-name', 'leaver'));
  assert.deepEqual([spent.calls, spent.dollars], [1, null]);
});

test('a decider is not asked once a spending limit is reached', async t => {
  await useJev();
  const page = await person(await tw.devtools()).open('settings.html');
  const { ask } = hubOf(page), { limits } = await ask('GetSpending');
  t.after(() => ask('SetLimits', { limits }).then(page.close));
  // One answer costs $0.000042.
  await ask('SetLimits', { limits: { ...limits, run: 0.00004 } });
  const limited = await run([{ operation: 'CLICK', target: 'Nothing' }, BETA]);
  assert.deepEqual([outline(limited), api.script], ['decider_failed model', [BETA]]);
  assert.match(limited.why, /spending limit .* for one run is reached/);
});

test('a key is never shown, and never follows a redirect', async () => {
  await useJev('sk-wrong-key');
  assert.match((await run([BETA])).why, /401 "wrong key Bearer <key>" \(check the API key\)/);
  await useJev();
  const moved = { status: 307, headers: { location: site.url('/stolen') } };
  assert.equal(outline(await run([moved, moved, moved])), 'decider_failed');
  assert.ok(!site.requests.some(request => request.path === '/stolen'));
  assert.doesNotMatch(await tw.ok('decider') + await tw.ok('decider', '--json'), /sk-/);
});

test('a model places values without seeing a password, and the flow then needs no model', async () => {
  const type = (target, value) => ({ operation: 'TYPE_TEXT', target, value });
  const script = [{ operation: 'CLICK', target: 'Gamma' }, type('Handle', 'Alias')];
  const first = await run(script, { data: { Alias: 'countess', Password: 'analytical-engine' } });
  assert.equal(first.status, 'done', first.why);
  assert.equal(site.requests.findLast(request => request.path === '/b').url, '/b?who=countess&tier=Free&phrase=analytical-engine');
  assert.doesNotMatch(JSON.stringify(api.requests), /analytical/);
  const asked = api.requests.length;
  const again = await tw.call('do', { goal: 'Wander about', url: site.url('/'), until: ['Arrived'], data: { Alias: 'prof', Password: 'bombe' } });
  assert.deepEqual([again.flow, api.requests.length], ['replayed', asked]);
  assert.equal(site.requests.findLast(request => request.path === '/b').url, '/b?who=prof&tier=Free&phrase=bombe');
});

test('a model chooses an option and presses Enter', async () => {
  const chosen = await run([{ operation: 'SELECT', target: 'Platinum' }], { path: '/c' });
  assert.equal(outline(chosen), 'done model rule');
  assert.doesNotMatch(JSON.stringify(await tw.call('list_flows')), /Platinum/);
  const enter = { operation: 'PRESS_ENTER', target: 'Reason' };
  assert.equal(outline(await run([enter], { path: '/wipe' })), 'consequential');
  assert.equal(outline(await run([enter], { path: '/wipe', allow: ['delete'] })), 'done model');
});

test('doubt, circles and a false "done" are handed back', async () => {
  const unsure = await run([{ ...BETA, p: 0.4 }]);
  assert.deepEqual([outline(unsure), unsure.candidates[0].name], ['low_confidence', 'Beta']);
  const nothing = { operation: 'CLICK', target: 'Nothing' };
  assert.equal(outline(await run([nothing, nothing])), 'circles model');
  assert.equal(outline(await run([{ operation: 'DONE' }])), 'check_fails');
  assert.equal(outline(await run([{ operation: 'BLOCKED' }])), 'blocked');
  assert.equal(outline(await run([{ operation: 'TYPE_TEXT', target: 'Handle' }], { path: '/c' })), 'no_value');
  assert.equal(outline(await run([BETA, { operation: 'DONE' }], { until: [] })), 'unverified model');
});

test('Claude Code answers from one process, which is renewed, and its failures are reported', async () => {
  await tw.ok('decider', 'claude');
  const counted = await run(Array(8).fill({ operation: 'CLICK', target: 'More' }), { path: '/count' });
  assert.equal(outline(counted), `done${' model'.repeat(8)}`, counted.why);
  const asked = readFileSync(join(standIn, 'asked.jsonl'), 'utf8').trim().split('\n').map(line => JSON.parse(line));
  assert.deepEqual(asked.map(({ pid, model }) => pid === asked[0].pid && model), [...Array(6).fill('haiku'), false, false]);
  await until(() => !isRunning(asked[0].pid));

  assert.match((await run([{ error: 'Rate limit reached' }])).why, /Claude Code said "Rate limit reached"/);
  assert.match((await run([{ exit: true }])).why, /whether it is signed in/);
  assert.equal(outline(await run([{ ...BETA, p: 0 }])), 'low_confidence');
  assert.equal(outline(await run([{ hang: true }], { url: undefined, timeout_ms: 2000 })), 'time_limit');
});

test('in the user\'s own browser, a model is set only with their approval', async t => {
  const asking = await launch({ args: ['--ask'] });
  t.after(() => asking.close());
  const user = person(await asking.devtools());
  for (const [button, kind] of [['Deny', 'none'], ['Allow', 'jev']]) {
    const call = asking.call('set_decider', { kind: 'jev', model: `jev-${kind}`, base_url: api.url(), api_key: KEY });
    assert.doesNotMatch(await user.answer(/text of the pages[^]*127\.0\.0\.1|127\.0\.0\.1[^]*text of the pages/, button), /sk-/);
    await call;
    assert.equal((await asking.call('get_decider')).kind, kind);
  }
});
