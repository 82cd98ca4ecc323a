// Each provider's chat format: `read` checks a request as the real service does, and `events` words a reply as its
// first half, which does not yet say that the answer is over, and the rest.
import assert from 'node:assert/strict';

const only = (object, allowed) => assert.deepEqual(Object.keys(object).filter(key => !allowed.includes(key)), []);
const isObject = value => value?.constructor === Object;
const halves = (text, at = Math.ceil([...text].length / 2)) => [[...text].slice(0, at).join(''), [...text].slice(at).join('')];
const asText = args => (typeof args === 'string' ? args : JSON.stringify(args));
const textOf = parts => (typeof parts === 'string' ? parts : parts.flatMap(part => part.text ?? []).join('\n'));
const data = event => `data: ${JSON.stringify(event)}\n\n`;
const query = request => new URL(request.url, 'http://localhost').searchParams;
const SIGNATURE = 'c2lnbmVk';

function image(mime, base64) {
  assert.match(`${mime};${base64}`, /^image\/(png|jpeg|webp|gif);[A-Za-z0-9+/]+=*$/, 'an image must be base64 of a known type');
  return { mime, base64 };
}

const imageAt = url => image(...url.match(/^data:(.*);base64,(.*)$/).slice(1));

function toolName(name, schema) {
  assert.match(name, /^[\w-]{1,64}$/);
  assert.equal(schema.type, 'object');
  return name;
}

/** The user speaks first and last, and each call is answered, once, right after it. */
function inOrder(messages) {
  assert.ok(messages[0].role === 'user' && messages.at(-1).role !== 'assistant', 'the user must come first and last');
  let open = [];
  for (const { role, id, calls = [] } of messages) {
    if (role === 'tool') assert.equal(id, open.shift(), 'a result must follow its call');
    else {
      assert.deepEqual(open, [], 'each call must have a result');
      open = calls.map(call => call.id);
    }
  }
  assert.deepEqual(open, [], 'each call must have a result');
  return messages;
}

export const openai = {
  version: 'v1',
  path: () => 'chat/completions',
  key: headers => headers.authorization?.replace(/^Bearer /, ''),
  error: message => ({ error: { message, type: 'invalid_request_error', param: null, code: null } }),
  models: (_, ids) => ({ object: 'list', data: [...ids, 'text-embedding-3-small'].map(id => ({ id, object: 'model' })) }),
  read(body, _, kind) {
    only(body, ['model', 'messages', 'stream', 'stream_options', 'tools']);
    assert.deepEqual([body.stream, body.stream_options], [true, { include_usage: true }]);
    assert.notEqual(body.tools?.length, 0, 'tools must not be empty');
    const tools = (body.tools ?? []).map(tool => {
      assert.equal(tool.type, 'function');
      only(tool.function, ['name', 'description', 'parameters']);
      return toolName(tool.function.name, tool.function.parameters);
    });
    const system = body.messages[0].role === 'system' ? body.messages[0].content : '';
    const messages = body.messages.slice(system ? 1 : 0).map(message => {
      const { role, content, tool_calls: calls } = message;
      const reasoning = kind === 'deepseek' ? ['reasoning_content'] : [];
      only(message, ['role', 'content', ...{ user: [], tool: ['tool_call_id'], assistant: ['tool_calls', ...reasoning] }[role]]);
      const urls = Array.isArray(content) ? content.flatMap(part => part.image_url?.url ?? []) : [];
      assert.ok(!urls.length || (role === 'user' && kind !== 'deepseek'), 'unknown variant in content');
      assert.notEqual(calls?.length, 0, 'tool_calls must not be empty');
      if (calls && kind === 'deepseek') assert.equal(typeof message.reasoning_content, 'string', 'reasoning_content must be passed back');
      return {
        role,
        id: message.tool_call_id,
        text: textOf(content),
        images: urls.map(imageAt),
        calls: calls?.map(call => ({ id: call.id, name: call.function.name, arguments: JSON.parse(call.function.arguments) })),
      };
    });
    return { system, tools, messages: inOrder(messages) };
  },
  events({ text, calls, thinking, stop, usage }, kind) {
    const chunk = (delta, reason = null) => data({ object: 'chat.completion.chunk', choices: [{ index: 0, delta, finish_reason: reason }], usage: null });
    const piece = (index, rest) => chunk({ tool_calls: [{ index, ...rest }] });
    const [start, end] = halves(text);
    const thought = thinking && kind !== 'openai' ? [chunk({ [kind === 'ollama' ? 'reasoning' : 'reasoning_content']: thinking })] : [];
    const reason = { length: 'length', refused: 'content_filter' }[stop] ?? (calls.length && kind !== 'ollama' ? 'tool_calls' : 'stop');
    const counts = usage && { prompt_tokens: usage.input, completion_tokens: usage.output, prompt_tokens_details: { cached_tokens: usage.cached ?? 0 } };
    return {
      first: [
        ': keep-alive\n\n',
        chunk({ role: 'assistant', content: '' }),
        ...thought,
        chunk({ content: start }),
        ...calls.map(({ id, name }, at) => piece(at, { id, type: 'function', function: { name, arguments: '' } })),
      ],
      rest: [
        chunk({ content: end }),
        ...[0, 1].flatMap(half => calls.map((call, at) => piece(at, { function: { arguments: halves(asText(call.arguments))[half] } }))),
        chunk({}, reason),
        ...(usage ? [data({ choices: [], usage: counts })] : []),
        'data: [DONE]\n\n',
      ],
    };
  },
};

