// A DevTools client, for what no tool may do: reach the extension's worker and pages, and play the user.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import WebSocket from 'ws';
import { until } from './wait.mjs';

const CLOSED = 'the page has closed';

/** Connects to the Chromium that was started on `profileDir` with `--remote-debugging-port=0`. */
export async function devtools(profileDir) {
  const socket = await until(async () => {
    const [port, path] = readFileSync(join(profileDir, 'DevToolsActivePort'), 'utf8').split('\n');
    const socket = new WebSocket(`ws://127.0.0.1:${port}${path}`);
    await once(socket, 'open');
    return socket;
  });
  const waiting = new Map();
  let lastId = 0;
  socket.on('message', text => {
    const message = JSON.parse(text);
    waiting.get(message.id)?.(message);
    // Chrome leaves unanswered what was sent to a page that has closed.
    if (message.method !== 'Target.detachedFromTarget') return;
    for (const answer of waiting.values()) if (answer.sessionId === message.params.sessionId) answer({ error: { message: CLOSED } });
  });
  socket.on('close', () => waiting.forEach(answer => answer({ error: { message: 'the browser has gone' } })));

  async function send(method, params = {}, sessionId = undefined) {
    const id = ++lastId;
    const { result, error } = await new Promise(answer => {
      waiting.set(id, Object.assign(answer, { sessionId }));
      setTimeout(answer, 30_000, { error: { message: 'no answer in 30 s' } }).unref();
      socket.send(JSON.stringify({ id, method, params, sessionId }), error => error && answer({ error }));
    });
    waiting.delete(id);
    // A click may well close its own window.
    if (error && !(error.message === CLOSED && params.type === 'mouseReleased')) throw new Error(`${method}: ${error.message}`);
    return result;
  }

  const targets = async () => (await send('Target.getTargets')).targetInfos;

  /** Waits for a target that `fits`, and attaches to it. */
  async function attach(fits, limitMs = undefined) {
    const { targetId, url } = await until(async () => (await targets()).find(fits), limitMs);
    const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
    async function evaluate(expression) {
      const options = { expression, awaitPromise: true, returnByValue: true, userGesture: true };
      const { result, exceptionDetails: thrown } = await send('Runtime.evaluate', options, sessionId);
      if (thrown) throw new Error(thrown.exception?.description ?? thrown.text);
      return result.value;
    }
    return {
      targetId,
      url,
      evaluate,
      send: (method, params) => send(method, params, sessionId),
      detach: () => send('Target.detachFromTarget', { sessionId }),
      /** A real click on the element that `selector` finds, or on the first of them whose text matches `text`. */
      async click(selector, text = /(?:)/) {
        const point = await until(() => evaluate(`{
          const element = [...document.querySelectorAll(${JSON.stringify(selector)})].find(e => ${text}.test(e.textContent));
          element.scrollIntoView({ block: 'center' });
          const box = element.getBoundingClientRect();
          box.width && { x: box.x + box.width / 2, y: box.y + box.height / 2 };
        }`));
        for (const type of ['mousePressed', 'mouseReleased']) {
          await send('Input.dispatchMouseEvent', { type, ...point, button: 'left', clickCount: 1 }, sessionId);
        }
      },
    };
  }

  const isWorker = target => target.type === 'service_worker' && target.url.endsWith('/loader.js');
  async function worker() {
    const session = await attach(isWorker);
    await until(() => session.evaluate('Boolean(chrome.runtime.id)'));
    return session;
  }

  return {
    send,
    targets,
    attach,
    worker,
    /** Opens the real toolbar popup. */
    async popup() {
      const session = await worker();
      const url = await session.evaluate('chrome.action.getPopup({})');
      await until(() => session.evaluate('chrome.action.openPopup().then(() => true)'));
      await session.detach();
      return attach(target => target.url === url);
    },
    /** Stops the service worker, as Chrome may at any time. */
    async stopWorker() {
      await send('Target.closeTarget', { targetId: (await until(async () => (await targets()).find(isWorker))).targetId });
    },
    /** Reloads the extension, as an update does. */
    async reloadExtension() {
      const session = await worker();
      await session.evaluate('void setTimeout(() => chrome.runtime.reload())').catch(() => {});
      await session.detach().catch(() => {});
      await until(async () => (await targets()).every(target => target.targetId !== session.targetId));
    },
    close: () => socket.terminate(),
  };
}
