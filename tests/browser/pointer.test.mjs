import assert from 'node:assert/strict';
import { pageSuite, refOf, shape } from '../support/index.mjs';

const { onPage } = pageSuite({
  pages: {
    '/keypad': `<body style="margin:0">${[...'123456789'].map(n => `<button style="width:33%;height:60px" onclick="top.postMessage('${n}', '*')">Key ${n}</button>`).join('')}`,
    '/middle': '<p style="height:900px">Long</p><iframe src="{{site}}/keypad" style="border:9px solid;padding:7px"></iframe>',
  },
});
const FRAME_RECORDER = '<script>onmessage = event => { did(event.data); heard.textContent = "Heard " + event.data }</script><p id="heard"></p>';
const frameClick = async ({ ok, record }) => {
  await ok('click', { ref: 'Key 8' });
  await ok('wait_for', { text: 'Heard' });
  assert.deepEqual(await record(), ['8']);
};

onPage('a click is one trusted click, and says when nothing came of it', '<button onclick="did(event.isTrusted)">Pay</button>', async ({ ok, record }) => {
  assert.equal(shape(await ok('click', { ref: 'Pay' })), 'clicked e\nnothing has changed yet');
  assert.deepEqual(await record(), [true]);
});

onPage('double and right clicks', '<p ondblclick="did(event.detail)" oncontextmenu="did(event.button); return false">Report</p>', async ({ ok, record }) => {
  await ok('click', { ref: 'Report', count: 2 });
  await ok('click', { ref: 'Report', button: 'right' });
  assert.deepEqual(await record(), [2, 2]);
});

onPage('a covered control is refused, with the way out', `<button onclick="did('save')">Save</button>
  <div style="position:fixed;inset:0;background:#0008" onclick="did('veil')"></div>
  <div role="dialog" aria-label="Cookies" style="position:fixed;top:40%;background:#fff"><button>Accept</button></div>`, async ({ fails, record }) => {
  assert.equal(shape(await fails('click', { ref: 'Save' })), 'e button "Save" is under dialog "Cookies". Nothing was done. In it:\ne button "Accept"');
  assert.deepEqual(await record(), []);
});

onPage('a cover that appears under the pointer gets no click', `<button onmouseenter="trap.hidden = false" onclick="did('open')">Open</button>
  <div id="trap" hidden style="position:fixed;inset:0" onpointerdown="did('trap')" onclick="did('trap')">Advert</div>`, async ({ fails, record }) => {
  assert.match(await fails('click', { ref: 'Open' }), /is under a layer "Advert"/);
  assert.deepEqual(await record(), []);
});

onPage('a partly covered control is clicked where it is free', `<button style="width:300px;height:40px" onclick="did('wide')">Wide</button>
  <div style="position:absolute;left:60px;top:0;width:200px;height:80px" onclick="did('badge')"></div>`, async ({ ok, record }) => {
  await ok('click', { ref: 'Wide' });
  assert.deepEqual(await record(), ['wide']);
});

onPage('a card is clicked beside the button in its middle', `<div style="cursor:pointer;width:300px;height:90px;display:grid;place-items:center" onclick="did(event.target.localName === 'button')">
  <span style="position:absolute;left:12px">Invoice 7</span><button>Delete</button></div>`, async ({ ok, look, record }) => {
  await ok('click', { ref: refOf(look, 'clickable') });
  assert.deepEqual(await record(), [false]);
});

onPage('disabled in any of its ways is refused', `<fieldset disabled><button>One</button></fieldset><div role="button" aria-disabled="true" onclick="did(2)">Two</div>
  <a href="#x" style="pointer-events:none">Three</a>`, async ({ fails, record }) => {
  assert.match(await fails('click', { ref: 'One' }), /is disabled/);
  assert.match(await fails('click', { ref: 'Two' }), /is disabled/);
  assert.match(await fails('click', { ref: 'Three' }), /does not take the pointer/);
  assert.deepEqual(await record(), []);
});

