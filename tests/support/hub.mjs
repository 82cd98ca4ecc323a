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
  const command = what =>
    page.evaluate(`(globalThis.commands = chrome.runtime.connect({ name: 'panel' })).postMessage(${JSON.stringify(JSON.stringify(what))})`);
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
    command,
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
      await command({ answer: { id: question.id, answer } });
      await once(id, thread => !isOpen(thread.entries.find(entry => entry.seq === seq)));
      return question;
    },
  };
}

/**
 * Stores a thread of each length, older than any other, as an import would. The hub finds them when it next starts.
 * Gives their ids.
 */
export const plantThreads = (page, lengths) => page.evaluate(`(async lengths => {
  const folder = (parent, name) => parent.getDirectoryHandle(name, { create: true });
  const threads = await folder(await folder(await navigator.storage.getDirectory(), 'hub'), 'threads');
  async function save(parent, name, data) {
    const file = await (await parent.getFileHandle(name + '.json', { create: true })).createWritable();
    await file.write(JSON.stringify({ version: 1, data }));
    await file.close();
  }
  const usage = { calls: 0, input_tokens: 0, output_tokens: 0, unreported: 0, dollars: 0, unpriced: 0 };
  const run = { id: '', started_ms: 0, model: '', is_demo: false, prompt_sha256: '', steps: 0, usage };
  const body = seq => seq % 2
    ? { assistant: { text: 'Message ' + seq + ', with **Markdown**:\\n\\n- one point\\n- and another', is_streaming: false, usage: {} } }
    : { user: { text: 'Message ' + seq, attached: [], skills: [], is_nudge: false } };
  const ids = [], first = 1.7e12 + (await Array.fromAsync(threads.keys())).length;
  for (const entries of lengths) {
    const id = first + ids.length, own = await folder(threads, String(id));
    for (let start = 0; start < entries; start += 20) {
      const seqs = Array.from({ length: Math.min(20, entries - start) }, (_, index) => start + index);
      await save(own, start / 20, seqs.map(seq => ({ entry: { seq, at_ms: id, body: body(seq) } })));
    }
    const thread = { id, title: 'Thread ' + ids.push(id), agent: 'hub', state: 'done', trigger: 'user', created_ms: id, updated_ms: id, preview: '', run };
    await save(own, 'thread', { thread, entries });
  }
  return ids;
})(${JSON.stringify(lengths)})`);
