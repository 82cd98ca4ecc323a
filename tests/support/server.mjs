// `tabwire serve` on a free port, and plain ways to talk to it.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import WebSocket from 'ws';
import { ROOT } from './tabwire.mjs';
import { until } from './wait.mjs';

/** Starts the server in the foreground. `done` gives its exit status. */
export async function startServer(tw, port = 0, ...args) {
  const { printed, done } = tw.start('serve', '--port', port, ...args);
  return { port: Number((await until(() => /127\.0\.0\.1:(\d+)/.exec(printed())))[1]), done };
}

/** One HTTP request, with any headers, which `fetch` would not allow. A shared connection might be one that is closing. */
export async function http(url, { body, ...options } = {}) {
  const agent = new Agent({ keepAlive: true });
  try {
    const [response] = await once(request(String(url).replace(/^ws/, 'http'), { agent, ...options }).end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: Buffer.concat(await response.toArray()).toString() };
  } finally {
    agent.destroy();
  }
}

/** A bare DevTools client. `events` holds every event so far, and `closed` gives `[code, reason]`. */
export async function rawClient(url) {
  const socket = new WebSocket(url);
  const [events, waiting] = [[], new Map()];
  socket.on('message', text => {
    const message = JSON.parse(text);
    if (message.method) events.push(message);
    waiting.get(message.id)?.(message);
  });
  await once(socket, 'open');
  const closed = new Promise(done => socket.on('close', (code, reason) => done([code, String(reason)])).on('error', () => {}));
  const ask = (method, params = {}, sessionId = undefined) => {
    const id = waiting.size + 1;
    socket.send(JSON.stringify({ id, method, params, sessionId }));
    return Promise.race([new Promise(answer => waiting.set(id, answer)), closed.then(why => assert.fail(`${method}: closed, ${why}`))]);
  };
  const using = sessionId => ({
    async send(method, params) {
      const { result, error } = await ask(method, params, sessionId);
      assert.equal(error, undefined, `${method}: ${error?.message}`);
      return result;
    },
    /** The message of a command that must fail. */
    refused: async (method, params) => (await ask(method, params, sessionId)).error?.message ?? assert.fail(`${method} passed`),
  });
  const { send, refused } = using();
  return {
    socket,
    events,
    closed,
    send,
    refused,
    event: (method, fits = () => true) => until(() => events.find(event => event.method === method && fits(event.params))?.params),
    /** Opens a tab, with the events of `domains` on, and waits until `url` has loaded. */
    async open(url, domains = []) {
      const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
      const page = using((await send('Target.attachToTarget', { targetId, flatten: true })).sessionId);
      const evaluate = async expression => (await page.send('Runtime.evaluate', { expression, awaitPromise: true, returnByValue: true })).result.value;
      for (const domain of domains) await page.send(`${domain}.enable`);
      await page.send('Page.navigate', { url });
      await until(() => evaluate(`location.href !== 'about:blank' && document.readyState === 'complete'`));
      return { ...page, targetId, evaluate };
    },
    close: () => socket.terminate(),
  };
}

/** Runs agent-browser's own binary with these first arguments. Its daemon ends with `tw`. */
export function agentBrowser(tw, ...first) {
  const binary = join(ROOT, `node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`);
  const run = async (...args) => (await promisify(execFile)(binary, [...first, ...args], { env: tw.env, cwd: tw.cwd, timeout: 60_000 })).stdout.trim();
  tw.onClose(() => run('close').catch(() => {}));
  return run;
}