onPage('a tall fixed bar, smooth scrolling and a sideways panel', `<style>html { scroll-behavior:smooth }</style>
  <div style="position:fixed;inset:0 0 45%;background:#ccc" onclick="did('bar')"></div><div style="height:3000px"></div>
  <div style="width:200px;overflow:auto;white-space:nowrap"><span style="display:inline-block;width:2000px"></span><button onclick="did('far')">Far</button></div><div style="height:3000px"></div>`, async ({ ok, record }) => {
  await ok('click', { ref: 'Far' });
  assert.deepEqual(await record(), ['far']);
});

onPage('a target that a script is moving is clicked once it lands', `<button id="go" style="position:absolute" onclick="did(left)">Catch</button><script>
  left = 0; slide = () => { go.style.left = (left += 30) + 'px'; if (left < 300) requestAnimationFrame(slide) }</script>`, async ({ ok, look, record }) => {
  await ok('evaluate', { js: 'slide()' });
  await ok('click', { ref: refOf(look, 'Catch') });
  assert.deepEqual(await record(), [300]);
});

onPage('a target that pulses for ever is still clicked', `<style>@keyframes pulse { to { scale:1.1 } }</style>
  <button style="animation:pulse .3s infinite alternate" onclick="did(1)">Live</button>`, async ({ ok, record }) => {
  await ok('click', { ref: 'Live' });
  assert.deepEqual(await record(), [1]);
});

onPage('a name that fits several is refused, and its row picks one', `<table>${['Ada Lovelace', 'Ada', 'Alan'].map(name => `<tr><td>${name}<td><button onclick="did('${name}')">Remove</button>`).join('')}</table>`, async ({ ok, fails, record }) => {
  assert.match(shape(await fails('click', { ref: 'Remove' })), /fits 3 elements.*\ne button "Remove" in "Ada Lovelace"\ne button "Remove" in "Ada"\n/);
  await ok('click', { ref: '"Remove" in "Ada"' });
  assert.match(await fails('click', { ref: 'Remo' }), /Nothing on the page is named "Remo"/);
  assert.deepEqual(await record(), ['Ada']);
});

onPage('targets by role, selector and point', `<a href="#a" onclick="did('link')">Go</a> <button onclick="did('button')">Go</button>
  <canvas style="position:absolute;left:100px;top:100px" onclick="did([event.offsetX, event.offsetY])"></canvas>`, async ({ ok, fails, record }) => {
  for (const ref of ['button:Go', 'css:a', 'at:130,150']) await ok('click', { ref });
  assert.match(await fails('click', { ref: 'css:a[' }), /not a valid CSS selector/);
  assert.deepEqual(await record(), ['button', 'link', [30, 50]]);
});

onPage('a row that now shows another record refuses its old ref', `<div>${[1, 2, 3].map(n => `<div class="row"><span>Order <b>10${n}</b></span> <button onclick="did(1)">Refund</button></div>`).join('')}</div>`, async ({ ok, fails, look, record }) => {
  await ok('evaluate', { js: 'document.querySelectorAll("b").forEach(b => b.textContent = +b.textContent + 1)' });
  assert.match(await fails('click', { ref: refOf(look, '"Order 102"') }), /has become something else/);
  assert.deepEqual(await record(), []);
});

onPage('a control that renames itself when clicked keeps its ref', '<button onclick="this.textContent = this.textContent === \'Play\' ? \'Pause\' : \'Play\'">Play</button>', async ({ ok, look }) => {
  const ref = refOf(look, 'Play');
  assert.equal(await ok('click', { ref }), `clicked ${ref}\n~ ${ref} button "Pause"`);
  assert.equal(await ok('click', { ref }), `clicked ${ref}\n~ ${ref} button "Play"`);
});

onPage('a frame that is turned and zoomed', `${FRAME_RECORDER}<div style="zoom:.8"><iframe src="{{other}}/keypad" height="200" style="margin:80px;transform:rotate(90deg)"></iframe></div>`, frameClick);
onPage('a frame far down inside another site\'s frame', `${FRAME_RECORDER}<p style="height:1500px"></p><iframe src="{{other}}/middle" width="500"></iframe>`, frameClick);
onPage('a frame inside a closed shadow root', `${FRAME_RECORDER}<div id="host"></div><script>host.attachShadow({ mode: 'closed' }).innerHTML = '<iframe height="200" src="{{other}}/keypad"></iframe>'</script>`, frameClick);