/** OpenAI's newer models take tools only here. */
export const responses = {
  error: openai.error,
  read(body) {
    only(body, ['model', 'instructions', 'input', 'tools', 'store', 'include', 'stream']);
    assert.deepEqual([body.stream, body.store], [true, false]);
    const content = parts => ({
      text: textOf(parts),
      images: typeof parts === 'string' ? [] : parts.flatMap(part => (part.type === 'input_image' ? imageAt(part.image_url) : [])),
    });
    const messages = [];
    const assistant = () => {
      if (messages.at(-1).role !== 'assistant') messages.push({ role: 'assistant', text: '', images: [], calls: [] });
      return messages.at(-1);
    };
    for (const item of body.input) {
      if (item.type === 'reasoning') assert.equal(item.encrypted_content, SIGNATURE, 'items are not stored');
      else if (item.type === 'function_call') assistant().calls.push({ id: item.call_id, name: item.name, arguments: JSON.parse(item.arguments) });
      else if (item.type === 'function_call_output') messages.push({ role: 'tool', id: item.call_id, ...content(item.output) });
      else if (item.role === 'assistant') assistant().text += textOf(item.content);
      else messages.push({ role: item.role, ...content(item.content) });
    }
    const tools = body.tools.map(tool => {
      assert.deepEqual([tool.type, tool.strict], ['function', false]);
      return toolName(tool.name, tool.parameters);
    });
    return { system: body.instructions, tools, messages: inOrder(messages) };
  },
  events({ text, calls, stop, usage }) {
    const event = (type, rest) => `event: response.${type}\n${data({ type: `response.${type}`, ...rest })}`;
    const done = item => event('output_item.done', { item });
    const [start, end] = halves(text).map(delta => event('output_text.delta', { delta }));
    const counts = usage && { input_tokens: usage.input, input_tokens_details: { cached_tokens: usage.cached ?? 0 }, output_tokens: usage.output };
    const reason = { length: 'max_output_tokens', refused: 'content_filter' }[stop];
    return {
      first: [event('created', { response: { error: null } }), done({ type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: SIGNATURE }), start],
      rest: [
        end,
        done({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }),
        ...calls.map(({ id, name, arguments: args }) => done({ type: 'function_call', call_id: id, name, arguments: asText(args) })),
        event(reason ? 'incomplete' : 'completed', { response: { usage: counts, incomplete_details: reason && { reason } } }),
      ],
    };
  },
};

