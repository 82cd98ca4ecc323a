// Pages far beyond real use. Each call ends, with the truth or with what was left out, and the next page works.
// Those that take long are in tests/soak/monsters.mjs.
import assert from 'node:assert/strict';
import { until } from '../support/index.mjs';
import { FIRST, monsterSuite } from '../support/monsters.mjs';

const { onPage } = monsterSuite();

onPage('5,000 levels', `${FIRST}<script>
  let at = document.body;
  // Chrome itself crashes on laying out many more than these.
  for (let n = 0; n < 5000; n++) (at = at.appendChild(document.createElement('div'))).hidden = n === 1000;</script><button>Last</button>`, async ({ ok, fails, look }) => {
  assert.match(look, /button "Last"[^]*too large to read whole/);
  assert.match(await ok('click', { ref: 'First' }), /Pressed/);
  assert.match(await fails('click', { ref: 'Deep' }), /too large to read whole, and nothing in the part read is named "Deep"/);
  assert.match(await fails('wait_for', { text: 'no-text:Deep', timeout_ms: 1 }), /did not hold[^]*too large/);
});

onPage('endless alerts', '<button onclick="for (;;) alert(1)">Nag</button>', async ({ call }) => {
  await call('click', { ref: 'Nag' });
  await until(async () => /an alert dialog is open/.test((await call('snapshot')).text));
});

onPage('endless questions', `<button onclick="for (;;) confirm('Sure?')">Nag</button>`, async ({ ok, call }) => {
  assert.match(await ok('click', { ref: 'Nag' }), /Sure\?/);
  await call('dialog', { accept: false });
  await until(async () => /Sure\?/.test((await call('snapshot')).text));
});

onPage('a page that hangs is left for a new tab', `<button onclick="const request = new XMLHttpRequest(); request.open('GET', '/never', false); request.send()">Hang</button>`, async ({ ok, fails, site }) => {
  site.page(() => new Promise(() => {}), '/never');
  assert.match(await fails('click', { ref: 'Hang' }), /outcome is unknown/);
  assert.match(await ok('navigate', { url: site.page(FIRST) }), /tab \d+ does not answer, and was closed[^]*button "First"/);
});
