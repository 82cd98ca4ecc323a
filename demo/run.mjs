// Serves team.html and drives it with the CLI, as an agent with a shell would. `scripts/demo` starts this.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { json } from 'node:stream/consumers';

let members = [
  { name: 'Ada Lovelace', email: 'ada@example.com', role: 'Owner' },
  { name: 'Alan Turing', email: 'alan@example.com', role: 'Member' },
];

const server = createServer(async (request, response) => {
  if (request.url !== '/api/members') {
    return response.setHeader('content-type', 'text/html').end(readFileSync(new URL('team.html', import.meta.url)));
  }
  const member = await json(request).catch(() => ({}));
  if (request.method === 'DELETE') members = members.filter(({ email }) => email !== member.email);
  if (request.method === 'POST') {
    if (!/@.+\./.test(member.email)) return response.writeHead(422).end('{"error": "Enter a whole address"}');
    members.push(member);
  }
  response.end(JSON.stringify({ members }));
});
await once(server.listen(0, '127.0.0.1'), 'listening');

const folder = mkdtempSync(join(tmpdir(), 'demo-'));
const options = { cwd: folder, env: { ...process.env, TABWIRE_HOME: folder } };
const run = args => new Promise(done => {
  execFile(resolve(process.env.TABWIRE_BIN), args, options, (error, out, err) => done({ failed: error, text: out + err }));
});

async function tabwire(...args) {
  console.log(`\n$ tabwire ${args.map(arg => (/[ "]/.test(arg) ? `'${arg}'` : arg)).join(' ')}`);
  const began = performance.now(), { failed, text } = await run(args);
  console.log(`${text.trimEnd()}\n(${Math.round(performance.now() - began)} ms)`);
  return !failed;
}
const must = async (...args) => assert.ok(await tabwire(...args), 'that call should have worked');

process.on('SIGINT', () => run(['quit']));
try {
  await must('launch', ...process.argv.slice(2));
  await must('open', `http://127.0.0.1:${server.address().port}/`);
  // The address is wrong on purpose: the reply shows the page's refusal, with no second look.
  await tabwire('fill', 'Name=Grace Hopper', 'Email=grace@example', 'Role=Admin', 'Send a welcome message=true', '--submit');
  await must('fill', 'Email=grace@example.com', '--submit', 'Send invite', '--until', 'Invited');
  await must('click', '"Remove" in "Alan Turing"');
  await must('dialog', 'true');
  await must('read', '--within', 'css:table');

  assert.deepEqual(members.map(({ name, role, welcome }) => [name, role, welcome]), [
    ['Ada Lovelace', 'Owner', undefined],
    ['Grace Hopper', 'Admin', 'on'],
  ]);
  console.log('\nThe server agrees: Grace Hopper is an admin, and Alan Turing is removed.');
} finally {
  await run(['quit']);
  server.close().closeAllConnections();
  rmSync(folder, { recursive: true, force: true });
}