export const anthropic = {
  version: 'v1',
  path: () => 'messages',
  key: headers => headers['anthropic-dangerous-direct-browser-access'] === 'true' && headers['x-api-key'],
  error: message => ({ type: 'error', error: { type: 'api_error', message } }),
  models(request, ids) {
    const at = ids.indexOf(query(request).get('after_id')) + 1;
    return { data: [{ type: 'model', id: ids[at], max_input_tokens: 200_000 }], has_more: at + 1 < ids.length, last_id: ids[at] };
  },
  read(body, request) {
    only(body, ['model', 'max_tokens', 'system', 'messages', 'stream', 'tools']);
    assert.ok(request.headers['anthropic-version'] === '2023-06-01' && body.stream === true && body.max_tokens > 0);
    const tools = (body.tools ?? []).map(tool => {
      only(tool, ['name', 'description', 'input_schema']);
      return toolName(tool.name, tool.input_schema);
    });
    const FIELDS = { text: ['text'], image: ['source'], thinking: ['thinking', 'signature'], tool_use: ['id', 'name', 'input'], tool_result: ['tool_use_id', 'content', 'is_error'] };
    const content = blocks => {
      if (typeof blocks === 'string') return { text: blocks, images: [] };
      for (const block of blocks) {
        only(block, ['type', 'cache_control', ...FIELDS[block.type]]);
        if (block.type === 'text') assert.ok(block.text.trim(), 'text content blocks must be non-empty');
        if (block.type === 'thinking') assert.ok(block.signature === SIGNATURE && block === blocks[0], 'invalid thinking block');
      }
      return { text: textOf(blocks), images: blocks.flatMap(({ source }) => (source ? image(source.media_type, source.data) : [])) };
    };
    const ids = new Set();
    const messages = body.messages.flatMap(({ role, content: blocks }, at) => {
      assert.ok(role === (at % 2 ? 'assistant' : 'user') && blocks.length, 'roles must alternate, and have content');
      const [own, of] = [content(blocks), type => blocks.filter(block => block.type === type)];
      const calls = of('tool_use').map(({ id, name, input }) => {
        assert.ok(/^[\w-]+$/.test(id) && !ids.has(id) && ids.add(id) && isObject(input), 'tool_use needs a plain, unique id and an object');
        return { id, name, arguments: input };
      });
      if (role === 'assistant') return { role, ...own, calls };
      assert.deepEqual(blocks.slice(0, of('tool_result').length), of('tool_result'), 'results must come first');
      const results = of('tool_result').map(it => ({ role: 'tool', id: it.tool_use_id, ...content(it.content), failed: it.is_error }));
      return own.text || own.images.length ? [...results, { role, ...own }] : results;
    });
    return { system: body.system ?? '', tools, messages: inOrder(messages) };
  },
  events({ text, calls, thinking, stop, usage }) {
    const event = (type, rest) => `event: ${type}\n${data({ type, ...rest })}`;
    const blocks = [
      ...(thinking ? [[{ type: 'thinking', thinking: '' }, { type: 'thinking_delta', thinking }, { type: 'signature_delta', signature: SIGNATURE }]] : []),
      ...(text ? [[{ type: 'text', text: '' }, ...halves(text).map(text => ({ type: 'text_delta', text }))]] : []),
      ...calls.map(({ id, name, arguments: args }) => [
        { type: 'tool_use', id, name, input: {} },
        ...halves(asText(args)).map(piece => ({ type: 'input_json_delta', partial_json: piece })),
      ]),
    ].flatMap(([block, ...deltas], index) => [
      event('content_block_start', { index, content_block: block }),
      ...deltas.map(delta => event('content_block_delta', { index, delta })),
      event('content_block_stop', { index }),
    ]);
    const counts = usage && { input_tokens: usage.input - (usage.cached ?? 0), cache_read_input_tokens: usage.cached ?? 0, output_tokens: 1 };
    const reason = { length: 'max_tokens', refused: 'refusal' }[stop] ?? (calls.length ? 'tool_use' : 'end_turn');
    const half = thinking ? 6 : 2;
    return {
      first: [event('message_start', { message: { role: 'assistant', content: [], usage: counts } }), event('ping'), ...blocks.slice(0, half)],
      rest: [...blocks.slice(half), event('message_delta', { delta: { stop_reason: reason }, usage: usage && { output_tokens: usage.output } }), event('message_stop')],
    };
  },
};

