// Model providers, through the real pages and `run_task`, against servers that are strict about each format.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { KINDS, MODEL, REASONER, chatModels } from '../support/chat.mjs';
import { calling, hubOf } from '../support/hub.mjs';
import { launch, person, serve, until } from '../support/index.mjs';
import { KEY } from '../support/models.mjs';

const PRICES = { updated_at: '2027-03-04', prices: [{ id: 'Stand-In-20270101', vendor: 'v', name: 'N', input: 2, output: 40, input_cached: 1 }] };
const HANDED_BACK = {
  anthropic: /"signature":"c2/,
  gemini: /"thoughtSignature":"c2/,
  deepseek: /"reasoning_content":"Hm"/,
  [REASONER]: /"encrypted_content":"c2/,
};
let tw, browser, you, api, site;

before(async () => {
  api = await chatModels();
  site = await serve({ '/': '<h1>Tea time</h1>', '/prices.json': (_, response) => void response.end(JSON.stringify(PRICES)) });
  tw = await launch();
  browser = await tw.devtools();
  you = person(browser);
});
after(() => Promise.all([tw?.close(), api.close(), site.close()]));
afterEach(() => assert.deepEqual([api.refused.splice(0), api.script.splice(0)], [[], []]));

const execute = (tool, args) => calling(tool, args).calls[0];
const use = (kind, more) => tw.call('set_provider', { ...api.settings(kind), ...more });

function run(...script) {
  api.chats.length = 0;
  api.script.push(...script);
  return tw.call('run_task', { text: 'Look at the tea' });
}

test('a provider is added, tested and edited in settings, and its key is never shown again', async () => {
  assert.match((await run()).error, /No model is chosen/);
  const page = await you.open('settings.html#models');
  await page.shows(/No model yet/);
  await page.press('Add a provider');
  await page.fill('API key', 'meant-for-another');
  await page.choose('Provider', 'anthropic');
  await page.press('Save');
  await page.shows(/anthropic needs an API key/);
  await page.fill('Address', api.settings('anthropic').base_url);
  await page.fill('API key', 'wrong');
  await page.press('List models');
  await page.shows(/answered 401/);
  await page.fill('API key', KEY);
  await page.press('List models');
  await page.shows(/Choose from 2 models/);
  await page.choose('Available models', MODEL);
  api.script.push({ calls: [{ name: 'ping', arguments: { word: 'hello' } }] });
  await page.press('Test connection');
  await page.shows(/Connected\. It answered in \S+ s\.\s+Test connection/);
  await page.accessible('provider-form');
  await page.press('Save');
  await page.shows(/Anthropic\s+Default\s+stand-in · .* · key saved/);

  const { id } = await use('ollama');
  await page.shows(/Ollama\s+Default/);
  await page.press('Add the scripted demo');
  await page.shows(/Scripted demo\s+Not a language model/);
  await page.accessible('providers');
  await page.press(`Edit ${id}`);
  api.script.push({ text: 'Hello', usage: null });
  api.ollama.context = 4096;
  await page.press('Test connection');
  await page.shows(/did not call the tool[^]*reports no usage[^]*only 4,096 tokens/);
  api.ollama.context = 32_768;
  await page.press('Close');

  const anthropic = id.replace('ollama', 'anthropic');
  await page.press(`Edit ${anthropic}`);
  await page.fill('Model', 'other');
  assert.ok(!(await page.evaluate('document.body.innerHTML + [...document.querySelectorAll("input")].map(it => it.value)')).includes(KEY));
  await page.press('Save');
  await page.shows(/other · .* · key saved/);
  await page.press(`Make default ${anthropic}`);
  await page.shows(/Anthropic\s+Default/);
  assert.equal((await run({ text: 'Kept' })).answer, 'Kept');
  assert.deepEqual([api.chats[0].kind, api.chats[0].model], ['anthropic', 'other']);
  await page.press(`Remove ${anthropic}`);
  await page.press('Yes, remove');
  await page.shows(/None is the default/);
  await page.close();
});

for (const kind of [...KINDS, REASONER]) {
  test(`${kind}: calls, an image and usage, in a stream that is split`, async () => {
    await (kind === REASONER ? use('openai', { model: REASONER }) : use(kind));
    const done = await run(
      { thinking: 'Hm', text: 'Looking', calls: [execute('navigate', { url: site.url('/') }), execute('screenshot'), execute('nonsense')], split: 61 },
      { text: 'Grüner Tee 🍵 it is', usage: { input: 2000, cached: 900, output: 25 }, split: 3 },
    );
    assert.deepEqual([done.answer, done.usage.input_tokens, done.usage.output_tokens], ['Grüner Tee 🍵 it is', 3000, 75]);
    const { messages, tools, body } = api.chats[1];
    assert.deepEqual(tools.toSorted(), ['execute_tool', 'list_tools', 'run_pipeline', 'search_tools']);
    const results = messages.filter(message => message.role === 'tool').map(message => message.text);
    assert.match(results.join('\0'), /^[^\0]*Tea time[^\0]*\0[^\0]*\0[^\0]*There is no tool[^\0]*$/);
    assert.deepEqual(messages.flatMap(message => message.images.map(image => image.mime)), kind === 'deepseek' ? [] : ['image/jpeg']);
    if (HANDED_BACK[kind]) assert.match(JSON.stringify(body), HANDED_BACK[kind]);
  });
}

