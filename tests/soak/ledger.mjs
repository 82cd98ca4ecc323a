// The page that counts what really happened, and the comparison of that with what each reply claimed.
import { serve } from '../support/index.mjs';

export const BUTTONS = 20;

// The request is synchronous, so the server has it before any reply is sent, and a crash loses nothing.
const page = owner => `<title>Desk of ${owner}</title><script>
  function did(what) {
    const request = new XMLHttpRequest();
    request.open('POST', '/did', false);
    request.send(JSON.stringify(['${owner}', what]));
    last.value++;
  }</script>
  <form onsubmit="did(this.step.value); return false"><label>Step <input name="step"></label><button>Book</button></form>
  ${Array.from({ length: BUTTONS }, (_, n) => `<button onclick="did(${n})">Count ${n}</button>`).join('')}<output id="last">0</output>`;

const NOTHING_DONE = /Nothing was (done|clicked|typed)|nothing was submitted|No key was sent/;

export async function ledger() {
  const steps = new Map();
  /** By agent and button, the step that last went for it. */
  const presses = new Map();
  const faults = [];
  const site = await serve({
    '/desk': request => page(new URL(request.url, site.url()).searchParams.get('owner')),
    '/did'(_, __, body) {
      const [owner, what] = JSON.parse(body);
      const step = steps.get(typeof what === 'number' ? presses.get(`${owner} ${what}`) : what);
      if (!step) faults.push(`${owner}'s page did ${JSON.stringify(what)}, which nobody asked for`);
      else if (step.agent !== owner) faults.push(`${step.id} was done in ${owner}'s tab`);
      else step.done++;
      site.requests.length = 0;
      return '';
    },
  });
  return {
    site,
    deskOf: agent => site.url(`/desk?owner=${agent}`),
    /** Notes a step that is about to be sent. Its `reply` is the caller's to fill in. */
    begin(agent, id, button) {
      steps.set(id, { id, agent, done: 0, reply: null });
      if (button !== undefined) presses.set(`${agent} ${button}`, id);
      return steps.get(id);
    },
    accuse: fault => faults.push(fault),
    /** Everything that went against a promise. */
    faults: () => [...new Set(faults), ...[...steps.values()].flatMap(({ id, done, reply }) => {
      if (done > 1) return `${id} was done ${done} times`;
      if (reply?.ok && !done) return `${id} was not done, but the reply says: ${reply.text}`;
      return reply && !reply.ok && done && NOTHING_DONE.test(reply.text) ? `${id} was done, but the reply says: ${reply.text}` : [];
    })],
  };
}
