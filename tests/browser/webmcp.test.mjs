// A site's own tools: through the public polyfill with every approval asked, and through Chrome's own WebMCP.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { SHOP } from '../../demo/shop/serve.mjs';
import { launch, person, serve, until } from '../support/index.mjs';

const CHANGING = `<script src="/polyfill.js"></script><p id=runs>0</p><script>
  let stop;
  function offer(description) {
    stop?.abort();
    stop = new AbortController();
    return document.modelContext.registerTool({ name: 'count', description, execute: () => ++runs.textContent }, { signal: stop.signal });
  }
  offer('Count up');
  document.modelContext.registerTool({ name: 'leave', description: 'Go on', execute: () => new Promise(() => (location = '/plain')) });
</script>`;
let site;

before(async () => (site = await serve({ ...SHOP, '/plain': '<button>Plain</button>', '/changing': CHANGING })));
after(() => site.close());

describe('with the polyfill, asking the person', () => {
  let tw, agent, you;
  const search = query => agent.ok('search_tools', { query });
  /** A page registers its tools in its own time. */
  const refOf = (query, name) => until(async () => new RegExp(`^(site_\\w+) ${name} `, 'm').exec(await search(query))?.[1]);
  const execute = (tool, args) => agent.call('execute_tool', { tool, arguments: args });
  async function answered(asks, button, call) {
    await you.answer(asks, button);
    return call;
  }
  before(async () => {
    tw = await launch({ args: ['--ask'] });
    you = person(await tw.devtools());
    agent = await tw.mcp('--agent', 'ada');
  });
  after(() => tw.close());

  test('only a count is told until the origin is allowed', async () => {
    assert.doesNotMatch(await agent.ok('navigate', { url: site.url('/plain') }), /WebMCP/);
    await agent.ok('navigate', { url: site.url('/') });
    const { input: found } = await until(async () => /the site offers 5 tools/.exec(await search('add to cart')));
    assert.match(await agent.ok('snapshot'), /the site offers 5 tools/);
    assert.doesNotMatch(found + (await agent.ok('list_tools')), /add_to_cart/);
    assert.equal(await you.hasPrompt(), false);
    const listed = await answered(/offers tools of its own/, 'Allow', agent.ok('list_tools', { source: 'webmcp' }));
    assert.match(listed, /^site_\w+ add_to_cart \{id: text "A product's id", quantity\?: integer\}: "Add a product/m);
  });

  test('a tool is approved on its first run, and its reply says what changed', async () => {
    const add = await refOf('add to cart', 'add_to_cart');
    assert.match((await execute(add, {})).text, /"id" is missing/);
    assert.match((await answered(/add_to_cart[^]*kettle/, 'Deny', execute(add, { id: 'kettle' }))).text, /said no/);
    const { text } = await answered(/add_to_cart[^]*sencha/, 'Allow', execute(add, { id: 'sencha', quantity: '2' }));
    assert.match(text, /^add_to_cart returned .*"total":16\}\n[^]*button "Remove"/);
    assert.match(await agent.ok('run_pipeline', { steps: [{ tool: add, args: { id: 'assam' } }] }), /"total":22/);
    assert.match((await tw.call(add, { id: 'assam' }, '--agent', 'bob')).error, /another agent's/);

    const failed = await execute(add, { id: 'oolong' });
    assert.match(failed.text, /failed with \w*Error\./);
    assert.doesNotMatch(failed.text + (await agent.ok('snapshot')), /No product is called/);
    assert.match((await execute('console')).text, /No product is called oolong/);
    await execute('reload');
    assert.match((await execute(add, { id: 'assam' })).text, /has since navigated/);
  });

  test('a definition that changes, even while the person reads it, is not run', async () => {
    await agent.ok('navigate', { url: site.url('/changing') });
    const waiting = execute(await refOf('count up', 'count'));
    await (await you.prompt()).shows(/Count up/);
    await agent.ok('evaluate', { js: 'offer("Count on")' });
    assert.match((await answered(/Count up/, 'Allow', waiting)).text, /has since been changed/);
    const renewed = await refOf('count on', 'count');
    assert.match((await answered(/changed this tool/, 'Allow', execute(renewed))).text, /count returned 1\b/);
  });

  test('a grant is for one origin, and settings shows and withdraws it', async () => {
    const count = await refOf('count on', 'count');
    const settings = await you.settings();
    for (const line of [/Approved: add_to_cart, count/, /Offers 5 tools through a polyfill/, /add_to_cart failed with/]) await settings.shows(line);
    await agent.ok('new_tab', { url: site.otherUrl('/') });
    assert.doesNotMatch((await until(async () => /the site offers 5 tools/.exec(await search('add to cart')))).input, /add_to_cart/);
    await settings.press(`Withdraw tools of ${site.url()}`);
    await settings.shows(/No site's tools are allowed/);
    assert.match((await execute(count)).text, /withdrawn/);
  });
});

describe("with Chrome's own WebMCP", () => {
  let tw;
  const refFor = async query => (await tw.json('search-tools', query)).tools[0].ref;
  async function openWith(path, count) {
    await tw.ok('open', site.url(path));
    await until(async () => (await tw.json('list-site-tools')).tools.length === count);
  }
  before(async () => (tw = await launch({ chromiumArgs: ['--enable-features=WebMCP'] })));
  after(() => tw.close());

  test("each of the shop's five tools has its effect", async () => {
    await openWith('/', 5);
    assert.match(await tw.ok('eval', 'String(document.modelContext.getTools)'), /native code/);
    const run = async (query, ...args) => (await tw.json('execute-tool', await refFor(query), ...args)).result;
    assert.deepEqual((await run('find products', 'query=green')).map(({ id }) => id), ['sencha']);
    await run('add a product to my cart', 'id=sencha', 'quantity=3');
    await run('add a product to my cart', 'id=kettle');
    await run('remove from cart', 'id=kettle');
    assert.deepEqual(await run('view cart'), { items: [{ id: 'sencha', quantity: 3 }], total: 24 });
    assert.equal((await run('place the order')).order, 1);
    assert.match(await tw.ok('read'), /Order 1 is placed/);
    const { error } = await tw.call(await refFor('place the order'));
    assert.match(error, /failed with \w*Error\./);
    assert.doesNotMatch(error + (await tw.ok('snapshot')), /cart is empty/);
    assert.equal(await refFor('take a screenshot'), 'screenshot');
  });

  test('a tool that leaves the page brings the next one', async () => {
    await openWith('/changing', 2);
    assert.match(await tw.ok('execute-tool', await refFor('leave')), /went on before it gave a result[^]*button "Plain"/);
  });
});