onPage('a cover over a frame is seen from inside it', `${FRAME_RECORDER}<iframe src="{{other}}/keypad" height="200"></iframe><div style="position:fixed;inset:0" onclick="did('cover')">Sign in first</div>`, async ({ fails, record }) => {
  assert.match(await fails('click', { ref: 'Key 8' }), /is under a layer "Sign in first"/);
  assert.deepEqual(await record(), []);
});

onPage('hover brings up a menu, and a row\'s faded buttons work', `<style>nav a { display:none } nav:hover a { display:block } li button { opacity:0 } li:hover button { opacity:1 }</style>
  <nav><button>Shop</button><a href="#k">Kettles</a></nav><ul><li>Memo <button onclick="did('memo')">Archive</button><li>Note <button onclick="did('note')">Archive</button></ul>`, async ({ ok, record }) => {
  await ok('hover', { ref: 'Note' });
  assert.equal(shape(await ok('hover', { ref: 'Shop' })), 'hovering over e\n+ e link "Kettles"');
  await ok('click', { ref: '"Archive" in "Memo"' });
  assert.deepEqual(await record(), ['memo']);
});

onPage('scrolling tells how far it went, and when it is at the end', '<div aria-label="Log" style="height:100px;overflow:auto"><p style="height:300px;margin:0">Lines</p></div>', async ({ ok }) => {
  assert.equal(await ok('scroll', { ref: 'Log', dy: 500 }), 'scrolled 200 px, at 200 of 200');
  assert.match(await ok('scroll', { ref: 'Log', dy: 500 }), /^did not scroll: it is at its end/);
});

onPage('native drag and drop to a place out of view', `<p draggable="true" ondragstart="event.dataTransfer.setData('text/plain', 'card')">Card</p><div style="height:1500px"></div>
  <div style="height:80px" ondragover="return false" ondrop="did(event.dataTransfer.getData('text/plain')); return false">Done pile</div>`, async ({ ok, record }) => {
  await ok('drag', { ref: 'Card', to: 'Done pile' });
  assert.deepEqual(await record(), ['card']);
});

onPage('a drag made of pointer events, which reorders a list', `<ul id="list" style="user-select:none">${['One', 'Two', 'Three'].map(word => `<li style="cursor:grab;height:40px">${word}`).join('')}</ul><script>
  list.onpointerdown = down => onpointerup = up => document.elementFromPoint(up.x, up.y).after(down.target)</script>`, async ({ ok, value }) => {
  assert.match(shape(await ok('drag', { ref: 'One', to: 'Three' })), /^dragged e to e: it has moved/);
  assert.equal(await value('list.innerText'), 'Two\nThree\nOne');
});

onPage('a ring is clicked on its line', '<svg width="200" height="200"><circle role="button" aria-label="Ring" cx="100" cy="100" r="80" fill="none" stroke="red" stroke-width="8" onclick="did(1)"/></svg>', async ({ ok, record }) => {
  await ok('click', { ref: 'Ring' });
  assert.deepEqual(await record(), [1]);
});

onPage('a native drag comes in over the edge of its destination', `<div draggable="true" style="width:100px">Card</div>
  <div style="margin:50px;width:400px;height:40px" ondragover="event.preventDefault(); this.entered ??= event.offsetX < 100 || event.offsetY < 8" ondrop="did(this.entered)">Pile</div>`, async ({ ok, record }) => {
  await ok('drag', { ref: 'Card', to: 'Pile' });
  assert.deepEqual(await record(), [true]);
});

onPage('a click outlasts a page that undoes the scrolling for a while', `<div id="list" style="height:60px;overflow:auto"><p style="height:300px"></p><button onclick="did('Far')">Far</button></div>
  <script>let undone = 0; addEventListener('pointermove', () => undone++ < 4 && list.scrollTo(0, 0))</script>`, async ({ ok, record }) => {
  await ok('click', { ref: 'Far' });
  assert.deepEqual(await record(), ['Far']);
});
