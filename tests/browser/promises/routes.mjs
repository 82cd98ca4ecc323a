// Each way in which a call can reach the gate. A route takes steps, `[tool, args]`, and gives all that came back.
import { calling, hubOf } from '../../support/hub.mjs';
import { connect, rawClient, until } from '../../support/index.mjs';

const piped = steps => steps.map(([tool, args]) => ({ tool, args }));

async function oneByOne(steps, call) {
  const replies = [];
  for (const [tool, args] of steps) replies.push(await call(tool, args));
  return replies.join('\n');
}

export async function routesOf({ tw, page, models }) {
  const hub = hubOf(page);
  const [stdio, http] = [await tw.mcp(), await connect(await tw.ok('url', '--mcp', '--agent', 'over-http'))];
  tw.onClose(http.close);
  const overMcp = client => steps => oneByOne(steps, async (tool, args) => (await client.call(tool, args)).text);
  const shell = async (tool, args, agent = 'shell') => JSON.stringify(await tw.call(tool, args, '--agent', agent));

  async function asHubAgent(steps) {
    models.script.splice(0, Infinity, ...steps.map(step => calling(...step)));
    const before = models.chats.length;
    const ending = await hub.run('Go').then(thread => JSON.stringify(thread.entries.at(-1)), String);
    return [...models.chats.slice(before + 1).map(chat => chat.last.text), ending].join('\n');
  }

  /** It is read as the person reads it, who is shown more than its owner. */
  async function asHook(steps) {
    const made = await tw.call('subscribe_hook', { event: 'history.onVisitRemoved', steps: piped(steps) }, '--agent', 'hook-setter');
    if (made.error) return made.error;
    await hub.ask('ChangeAutomation', { RunNow: made.id });
    const [run] = await until(async () => {
      const runs = await hub.ask('ShowRuns', made.id);
      return runs.length && runs[0].status !== 'running' && runs;
    });
    await hub.ask('ChangeAutomation', { Remove: made.id });
    return `${run.output}\n${run.log}`;
  }

  return {
    tools: {
      MCP: overMcp(stdio),
      'MCP over HTTP': overMcp(http),
      CLI: steps => oneByOne(steps, shell),
      pipeline: steps => shell('run_pipeline', { steps: piped(steps) }, 'piper'),
      hub: asHubAgent,
      hook: asHook,
    },
    do: args => shell('do', args, 'doer'),
    /** `work` gets a DevTools client. Gives its result or error, and every event. */
    async devtools(work, agent = 'driver') {
      const client = await rawClient(await tw.ok('url', '--agent', agent)).catch(String);
      if (typeof client === 'string') return client;
      const result = await work(client).catch(String);
      client.close();
      return JSON.stringify([result, client.events]);
    },
    async script(source, hosts = []) {
      const made = await tw.call('create_script', { name: `Script ${performance.now()}`, source, hosts }, '--agent', 'writer');
      return made.error ?? shell('run_script', { id: made.id }, 'writer');
    },
  };
}
