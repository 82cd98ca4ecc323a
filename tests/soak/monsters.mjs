// The monstrous pages that take too long for CI: `node --test tests/soak/monsters.mjs`.
import assert from 'node:assert/strict';
import { refOf } from '../support/index.mjs';
import { FIRST, monsterSuite } from '../support/monsters.mjs';

const { onPage } = monsterSuite();

onPage('a million elements', `${FIRST}<main></main><script>
  const block = Object.assign(document.createElement('div'), { innerHTML: '<b></b>'.repeat(998) + '<a href="#">Link</a>' });
  for (let n = 0; n < 1000; n++) document.querySelector('main').append(block.cloneNode(true))</script><button>Last</button>`, async ({ ok, fails, look, record }) => {
  assert.match(await ok('click', { ref: refOf(look, 'First') }), /Pressed/);
  assert.deepEqual(await record(), ['first']);
  assert.match(await fails('wait_for', { text: 'no-text:Last', timeout_ms: 1 }), /too large/);
});

onPage('500 frames', FIRST + '<iframe src="/frame" width="80" height="40"></iframe>'.repeat(500), async ({ ok }) => {
  const look = await ok('snapshot');
  assert.match(look, /f\d+:e\d+ button "Inner"[^]*too many/);
  assert.match(await ok('click', { ref: refOf(look, 'First') }), /Pressed/);
});

onPage('a busy loop', '<button onclick="for (;;);">Spin</button>', async ({ fails }) => {
  assert.match(await fails('click', { ref: 'Spin' }), /busy since, so its outcome is unknown/);
  assert.match(await fails('snapshot'), /does not answer: a script is busy/);
});
