// Runs the real binary, as a shell or an MCP client does, in a home folder of its own.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { devtools } from './devtools.mjs';
import { display } from './display.mjs';
import { removeFolder } from './files.mjs';
import { pair } from './pair.mjs';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const BINARY = resolve(process.env.TABWIRE_BIN ?? resolve(ROOT, process.env.CARGO_TARGET_DIR ?? 'target', 'debug/tabwire'));
/** The resolver rule keeps the browser on this machine. */
export const CHROMIUM_ARGS = [
  '--disable-gpu',
  '--disable-quic',
  '--remote-debugging-port=0',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
];
const LIMIT_MS = 120_000;

/** An empty home folder with no browser. Commands run in `cwd`, which is so the folder that uploads may come from. */
export function scratch({ env: extraEnv, chromiumArgs = [], binary = BINARY, limitMs = LIMIT_MS } = {}) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'tw-')));
  const cwd = join(dir, 'work');
  mkdirSync(cwd);
  const env = {
    PATH: process.env.PATH,
    HOME: dir,
    LANG: 'C.UTF-8',
    TABWIRE_HOME: join(dir, 'state'),
    TABWIRE_CHROMIUM: process.env.TABWIRE_CHROMIUM ?? '',
    TABWIRE_CHROMIUM_ARGS: [...CHROMIUM_ARGS, ...chromiumArgs].join('\n'),
    ...extraEnv,
  };
  const closers = [];

  /** `printed()` is the command's output so far, and `done` gives `{status, stdout, stderr}`. */
  function run(args, timeout) {
    let printed = '', child;
    const done = new Promise(resolve => {
      child = execFile(binary, args.map(String), { env, cwd, timeout, maxBuffer: 1 << 28 }, (error, stdout, stderr) => {
        resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr });
      });
    });
    child.stdin.end();
    child.stdout.on('data', text => (printed += text));
    // A server writes in the home folder as it ends.
    closers.push(() => child.kill() && done);
    return { done, printed: () => printed };
  }
  const cli = (...args) => run(args, limitMs).done;

  /** Runs a command that must succeed, and gives what it printed. */
  async function ok(...args) {
    const { status, stdout, stderr } = await cli(...args);
    assert.equal(status, 0, `tabwire ${args.join(' ').slice(0, 200)}\n${stdout}${stderr}`);
    return stdout.trimEnd();
  }

  return {
    dir,
    cwd,
    env,
    /** Starts a command that lasts until `close`, such as a server. */
    start: (...args) => run(args, 0),
    cli,
    ok,
    /** The `--json` result of a command that must succeed. */
    json: async (...args) => JSON.parse(await ok(...args, '--json')),
    /** The structured result of a tool; after a failure it holds `error` and `code`. */
    call: async (tool, args = {}, ...flags) => JSON.parse((await cli('call', tool, JSON.stringify(args), '--json', ...flags)).stdout),
    /** Connects the official MCP client to `tabwire mcp ...args`. Each connection is an agent. */
    async mcp(...args) {
      const agent = await connect({ command: binary, args: ['mcp', ...args], env, cwd });
      closers.push(agent.close);
      return agent;
    },
    /** Reaches the private browser's worker and pages. Give `profileDir` for a kept profile. */
    async devtools(profileDir) {
      const folder = join(env.TABWIRE_HOME, 'private');
      const client = await devtools(profileDir ?? join(folder, readdirSync(folder)[0], 'profile'));
      closers.push(client.close);
      return client;
    },
    /** Has `close` do this too, before whatever was started earlier. */
    onClose: closer => closers.push(closer),
    async close() {
      for (const close of closers.splice(0).reverse()) await close();
      await removeFolder(dir);
    },
  };
}

/**
 * A `scratch` with a private browser. `args` go to `tabwire launch`. A headed one gets its own `display`.
 * With `link: 'ws'` it is paired with `tw.server`, and has no native host.
 */
export async function launch({ headed = false, args = [], link = process.env.TABWIRE_TEST_LINK, ...options } = {}) {
  const tw = scratch(options);
  if (headed) {
    tw.display = await display();
    tw.env.DISPLAY = tw.display.name;
    tw.onClose(tw.display.close);
  }
  // Over a socket the browser is like the user's own, so the agent that launched it would not find it.
  const owner = link === 'ws' ? ['--agent', 'launcher'] : [];
  tw.onClose(() => tw.cli('quit', ...owner));
  try {
    await tw.ok('launch', ...(headed ? ['--headed'] : []), ...args, ...owner);
    if (link === 'ws') await pair(tw);
  } catch (error) {
    await tw.close();
    throw error;
  }
  return tw;
}

/** The official MCP client: over HTTP to an address, or else over stdio. */
export async function connect(server) {
  const transport = typeof server === 'string' ? new StreamableHTTPClientTransport(new URL(server)) : new StdioClientTransport({ ...server, stderr: 'inherit' });
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport, { timeout: LIMIT_MS });

  /** Gives `{ok, text, image}`. `options` are the SDK's: `signal`, `onprogress`. */
  async function call(name, args = {}, options = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { timeout: LIMIT_MS, ...options });
    const text = content.filter(part => part.type === 'text').map(part => part.text).join('\n');
    return { ok: !isError, text, image: content.find(part => part.type === 'image') };
  }
  const expecting = ok => async (name, args) => {
    const reply = await call(name, args);
    assert.equal(reply.ok, ok, `${name} ${ok ? 'failed' : 'should have failed'}: ${reply.text}`);
    return reply.text;
  };
  return {
    client,
    pid: transport.pid,
    call,
    /** The text of a call that must succeed. */
    ok: expecting(true),
    /** The text of a call that must fail. */
    fails: expecting(false),
    close: () => client.close(),
  };
}
