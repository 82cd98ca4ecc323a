import assert from 'node:assert/strict';
import { afterEach } from 'node:test';
import { pageSuite } from './pages.mjs';

export const FIRST = `<button onclick="did('first'); this.textContent = 'Pressed'">First</button>`;

/** A `pageSuite` under a cap on memory. After each test its tab must close, and the next page work. */
export function monsterSuite() {
  const suite = pageSuite({ pages: { '/frame': '<button>Inner</button>' }, chromiumArgs: ['--js-flags=--max-old-space-size=512'] });
  afterEach(async () => {
    await suite.agent.ok('execute_tool', { tool: 'close_agent_tabs', arguments: { force: true } });
    assert.match((await suite.open(FIRST)).look, /button "First"/);
  });
  return suite;
}
