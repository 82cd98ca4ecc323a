// Stand-ins for the model APIs. Each refuses a request that strays from its documented format.
import assert from 'node:assert/strict';
import { serve } from './site.mjs';

export const KEY = 'sk-stand-in-5813';

const onlyKeys = (object, allowed) => assert.deepEqual(Object.keys(object).filter(key => !allowed.includes(key)), []);

/** A pick is `{operation, target?, value?, p?}`, where `target` is a part of an offered description. */
function systemOne(body, pick, { isClef }) {
  onlyKeys(body, ['model', 'state', 'questions']);
  assert.ok(body.state && Object.keys(body.questions).length >= 1 && Object.keys(body.questions).length <= 64);
  assert.match(body.model, isClef ? /^clef(-flash)?$/ : /^jev-/);
  const answers = {};
  for (const [id, question] of Object.entries(body.questions)) {
    onlyKeys(question, ['type', 'instructions', 'criteria']);
    assert.match(id, /^[\w.-]{1,100}$/);
    const keys = Object.keys(question.criteria);
    assert.ok(question.type === 'choice' && question.instructions && keys.length >= 2 && keys.length <= 255);
    const target = () => pick.rawTarget ?? keys.find(key => question.criteria[key].includes(pick.target));
    const choice = { operation: pick.operation, type_text_value: pick.value ?? 'NONE' }[id] ?? target() ?? keys[0];
    const p = id === 'operation' ? 1 : (pick.p ?? 1);
    const probabilities = Object.fromEntries(keys.map(key => [key, key === choice ? p : (1 - p) / (keys.length - 1)]));
    answers[id] = { type: 'choice', choice, confidence: 0.9, probabilities };
  }
  return { model: body.model, answers, usage: { input_tokens: 1000, output_tokens: 20 } };
}

/** What a language model would answer to `prompt`. */
export function chatAnswer(prompt, pick) {
  const line = prompt.split('\n').find(line => line.startsWith(`${pick.operation} `) && line.includes(pick.target ?? ''));
  const step = pick.rawTarget ? `${pick.operation} ${pick.rawTarget}` : line.split(' = ')[0];
  return { step, value: pick.value ?? 'NONE', sure: (pick.p ?? 1) > 0.5 };
}

function strictSchema(schema) {
  assert.deepEqual([schema.type, schema.additionalProperties, schema.required], ['object', false, Object.keys(schema.properties)]);
}

const bearer = headers => headers.authorization === `Bearer ${KEY}`;

/** By path: whether a request is signed, its answer, and the shape of an error. */
const APIS = {
  '/v1/systemone': {
    signed: bearer,
    answer: (body, pick) => systemOne(body, pick, { isClef: false }),
    error: message => ({ detail: [{ loc: ['body'], msg: message, type: 'value_error' }] }),
  },
  '/client/v4/accounts/a1/ai/run/@cf/cloudflare/clef-flash': {
    signed: bearer,
    answer: (body, pick) => ({ result: systemOne(body, pick, { isClef: true }), success: true, errors: [], messages: [] }),
    error: message => ({ result: null, success: false, errors: [{ code: 1000, message }], messages: [] }),
  },
  '/v1/chat/completions': {
    signed: bearer,
    answer(body, pick) {
      onlyKeys(body, ['model', 'messages', 'stream', 'response_format']);
      assert.deepEqual([body.stream, ...body.messages.map(message => message.role)], [false, 'system', 'user']);
      if (body.model.startsWith('deepseek')) {
        assert.deepEqual(body.response_format, { type: 'json_object' });
        assert.match(body.messages[0].content, /json/i);
      } else {
        assert.ok(body.response_format.type === 'json_schema' && body.response_format.json_schema.name);
        strictSchema(body.response_format.json_schema.schema);
      }
      const content = JSON.stringify(chatAnswer(body.messages[1].content, pick));
      return { choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: 'stop' }], usage: { prompt_tokens: 1000, completion_tokens: 20 } };
    },
    error: message => ({ error: { message, type: 'invalid_request_error' } }),
  },
  '/v1/messages': {
    signed: headers => headers['x-api-key'] === KEY,
    answer(body, pick, headers) {
      onlyKeys(body, ['model', 'max_tokens', 'system', 'messages', 'stream', 'tools', 'tool_choice']);
      assert.deepEqual([headers['anthropic-version'], headers['anthropic-dangerous-direct-browser-access']], ['2023-06-01', 'true']);
      assert.ok(body.model && body.max_tokens > 0 && body.messages.every(message => message.role === 'user'));
      assert.deepEqual(body.tool_choice, { type: 'tool', name: body.tools[0].name });
      strictSchema(body.tools[0].input_schema);
      const input = chatAnswer(body.messages[0].content, pick);
      return { content: [{ type: 'tool_use', id: 'toolu_1', name: body.tools[0].name, input }], stop_reason: 'tool_use', usage: { input_tokens: 1000, output_tokens: 20 } };
    },
    error: message => ({ type: 'error', error: { type: 'api_error', message } }),
  },
  '/v1beta/models/small:generateContent': {
    signed: headers => headers['x-goog-api-key'] === KEY,
    answer(body, pick) {
      onlyKeys(body, ['systemInstruction', 'contents', 'generationConfig']);
      assert.ok(body.systemInstruction.parts[0].text && body.generationConfig.responseMimeType === 'application/json');
      strictSchema(body.generationConfig.responseJsonSchema);
      const text = JSON.stringify(chatAnswer(body.contents[0].parts[0].text, pick));
      const usageMetadata = { promptTokenCount: 1000, candidatesTokenCount: 20 };
      return { usageMetadata, candidates: [{ content: { role: 'model', parts: [{ text: '{}', thought: true }, { text }] }, finishReason: 'STOP' }] };
    },
    error: message => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
  },
};

/**
 * Serves every API. Each request takes the next of `script`: a pick, `{status, message?, headers?}` for an error, or
 * `{hang: true}`. `hanging` has the responses to those.
 */
export async function models() {
  const state = { script: [], hanging: [] };
  const handler = api => (request, response, body) => {
    const reply = (status, json, headers) => {
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    };
    // A request that was given up half-way must not take an answer.
    if (!request.complete) return;
    if (!api.signed(request.headers)) return reply(401, api.error(`wrong key ${request.headers.authorization ?? ''}`));
    const next = state.script.shift() ?? { operation: 'BLOCKED' };
    if (next.hang) return void state.hanging.push(response);
    if (next.status) return reply(next.status, api.error(next.message ?? 'try later'), next.headers);
    try {
      assert.deepEqual([request.method, request.headers['content-type'], request.headers.cookie], ['POST', 'application/json', undefined]);
      reply(200, api.answer(JSON.parse(body), next, request.headers));
    } catch (error) {
      reply(422, api.error(error.message));
    }
  };
  return Object.assign(state, await serve(Object.fromEntries(Object.entries(APIS).map(([path, api]) => [path, handler(api)]))));
}
