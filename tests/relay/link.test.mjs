// The host, the MCP server and the CLI, with a stand-in at the extension's end of the link.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { BINARY, scratch } from '../support/index.mjs';
import { standIn } from './stand-in.mjs';

function fresh(t, options) {
  const tw = scratch(options);
  t.after(tw.close);
  return tw;
}

test('the tool list fits its budget, and only tools that read say so', async t => {
  const { client } = await fresh(t).mcp();
  const { tools } = await client.listTools();
  const tokens = countTokens(JSON.stringify(tools) + client.getInstructions());
  t.diagnostic(`${tokens} tokens`);
  assert.ok(tokens < 2200, `${tokens} tokens`);
  const hint = name => tools.find(tool => tool.name === name).annotations?.readOnlyHint;
  assert.deepEqual(['snapshot', 'click', 'evaluate', 'execute_tool'].map(hint), [true, undefined, undefined, undefined]);
});

test('with no browser a call fails with the next move, and works once there is one', async t => {
  const tw = fresh(t), agent = await tw.mcp();
  assert.match(await agent.fails('list_tabs'), /No browser is connected.*tabwire setup/);
  assert.equal((await tw.call('list_tabs')).code, 'no_browser');
  assert.deepEqual(await tw.json('status'), { browsers: [] });
  const browser = await standIn(tw);
  assert.equal(await agent.ok('any_name', { a: 1 }), 'Work any_name {"a":1}');
  assert.deepEqual((await tw.json('status')).browsers.map(b => [b.name, b.host_pid]), [['Work', browser.pid]]);
});

test('the host serves only our extension, on a socket for its owner alone, however long its path', async t => {
  const tw = fresh(t);
  tw.env.TABWIRE_HOME = join(tw.dir, 'long'.repeat(40));
  const foreign = await tw.cli(`chrome-extension://${'a'.repeat(32)}/`);
  assert.deepEqual([foreign.status, foreign.stdout], [1, '']);
  assert.match(foreign.stderr, /is not the tabwire extension/);
  await standIn(tw);
  assert.equal(await tw.ok('tabs'), 'Work list_tabs {}');
  const run = join(tw.env.TABWIRE_HOME, 'run');
  assert.deepEqual([run, join(run, readdirSync(run)[0])].map(path => statSync(path).mode & 0o777), [0o700, 0o600]);
});

test('overlapping calls from many clients each get their own reply', async t => {
  const tw = fresh(t), browser = await standIn(tw, { held: ['evaluate'] });
  const agents = await Promise.all([tw.mcp(), tw.mcp()]);
  const scripts = Array.from({ length: 30 }, (_, n) => `n${n}`);
  const replies = scripts.map((js, n) => (n < 10 ? tw.ok('eval', js) : agents[n % 2].ok('evaluate', { js })));
  const calls = [];
  while (calls.length < scripts.length) calls.push(await browser.next('call'));
  for (const call of calls.reverse()) browser.reply(call, { Ok: { text: call.args.js } });
  assert.deepEqual(await Promise.all(replies), scripts);
  assert.equal(new Set(calls.map(call => call.agent.name)).size, 3);
});

test('messages over 1 MiB pass both ways, and absurd ones are refused', async t => {
  const tw = fresh(t);
  await standIn(tw);
  const agent = await tw.mcp(), args = { js: '"é\\'.repeat(250_000) };
  assert.ok(await agent.ok('evaluate', args) === `Work evaluate ${JSON.stringify(args)}`);
  assert.match(await agent.fails('evaluate', { js: 'x'.repeat(17 << 20) }), /pass 8 MiB/);
  await agent.ok('list_tabs');
});

