// A stand-in for `claude -p`, strict about its arguments and its lines. In the folder that STAND_IN names, it takes each
// answer from script.json and notes each prompt in asked.jsonl.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { chatAnswer } from './models.mjs';

const FIXED = {
  print: true,
  verbose: true,
  'input-format': 'stream-json',
  'output-format': 'stream-json',
  tools: '',
  'strict-mcp-config': true,
  'mcp-config': '{"mcpServers":{}}',
  'setting-sources': '',
  'disable-slash-commands': true,
  'no-session-persistence': true,
  'no-chrome': true,
};
const options = Object.fromEntries(Object.entries(FIXED).map(([name, value]) => [name, { type: typeof value }]));
const text = { type: 'string' };
const { values } = parseArgs({ options: { ...options, print: { type: 'boolean', short: 'p' }, model: text, 'system-prompt': text } });
const { model, 'system-prompt': system, ...fixed } = values;
assert.deepEqual(fixed, FIXED);
assert.ok(model && system);
assert.deepEqual([readdirSync('.'), Object.keys(process.env).filter(name => name.startsWith('CLAUDE'))], [[], []]);

const say = event => console.log(JSON.stringify(event));
const file = name => join(process.env.STAND_IN, name);
say({ type: 'system', subtype: 'init' });
for await (const line of createInterface({ input: process.stdin })) {
  const { type, message } = JSON.parse(line);
  assert.deepEqual([type, message.role, message.content[0].type], ['user', 'user', 'text']);
  const prompt = message.content[0].text;
  appendFileSync(file('asked.jsonl'), `${JSON.stringify({ pid: process.pid, model })}\n`);
  const [next, ...rest] = JSON.parse(readFileSync(file('script.json'), 'utf8'));
  writeFileSync(file('script.json'), JSON.stringify(rest));
  if (next.exit) process.exit(1);
  if (next.hang) continue;
  const result = next.error ?? `Here is my choice:\n\`\`\`json\n${JSON.stringify(chatAnswer(prompt, next))}\n\`\`\``;
  say({ type: 'assistant', message: { content: [{ type: 'text', text: result }] } });
  say({ type: 'result', subtype: 'success', is_error: Boolean(next.error), result });
}