function geminiSchema(schema) {
  only(schema, ['type', 'description', 'enum', 'items', 'properties', 'required']);
  assert.equal(typeof schema.type, 'string');
  if (schema.type === 'array') geminiSchema(schema.items);
  if (schema.type === 'object') assert.ok(Object.values(schema.properties).map(geminiSchema).length, 'properties should be non-empty');
}

export const gemini = {
  version: 'v1beta',
  path: model => `models/${model}:streamGenerateContent`,
  key: headers => headers['x-goog-api-key'],
  error: message => ({ error: { code: 400, message, status: 'INVALID_ARGUMENT' } }),
  models(request, ids) {
    const at = Number(query(request).get('pageToken'));
    const model = { name: `models/${ids[at]}`, inputTokenLimit: 1_048_576, supportedGenerationMethods: ['generateContent'] };
    const other = { name: 'models/aqa', supportedGenerationMethods: ['generateAnswer'] };
    return { models: [model, other], nextPageToken: at + 1 < ids.length ? String(at + 1) : undefined };
  },
  read(body, request) {
    only(body, ['systemInstruction', 'contents', 'tools']);
    assert.equal(query(request).toString(), 'alt=sse');
    const tools = (body.tools?.[0].functionDeclarations ?? []).map(({ name, parameters, ...rest }) => {
      only(rest, ['description']);
      if (parameters) geminiSchema(parameters);
      return toolName(name, parameters ?? { type: 'object' });
    });
    const messages = body.contents.flatMap(({ role, parts }, at) => {
      assert.ok(role === (at % 2 ? 'model' : 'user') && parts.length, 'roles must alternate, and have parts');
      for (const part of parts) {
        only(part, ['text', 'inlineData', ...(at % 2 ? ['functionCall', 'thoughtSignature'] : ['functionResponse'])]);
        assert.notEqual(part.text, '');
      }
      const own = { text: textOf(parts), images: parts.flatMap(({ inlineData: it }) => (it ? image(it.mimeType, it.data) : [])) };
      const called = parts.filter(part => part.functionCall);
      if (called.length) assert.ok([SIGNATURE, 'skip_thought_signature_validator'].includes(called[0].thoughtSignature), 'a call is missing its thought_signature');
      // Results are matched to calls by name and order.
      if (at % 2) return { role: 'assistant', ...own, calls: called.map(({ functionCall: { name, args } }) => ({ id: name, name, arguments: args })) };
      const results = parts.flatMap(part => part.functionResponse ?? []).map(({ name, response }) => {
        assert.ok(isObject(response));
        return { role: 'tool', id: name, text: response.output ?? response.error, images: [], failed: 'error' in response };
      });
      return own.text || own.images.length ? [...results, { role, ...own }] : results;
    });
    return { system: textOf(body.systemInstruction?.parts ?? ''), tools, messages: inOrder(messages) };
  },
  events({ text, calls, thinking, stop, usage }) {
    const chunk = (parts, finishReason, usageMetadata) =>
      data({ candidates: [{ content: { role: 'model', parts }, finishReason }], usageMetadata }).replaceAll('\n', '\r\n');
    const [start, end] = halves(text);
    // It keeps to the declared schema, in which an object of free form is a string.
    const flat = args => Object.fromEntries(Object.entries(args).map(([name, it]) => [name, typeof it === 'object' ? JSON.stringify(it) : it]));
    const called = calls.map(({ name, arguments: args }, at) => ({ functionCall: { name, args: flat(args) }, thoughtSignature: at ? undefined : SIGNATURE }));
    const counts = usage && { promptTokenCount: usage.input, cachedContentTokenCount: usage.cached, candidatesTokenCount: usage.output - 1, thoughtsTokenCount: 1 };
    return {
      first: [chunk([...(thinking ? [{ text: thinking, thought: true }] : []), { text: start }])],
      rest: [chunk([{ text: end }, ...called], { length: 'MAX_TOKENS', refused: 'SAFETY' }[stop] ?? 'STOP', counts ?? undefined)],
    };
  },
};
