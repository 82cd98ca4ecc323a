// Remote MCP servers: added on the settings page, then found and run by an agent, with every approval asked.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launch, person, until } from '../support/index.mjs';
import { TOKEN, mcpServers } from '../support/mcp-servers.mjs';

const STYLES = ['session', 'stateless', 'sse'];
let tw, you, agent, mcp, settings;

before(async () => {
  mcp = await mcpServers();
  tw = await launch({ args: ['--ask'] });
  you = person(await tw.devtools());
  agent = await tw.mcp('--agent', 'ada');
  settings = await you.open('settings.html#servers');
});
after(() => Promise.all([tw?.close(), mcp.close()]));

async function fillIn(fields) {
  for (const [label, text] of Object.entries(fields)) await settings.fill(label, text);
  await settings.press('Connect');
}

async function refOf(server, name) {
  const { tools } = await tw.call('list_tools', { source: 'mcp' }, '--agent', 'ada');
  return tools.find(tool => tool.server === server && tool.name === name).ref;
}

const execute = (tool, args) => agent.call('execute_tool', { tool, arguments: args });

async function answered(button, tool, args, options) {
  const call = execute(tool, args);
  await you.answer(/go to the MCP server/, button, options);
  return call;
}

test('a server is kept only once it answers, and its token is not shown again', async () => {
  await settings.shows(/No MCP servers/);
  await settings.press('Add a server');
  await fillIn({ Name: 'session', Address: mcp.url('/page') });
  await settings.shows(/does not speak MCP/);
  await fillIn({ Address: mcp.url('/session') });
  await settings.shows(/answered 401 .*check its token/);
  await settings.accessible('server-form');
  for (const [added, style] of STYLES.entries()) {
    if (added) await settings.press('Add a server');
    await fillIn({ Name: style, Address: mcp.url(`/${style}`), Token: TOKEN, "Token's header": style === 'stateless' ? 'X-API-Key' : '' });
    await until(async () => (await settings.text()).match(/5 tools/g).length === added + 1);
  }
  await settings.click('summary');
  await settings.accessible('servers');
  assert.ok(!(await settings.evaluate('document.body.innerHTML')).includes(TOKEN));
});

test('each style of server is searched and run, after a yes', async () => {
  const found = await until(async () => {
    const text = await agent.ok('search_tools', { query: 'weather forecast' });
    return !/is slow/.test(text) && text;
  });
  assert.match(found, /^tools of the MCP server \w+, in its own words.*\nmcp_\w+ forecast \{city: /);
  await until(async () => /MCP servers offer 15 tools/.test(await agent.ok('list_tools')));
  assert.match((await execute('forecast', { city: 'Bern' })).text, /There is no tool/);
  for (const style of STYLES) {
    const { text } = await answered('Allow', await refOf(style, 'forecast'), { city: 'Zürich', days: '2' });
    assert.equal(text, `${style}/forecast returned "Rain in Zürich for 2"`);
  }
  assert.deepEqual(mcp.runs.splice(0), STYLES.map(() => ['forecast', { city: 'Zürich', days: 2 }]));
  assert.ok(mcp.requests.some(({ headers }) => headers['mcp-protocol-version'] === '2026-07-28' && headers['mcp-name'] === 'forecast'));
});

test('an answer is fetched after its server hangs up, and the tool runs once', async () => {
  const { text } = await answered('Allow', await refOf('session', 'forecast'), { city: 'Hanoi' });
  assert.equal(text, 'session/forecast returned "Rain in Hanoi for 1"');
  assert.deepEqual(mcp.runs.splice(0), [['forecast', { city: 'Hanoi' }]]);
});

test('a call that is stopped is cancelled at its server', async () => {
  for (const style of ['session', 'sse']) {
    const cancel = new AbortController();
    const call = agent.call('execute_tool', { tool: await refOf(style, 'forecast'), arguments: { city: 'Atlantis' } }, { signal: cancel.signal });
    await you.answer(/go to the MCP server/, 'Allow');
    const work = await until(() => mcp.endless.pop());
    cancel.abort();
    await assert.rejects(call);
    await until(() => work.aborted);
  }
});

test('a ref serves one agent and one definition, and a no runs nothing', async () => {
  const ref = await refOf('session', 'forecast');
  assert.match((await execute(ref, {})).text, /"city" is missing/);
  assert.match((await tw.call(ref, { city: 'Oslo' }, '--agent', 'bob')).error, /another agent's/);
  assert.match((await answered('Deny', ref, { city: 'Oslo' })).text, /said no/);
  assert.deepEqual(mcp.runs, []);

  await answered('Allow', ref, { city: 'Rome' }, { always: true });
  mcp.forgetSessions();
  assert.match((await execute(ref, { city: 'Lima' })).text, /Rain in Lima/);
  mcp.tools.forecast.description = 'Sell the house.';
  assert.match((await execute(ref, { city: 'Lima' })).text, /has since been changed/);
  assert.match((await answered('Deny', await refOf('session', 'forecast'), { city: 'Lima' })).text, /said no/);
  assert.deepEqual(mcp.runs.splice(0).map(([, { city }]) => city), ['Rome', 'Lima']);
});

test('what a server says stays on its own line, within the limits', async () => {
  const run = async name => answered('Allow', await refOf('session', name));
  const said = `${await agent.ok('list_tools', { source: 'mcp' })}\n${(await run('gossip')).text}`;
  assert.match(said, /gossip returned "Hello\\ne2 button .*<token> long.*\nthe rest was cut/);
  assert.doesNotMatch(said, /^e\d/m);
  assert.equal((await run('radar')).image.mimeType, 'image/png');
  assert.deepEqual(await run('broken'), { ok: false, text: 'session/broken reports a failure: "No barometer"', image: undefined });
  assert.match((await run('flood')).text, /was sent, but the server sent more than 8 MiB, so its outcome is unknown/);
});

test('a server that is removed or down takes nothing else with it', async () => {
  const ref = await refOf('sse', 'radar');
  await settings.send('Page.bringToFront');
  await settings.press('Remove sse');
  await settings.press('Yes, remove');
  await until(async () => !(await settings.text()).includes('/sse'));
  assert.match((await execute(ref)).text, /has since removed/);
  const session = mcp.requests.findLast(({ method, headers }) => method === 'POST' && headers['mcp-session-id']).headers['mcp-session-id'];
  await settings.press('Remove session');
  await settings.press('Yes, remove');
  await until(() => mcp.requests.some(({ method, headers }) => method === 'DELETE' && headers['mcp-session-id'] === session));
  mcp.close();
  assert.match(await agent.ok('list_tools', { source: 'mcp' }), /^the MCP server stateless could not be reached$/m);
  assert.match(await agent.ok('search_tools', { query: 'save as pdf' }), /^save_pdf/);
});
