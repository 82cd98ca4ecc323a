// Drives the hub as its pages do, and scripts what its model does.
import { until } from './wait.mjs';

/** A reply of the stand-in model that runs one tool. */
export const calling = (tool, args = {}) => ({ calls: [{ name: 'execute_tool', arguments: { tool, arguments: args } }] });

/** `page` is one of the extension's own. An entry is given as `{seq, kind, ...its fields}`. */
export function hubOf(page) {
  /** Sends a page request, and throws a refusal's words. */
  async function ask(name, request = {}) {
    const answer = JSON.parse(await page.evaluate(`chrome.runtime.sendMessage(${JSON.stringify(JSON.stringify([name, request]))})`));
    if ('Err' in answer) throw new Error(answer.Err);
    return answer.Ok;
  }
  async function read(id) {
    const { thread, entries } = await ask('ReadThread', { thread: id, limit: 200 });
    const flat = entries.map(({ seq, body }) => ({ seq, kind: Object.keys(body)[0], ...Object.values(body)[0] }));
    return { ...thread, entries: flat, cards: flat.filter(entry => entry.kind === 'tool') };
  }
  const once = (id, holds) => until(async () => {
    const thread = await read(id);
    return holds(thread) && thread;
  });
  const send = async (text, more) => (await ask('SendTask', { text, attachments: [], ...more })).id;
  const ended = id => once(id, thread => thread.entries.at(-1).kind === 'ended');
  return {
    ask,
    read,
    /** Gives the thread once `holds` is true of it. */
    once,
    send,
    ended,
    run: async (text, more) => ended(await send(text, more)),
    newAgent: (name, more) => ask('SaveAgent', { agent: { id: '', name, avatar: '', role: '', skills: [], ...more } }),
    /** Answers the thread's next open approval with `once`, `always` or `deny`, and gives its question. */
    async answer(id, answer) {
      const isOpen = entry => entry.kind === 'approval' && entry.state === 'open';
      const { seq, question } = (await once(id, thread => thread.entries.some(isOpen))).entries.find(isOpen);
      const command = JSON.stringify({ answer: { id: question.id, answer } });
      await page.evaluate(`void (globalThis.answers = chrome.runtime.connect({ name: 'panel' })).postMessage(${JSON.stringify(command)})`);
      await once(id, thread => !isOpen(thread.entries.find(entry => entry.seq === seq)));
      return question;
    },
  };
}