test('Ollama is sent no more than it reads, with no test of the connection', async t => {
  t.after(() => (api.ollama.context = 32_768));
  await use('ollama');
  api.ollama = { context: 4096, loaded: [] };
  api.chats.length = 0;
  api.script.push({ text: 'Summed' });
  await tw.ok('run-task', `Sum up: ${'tea and toast, '.repeat(2000)}`);
  assert.match(api.chats[0].last.text, /more bytes were cut to fit the model/);
  api.ollama.context = 2048;
  assert.match((await run()).error, /reads 2048 tokens at once.*OLLAMA_CONTEXT_LENGTH/);
});

test('an answer that is cut off, stalls or breaks is asked for again, and its calls are not run', async () => {
  const half = { text: 'Half an answer', calls: [execute('navigate', { url: site.url('/never') })] };
  for (const [kind, fault] of [['openai', 'cut'], ['anthropic', 'fault'], ['gemini', 'drop']]) {
    await use(kind);
    const done = await run({ ...half, [fault]: true }, { text: 'Whole' });
    assert.deepEqual([done.answer, done.usage.input_tokens, api.chats[1].body], ['Whole', null, api.chats[0].body], kind);
  }
  await use('openai', { stall_seconds: 1 });
  api.otherwise = { ...half, stall: true };
  assert.match((await run()).error, /went silent for 1 s/);
  api.otherwise = { status: 400, message: 'Nothing is scripted' };
  assert.ok(!site.requests.some(({ path }) => path === '/never'));
});

test('a busy server is tried again, and a refusal is not', async () => {
  await use('openai');
  const busy = (status, when) => ({ status, headers: { 'retry-after': when } });
  assert.equal((await run(busy(429, '0'), busy(503, new Date(0).toUTCString()), { text: 'At last' })).answer, 'At last');
  assert.match((await run(busy(429, new Date(Date.now() + 3_600_000).toUTCString()))).error, /answered 429/);
  assert.match((await run({ status: 402, message: `No credit on ${KEY}` })).error, /answered 402 "No credit on <key>"/);
  assert.equal(api.chats.length, 1);
});

test('a task that is cancelled hangs up on the model', async () => {
  const [agent, cancel] = [await tw.mcp(), new AbortController()];
  const before = api.hungUp;
  api.script.push({ text: 'Never finished', stall: true });
  const call = agent.call('execute_tool', { tool: 'run_task', arguments: { text: 'Wait' } }, { signal: cancel.signal });
  await until(() => api.script.length === 0);
  cancel.abort();
  await assert.rejects(call);
  await until(() => api.hungUp > before);
});

test('prices and limits are set on the Usage page, and a limit stops a run', async () => {
  const page = await you.open('hub.html#/usage');
  await page.shows(/Cost\s+unknown/i);
  await page.press('Refresh');
  await page.enter('Address', site.url('/'));
  await page.shows(/The prices are unchanged/);
  await page.enter('Address', site.url('/prices.json'));
  await page.shows(/as of 2027-03-04/);
  const costOf = async done => (await tw.call('get_usage')).runs.find(({ thread }) => thread === String(done.thread)).dollars;
  const usage = { input: 30_000, cached: 10_000, output: 1000 };
  assert.equal(await costOf(await run({ text: 'Priced', usage })), 0.09);
  assert.equal(await costOf(await run({ text: 'Unreported', usage: null })), null);
  assert.match(await tw.ok('get-usage', '--agent-name', 'Hub'), /^agent "hub": .*, at least \$0\.09$/m);
  assert.match((await tw.call('get_usage', { agent_name: 'Hob' })).error, /No call in that time/);

  await page.shows(/at least \$0\.09/);
  await page.press('Add a price');
  for (const [label, text] of Object.entries({ Model: MODEL, Input: '100', Output: '200' })) await page.fill(label, text);
  await page.press('Save price');
  await page.shows(/stand-in\s+Yours\s+\$100/);
  await page.enter('For one run', '0.2');
  await page.shows(/Saved/);
  const step = { calls: [execute('list_tabs')] };
  assert.match(JSON.stringify(await run(step, step)), /spending limit of \$0\.20 for one run is reached/);
  assert.equal(api.chats.length, 2);
  await page.shows(/at least \$0\.31/);
  await page.accessible('usage');
  await page.click('.table a');
  await page.shows(/A run's calls[^]*\$0\.22[^]*(1,000\s+0\s+50\s+\$0\.11[^]*){2}/);
  await page.accessible('usage-run');

  // A model with no price is stopped too.
  await use('openai', { model: 'other' });
  assert.match(JSON.stringify(await run({ ...step, usage: { input: 50_000, output: 1 } })), /spending limit.*unknown cost/);
  await page.close();
});

test('the scripted demo fills a cart in the shop that the extension serves, and says what it cannot do', async () => {
  await tw.ok('set-provider', 'demo', 'demo');
  const requests = api.requests.length;
  const { answer, thread } = await tw.call('run_task', { text: 'Add two sencha and a kettle to my cart' });
  assert.match(answer, /^\*Scripted demo, not a language model[^]*€56[^]*2 × Sencha green tea\n- 1 × Copper kettle$/);
  const shop = await browser.attach(target => target.url === 'https://shop.tabwire.invalid/');
  assert.match(await shop.evaluate('document.body.innerText'), /2 × Sencha[^]*1 × Copper[^]*Total: €56/);
  const { entries } = await hubOf(await you.open('settings.html')).run('Remove the kettle, and add coffee', { thread });
  assert.match(entries.at(-2).text, /Removed all Copper kettle[^]*has no “coffee”[^]*€16/);
  assert.match(await shop.evaluate('document.body.innerText'), /Total: €16/);
  assert.match((await tw.call('run_task', { text: 'Book a flight' })).answer, /I cannot do that/);
  assert.equal(api.requests.length, requests);
});
