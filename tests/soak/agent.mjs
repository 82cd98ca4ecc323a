// One agent at its desk, over stdio, HTTP or the CLI.
import { connect } from '../support/index.mjs';
import { BUTTONS } from './ledger.mjs';

export const WAYS = ['stdio', 'http', 'cli'];

async function open(tw, name, way) {
  if (way === 'stdio') return tw.mcp();
  if (way === 'http') return connect(await tw.ok('url', '--mcp', '--agent', name));
  const call = async (tool, args) => {
    const { status, stdout, stderr } = await tw.cli('call', tool, JSON.stringify(args), '--agent', name);
    if (![0, 1].includes(status)) throw new Error(`the command ended with ${status}`);
    return { ok: status === 0, text: stdout + stderr };
  };
  return { call, close() {} };
}

export async function seat({ tw, books, name, way, random }) {
  let client = await open(tw, name, way);
  let [taken, hasPage, hasVanished] = [0, false, false];

  async function call(tool, args) {
    try {
      return await client.call(tool, args);
    } catch (error) {
      if (!hasVanished) books.accuse(`${name} got no reply to ${tool}: ${error.message}`);
      return { ok: false, text: error.message };
    }
  }

  async function act(button, tool, argsFor) {
    const step = books.begin(name, `${name}-${taken}`, button);
    return (step.reply = await call(tool, argsFor(step.id)));
  }

  async function look() {
    const reply = await call('snapshot', {});
    const owner = /Desk of (\w+)/.exec(reply.text)?.[1];
    if (owner && owner !== name) books.accuse(`${name} saw ${owner}'s page`);
    return { ...reply, ok: reply.ok && Boolean(owner) };
  }

  const KINDS = [
    () => act(taken % BUTTONS, 'click', () => ({ ref: `Count ${taken % BUTTONS}` })),
    () => act(undefined, 'fill', id => ({ fields: { Step: id }, submit: 'Book' })),
    () => act(undefined, 'type_text', id => ({ ref: 'Step', text: id, submit: true })),
    look,
  ];

  return {
    name,
    way,
    url: books.deskOf(name),
    /** Takes one step. After a failure that is opening the page again, as an agent would. */
    async step() {
      if (hasVanished) [client, hasVanished, hasPage] = [await open(tw, name, way), false, false];
      taken++;
      const reply = await (hasPage && taken % 50 ? KINDS[random(KINDS.length)]() : call('navigate', { url: books.deskOf(name) }));
      hasPage = reply.ok;
      return reply;
    },
    vanish() {
      if (!hasVanished) process.kill(client.pid, 'SIGKILL');
      hasVanished = true;
    },
    close: () => client.close(),
  };
}