test('a killed host leaves the outcome unknown, nothing is resent, and the next call waits for its successor', async t => {
  const tw = fresh(t), first = await standIn(tw, { held: ['click'] }), agent = await tw.mcp();
  const [overMcp, overCli] = [agent.fails('click', { ref: 'e1' }), tw.call('click', { ref: 'e2' })];
  const lost = [await first.next('call'), await first.next('call')];
  await first.stop('SIGKILL');
  assert.match(await overMcp, /outcome is unknown, and it was not sent again/);
  assert.equal((await overCli).code, 'outcome_unknown');

  const next = Promise.all([agent.ok('list_tabs'), tw.ok('tabs')]);
  const second = await standIn(tw);
  assert.deepEqual(await next, ['Work list_tabs {}', 'Work list_tabs {}']);
  const calls = second.inbox.flatMap(message => message.call ?? []);
  assert.deepEqual(calls.map(call => call.tool), ['list_tabs', 'list_tabs']);
  assert.ok(calls.every(call => lost.every(old => old.id !== call.id)), 'a late reply could be taken for a new one');
});

test('a call is cancelled when its client cancels, vanishes or runs out of time', async t => {
  const tw = fresh(t), browser = await standIn(tw, { held: ['wait_for'] }), agent = await tw.mcp();
  const cancelledBy = async end => {
    const { id } = await browser.next('call');
    end();
    assert.deepEqual(await browser.next('cancel'), { id });
  };
  const abort = new AbortController();
  const cancelled = assert.rejects(agent.call('wait_for', { text: 'a' }, { signal: abort.signal }));
  await cancelledBy(() => abort.abort());
  await cancelled;

  const shell = spawn(BINARY, ['wait-for', 'b'], { env: tw.env, cwd: tw.cwd });
  await cancelledBy(() => shell.kill('SIGKILL'));

  tw.env.TABWIRE_TIMEOUT = '1';
  const late = tw.call('wait_for', { text: 'c' });
  await cancelledBy(() => {});
  assert.match((await late).error, /did not answer `wait_for` within 1 s/);
  assert.deepEqual(browser.inbox, [], 'the agent is still there');
});

test('an MCP agent leaves with its connection, and a named one stays', async t => {
  const tw = fresh(t), browser = await standIn(tw);
  const named = await tw.mcp('--agent', 'ada');
  await named.ok('list_tabs');
  assert.deepEqual((await browser.next('call')).agent, { name: 'ada', connected: false });
  await named.close();
  for (const end of [agent => agent.close(), agent => process.kill(agent.pid, 'SIGKILL')]) {
    const agent = await tw.mcp();
    await agent.ok('list_tabs');
    const caller = (await browser.next('call')).agent;
    assert.equal(caller.connected, true);
    await end(agent);
    assert.deepEqual(await browser.next('leave'), { agent: caller.name });
  }
});

test('progress and images reach an MCP client', async t => {
  const tw = fresh(t), browser = await standIn(tw, { held: ['screenshot'] }), agent = await tw.mcp();
  let onprogress;
  const heard = new Promise(resolve => (onprogress = resolve));
  const reply = agent.call('screenshot', {}, { onprogress });
  const call = await browser.next('call');
  browser.send({ progress: { id: call.id, text: 'waking the tab' } });
  assert.equal((await heard).message, 'waking the tab');
  browser.reply(call, { Ok: { text: '', image: { mime: 'image/png', data_base64: 'aGk=' } } });
  assert.deepEqual(await reply, { ok: true, text: '', image: { type: 'image', mimeType: 'image/png', data: 'aGk=' } });
});

test('the CLI prints each kind of outcome, with its exit status', async t => {
  const tw = fresh(t), browser = await standIn(tw, { held: ['screenshot'] });
  async function shown(outcome, ...flags) {
    const run = tw.cli('screenshot', ...flags);
    browser.reply(await browser.next('call'), outcome);
    return Object.values(await run);
  }
  const picture = { Ok: { text: 'tab 1', data: { width: 2 }, image: { mime: 'image/jpeg', data_base64: 'aGk=' } } };
  const [, saved] = await shown(picture);
  assert.match(saved, /^tab 1\n.*screenshot\.jpg\n$/);
  assert.equal(readFileSync(saved.split('\n')[1], 'utf8'), 'hi');
  assert.deepEqual(await shown(picture, '--json'), [0, '{"width":2,"mime":"image/jpeg","data_base64":"aGk="}\n', '']);
  assert.deepEqual(await shown({ Ok: { text: 'yours\x1b[2J', handed_back: true } }), [2, 'yours\\u001b[2J\n', '']);
  const failure = { Err: { code: 'covered', message: 'It is covered.', data: { steps: 1 } } };
  assert.deepEqual(await shown(failure), [1, '', 'error: It is covered.\n']);
  assert.deepEqual(await shown(failure, '--json'), [1, '{"steps":1,"error":"It is covered.","code":"covered"}\n', '']);
  for (const args of [['clik'], ['click'], ['call', 'click', '{'], ['tabs', '--files', 'nowhere']]) {
    const { status, stdout } = await tw.cli(...args, '--json');
    assert.deepEqual([status, JSON.parse(stdout).code], [1, 'bad_arguments'], args.join(' '));
  }
});

