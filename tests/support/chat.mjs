// A stand-in for the providers' streamed chat, which tests script. It refuses what the real services refuse.
import assert from 'node:assert/strict';
import { setImmediate as turn } from 'node:timers/promises';
import { anthropic, gemini, openai, responses } from './chat-formats.mjs';
import { KEY } from './models.mjs';
import { serve } from './site.mjs';

export const KINDS = ['openai', 'anthropic', 'gemini', 'deepseek', 'ollama'];
const FORMATS = { openai, anthropic, gemini, deepseek: openai, ollama: openai };
export const MODEL = 'stand-in';
/** An OpenAI model that refuses tools in chat completions. */
export const REASONER = 'reasoner';
const USAGE = { input: 1000, output: 50, cached: 0 };

const json = (response, status, body, headers) =>
  void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));

/**
 * Each chat takes the next of `script`, or else `otherwise`: a reply, or a function from the chat to one.
 *
 * A reply has any of `text`, `calls: [{name, arguments}]`, `thinking`, `stop` (`length` or `refused`) and
 * `usage` (`{input, output, cached?}`, or null for none). These change how it is sent:
 * - `status`, with `message` and `headers`: a refusal instead
 * - `split: n`: n bytes at a time
 * - `hold: promise`: the first half, then the rest once it settles
 * - `stall`, `cut`, `drop`, `fault`: the first half, then silence, a clean end, a lost connection or an error event
 *
 * `chats` has each accepted request in one shape: `{kind, model, system, tools: [name], messages, last, body}`, where a
 * message is `{role: 'user' | 'assistant' | 'tool', text, images, calls?, failed?}`. `refused` has why each other
 * request was turned down, and should stay empty. `hungUp` counts the answers that the client gave up.
 * `ollama` has the context size that it gives a model, and the models that a request with no prompt has loaded.
 */
export async function chatModels() {
  const state = { script: [], otherwise: { text: 'Nothing more is scripted.' }, chats: [], refused: [], hungUp: 0, ollama: { context: 32_768, loaded: [] } };
  const pages = {};
  let calls = 0;

  async function stream(response, format, kind, reply) {
    const numbered = (reply.calls ?? []).map(call => ({ arguments: {}, ...call, id: `call_n${++calls}` }));
    const events = format.events({ text: '', usage: USAGE, ...reply, calls: numbered }, kind);
    const write = async some => {
      const bytes = Buffer.from(some.join(''));
      for (let at = 0; at < bytes.length; at += reply.split ?? Infinity) {
        await new Promise(resolve => response.write(bytes.subarray(at, at + (reply.split ?? bytes.length)), resolve));
        await turn();
      }
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
    await write(events.first);
    if (reply.stall) return;
    if (reply.cut) return void response.end();
    if (reply.drop) return void response.destroy();
    if (reply.fault) return void response.end(`event: error\ndata: ${JSON.stringify(format.error('Overloaded'))}\n\n`);
    await reply.hold;
    if (!response.destroyed) await write(events.rest);
    response.end();
  }

  for (const kind of KINDS) {
    const format = FORMATS[kind];
    const guarded = answer => async (request, response, body) => {
      // A request that was given up half-way is no request.
      if (!request.complete) return;
      if (kind !== 'ollama' && format.key(request.headers) !== KEY) return json(response, 401, format.error('Incorrect API key'));
      try {
        assert.equal(request.headers.cookie, undefined);
        await answer(request, response, body);
      } catch (error) {
        state.refused.push(`${kind}: ${error.message}`);
        if (response.headersSent) response.destroy();
        else json(response, 400, format.error(error.message));
      }
    };
    const base = `/${kind}/${format.version}`;
    pages[`${base}/models`] = guarded((request, response) => json(response, 200, format.models(request, [MODEL, 'other'])));
    const chatting = (format, model) => guarded(async (request, response, bytes) => {
      assert.deepEqual([request.method, request.headers['content-type']], ['POST', 'application/json']);
      const body = JSON.parse(bytes);
      if (body.model === REASONER && format === openai) return json(response, 400, format.error('To use function tools, use /v1/responses'));
      const chat = { kind, model: body.model ?? model, ...format.read(body, request, kind), body };
      state.chats.push(Object.assign(chat, { last: chat.messages.at(-1) }));
      const next = state.script.shift() ?? state.otherwise;
      response.once('close', () => (state.hungUp += response.writableEnded || next.drop ? 0 : 1));
      const reply = typeof next === 'function' ? await next(chat) : next;
      if (reply.status) return json(response, reply.status, format.error(reply.message ?? 'Try later'), reply.headers);
      await stream(response, format, kind, reply);
    });
    for (const model of [MODEL, 'other']) pages[`${base}/${format.path(model)}`] = chatting(format, model);
    if (kind === 'openai') pages[`${base}/responses`] = chatting(responses);
  }
  pages['/ollama/api/ps'] = (_, response) =>
    json(response, 200, { models: state.ollama.loaded.map(name => ({ name: `${name}:latest`, context_length: state.ollama.context })) });
  pages['/ollama/api/generate'] = (_, response, body) => {
    state.ollama.loaded = [JSON.parse(body).model];
    json(response, 200, { done: true, done_reason: 'load' });
  };

  const server = await serve(pages);
  /** The arguments of `set_provider`. The other model is called `other`. */
  const settings = (kind = 'openai') => ({
    kind,
    model: MODEL,
    base_url: server.url(`/${kind}/${FORMATS[kind].version}`),
    ...(kind === 'ollama' ? {} : { api_key: KEY }),
  });
  return Object.assign(state, server, { settings });
}
