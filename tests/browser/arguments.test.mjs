// Every tool, with wrong, missing, huge and deeply nested arguments made from its own schema.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pageSuite } from '../support/index.mjs';

const suite = pageSuite();
const nested = depth => (depth ? { a: [nested(depth - 1)] } : 1);
const HUGE = 'é😀 x'.repeat(6000);

/** By type: a plain value, one of another type, and odd ones of the right type. */
const VALUES = {
  string: ['x', { a: 1 }, ['', HUGE, '\0"\'\\\n</script>${}../..']],
  integer: [1, 'many', [-1, 0, 2 ** 31, 2 ** 53]],
  number: [1, 'many', [-1e308, 1e308]],
  boolean: [false, 'perhaps', []],
  array: [['x'], undefined, [[], [HUGE], Array(3000).fill('x'), [nested(5)]]],
  object: [{ x: 'x' }, 7, [{}, { [HUGE]: HUGE }, nested(5)]],
};
const valuesOf = schema => (schema.enum ? [schema.enum[0], 'neither', []] : VALUES[schema.type ?? 'object'].with(1, VALUES[schema.type]?.[1]));
/** What only a slip of ours would put in a reply. */
const SLIP = /fault of its own|JsValue|Error in invocation|is not available|undefined|NaN/;

function* cases({ properties, required = [] }) {
  // Otherwise a tool that waits would be right to.
  const brief = 'timeout_ms' in properties ? { timeout_ms: 1 } : {};
  const plain = { ...Object.fromEntries(required.map(name => [name, valuesOf(properties[name])[0]])), ...brief };
  yield { args: { ...plain, no_such_argument: 1 }, names: 'no_such_argument' };
  yield { args: { ...plain, [Object.keys(properties)[0] ?? 'a']: nested(20) }, names: 'levels' };
  for (const [name, schema] of Object.entries(properties)) {
    const [, wrong, odd] = valuesOf(schema);
    if (required.includes(name)) yield { args: { ...plain, [name]: undefined }, names: name };
    if (wrong !== undefined) yield { args: { ...plain, [name]: wrong }, names: name };
    for (const value of odd) if (name !== 'timeout_ms' || value <= 0) yield { args: { ...plain, [name]: value } };
  }
}

test('each gets a short answer, a refusal names the argument, and the next call works', async context => {
  const { agent, tw } = suite;
  const { tools } = await tw.call('list_tools');
  const faults = [];
  const seen = new Set();
  let calls = 0;
  for (const { name, source } of tools) {
    const schema = (await tw.call('search_tools', { query: name, limit: 12 })).tools.find(tool => tool.name === name)?.arguments;
    assert.ok(schema, `search does not find ${name} by its name`);
    if (schema.properties.tab_id) await suite.open('<button>Fine</button>');
    // The toolbox's programs share one handler, and each call that reaches it starts a Worker.
    const kind = source === 'toolbox' ? JSON.stringify(schema) : name;
    const chosen = [...cases(schema)].filter(({ names }) => names || !seen.has(kind));
    seen.add(kind);
    for (const { args, names } of chosen) {
      const { ok, text } = await agent.call(name, args);
      const isWrong = names ? ok || !text.includes(names) : SLIP.test(text) || Buffer.byteLength(text) > (ok ? 16_000 : 3000);
      if (isWrong) faults.push(`${name} ${JSON.stringify(args).slice(0, 100)} -> ${text.slice(0, 200)}`);
      calls++;
    }
  }
  context.diagnostic(`${calls} calls to ${tools.length} tools`);
  assert.ok(tools.length > 150);
  assert.deepEqual(faults, []);
  assert.match((await suite.open('<button>Fine</button>')).look, /button "Fine"/);
});