test('a shell agent is named after its conversation, else its folder', async t => {
  const tw = fresh(t);
  await standIn(tw);
  const name = async (...flags) => (await tw.json(...flags, 'tabs')).agent.name;
  assert.match(await name(), /^work-\w{6}$/);
  assert.equal(await name(), await name());
  tw.env.CODEX_THREAD_ID = '1';
  assert.match(await name(), /^codex-\w{6}$/);
  tw.env.TABWIRE_AGENT = 'ada';
  assert.deepEqual([await name(), await name('--agent', 'alan')], ['ada', 'alan']);
});

test('an errand has the folders of the client whose call asked for it', async t => {
  const tw = fresh(t), browser = await standIn(tw, { held: ['upload'] });
  writeFileSync(join(tw.dir, 'cv.txt'), 'hi');
  async function errand(errand, ...flags) {
    const run = tw.ok('upload', 'e1', 'x', ...flags), call = await browser.next('call');
    browser.send({ errand: { id: 7, call: call.id, errand } });
    const { result } = await browser.next('errand_done');
    browser.reply(call, { Ok: { text: '' } });
    await run;
    return result;
  }
  const read = { read_files: { paths: ['../cv.txt'] } };
  assert.match((await errand(read)).Err, /outside the allowed folders/);
  assert.deepEqual(await errand(read, '--files', tw.dir), { Ok: [{ name: 'cv.txt', mime: 'text/plain', data_base64: 'aGk=' }] });
  assert.deepEqual(await errand({ write_file: { path: 'a.pdf', name: '', data_base64: '' } }), { Ok: join(tw.cwd, 'a.pdf') });
  assert.match((await errand({ from_the_future: {} })).Err, /Update it/);
});

test('an extension that speaks another protocol is named, and gets no call', async t => {
  const tw = fresh(t), browser = await standIn(tw, { protocol: { min: 90, max: 91 }, version: '9.0.0' });
  assert.match((await tw.call('list_tabs')).error, /The extension \(9\.0\.0\) and this program .* are too far apart/);
  assert.deepEqual(browser.inbox, []);
});

test('of several profiles one must be chosen, and an agent is never moved to another', async t => {
  const tw = fresh(t), agent = await tw.mcp();
  const work = await standIn(tw, { email: 'ada@work.test' });
  await standIn(tw, { name: 'Home' });
  assert.match(await agent.fails('list_tabs'), /Several browsers(?=.*"Work")(?=.*"Home").*use_profile/);
  assert.equal(await tw.ok('tabs', '--profile', 'home'), 'Home list_tabs {}');
  assert.equal(await tw.ok('tabs', '--profile', 'Ada@Work.test'), 'Work list_tabs {}');
  assert.match((await tw.call('list_tabs', {}, '--profile', 'Play')).error, /"Play" is not connected.*"Home"/);

  assert.match(await agent.ok('execute_tool', { tool: 'list_profiles' }), /"Work" \(ada@work.test, id \w+\): ready/);
  await agent.ok('execute_tool', { tool: 'use_profile', arguments: { name: 'Work' } });
  assert.equal(await agent.ok('list_tabs'), 'Work list_tabs {}');
  const pinned = await tw.mcp('--profile', 'Home');
  assert.match(await pinned.fails('use_profile', { name: 'Work' }), /Only the user can change that/);
  await work.stop();
  assert.match(await agent.fails('list_tabs'), /"Work" is not connected/);
});
