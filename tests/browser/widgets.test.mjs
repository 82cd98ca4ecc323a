// `fill` on the kinds of widget that component libraries draw.
import assert from 'node:assert/strict';
import { pageSuite } from '../support/index.mjs';

const { onPage } = pageSuite();
const COLOURS = JSON.stringify(['Red', 'Green', 'Blue', 'Dark red']);

onPage('a widget that replaces a hidden select or textarea takes its label', `
  <div><label for="size">Size</label><select id="size" hidden><option>Small<option>Large</select>
    <div style="cursor:pointer;width:200px" onclick="menu.hidden = !menu.hidden"><span id="shown">Small</span></div>
    <div id="menu" hidden onclick="size.value = shown.textContent = event.target.textContent; this.hidden = true"><p>Small</p><p>Large</p></div></div>
  <div><label for="story">Story</label><textarea id="story" hidden></textarea><button>Bold</button>
    <iframe id="editor" srcdoc="<body contenteditable aria-label='Press Alt-0 for help'>"></iframe></div>`, async ({ ok, value }) => {
  assert.match(await ok('snapshot'), /combobox "Size" = "Small"/);
  await ok('fill', { fields: { Size: 'Large', Story: 'Once' } });
  assert.deepEqual(await value('[size.value, editor.contentDocument.body.innerText]'), ['Large', 'Once']);
});

/** Tags before a search box. A click on an option toggles it, Delete takes out the last tag, and the list stays open. */
const TAGS = `<div><label for="colours">Colours</label><select id="colours" multiple hidden></select>
  <div role="combobox" aria-expanded="false" style="display:flex;width:300px"><span id="tags"></span><input id="search" type="search"></div></div>
  <div id="list" role="listbox"></div><script>
  const held = [];
  function draw(isOpen) {
    search.parentNode.ariaExpanded = isOpen;
    tags.innerHTML = held.map(tag => '<b>' + tag + '</b> ').join('');
    list.innerHTML = isOpen ? ${COLOURS}.filter(it => it.includes(search.value)).map(it => '<div role="option">' + it + '</div>').join('') : '';
  }
  search.onfocus = search.oninput = () => draw(true);
  search.onblur = () => draw(false);
  search.onkeydown = ({ key }) => void (key === 'Delete' && !search.value && held.pop());
  list.onmousedown = event => event.preventDefault();
  list.onclick = ({ target: { textContent: it } }) => (held.includes(it) ? held.splice(held.indexOf(it), 1) : held.push(it), draw(true));
  </script>`;

onPage('a list that takes several is closed afterwards, and the same call again takes nothing back', TAGS, async ({ ok, value }) => {
  for (const Colours of [['Red', 'Blue'], ['Red', 'Blue'], 'Blue']) {
    await ok('fill', { fields: { Colours } });
    assert.deepEqual(await value('[held, list.innerHTML]'), [['Red', 'Blue'], '']);
  }
});

onPage('text that is left in a search box is no choice', TAGS, async ({ ok, fails, value }) => {
  await ok('fill', { fields: { Colours: 'Red' } });
  assert.match(await fails('fill', { fields: { Colours: 'Mauve' } }), /has no option "Mauve"/);
  assert.deepEqual(await value('[held, search.value]'), [['Red'], '']);
});

onPage('clearing an empty tag field takes out no tag', TAGS, async ({ ok, value }) => {
  await ok('fill', { fields: { Colours: 'Red' } });
  await ok('type_text', { ref: 'searchbox:Colours', text: '' });
  assert.deepEqual(await value('held'), ['Red']);
});

/** Its input has shrunk to nothing, and its choice is drawn beside that. */
const shell = (attributes, options) => `<label for="input">Colour</label>
  <div style="width:200px;height:30px" onmousedown="event.preventDefault(); input.focus(); draw()"><span id="shown">Green</span>
    <input id="input" role="combobox" style="width:2px;border:0;padding:0" oninput="draw()" ${attributes}></div>
  <div id="list" onclick="shown.textContent = event.target.dataset.value; input.value = list.innerHTML = ''"></div>
  <script>const draw = () => (list.innerHTML = (${options}).map(([label, value]) => '<div role="option" data-value="' + value + '">' + label + '</div>').join(''))</script>`;
const PLAIN = `${COLOURS}.map(it => [it, it])`;

onPage('a choice that is drawn beside its input is its value, and only the widget opens the list', shell('readonly', PLAIN), async ({ ok, fails, value }) => {
  assert.match(await ok('snapshot'), /\ne\d+ combobox "Colour" = "Green" readonly$/);
  await ok('fill', { fields: { Colour: 'Red' } });
  assert.equal(await value('shown.textContent'), 'Red');
  assert.match(await fails('fill', { fields: { Colour: ['Blue', 'Green'] } }), /"Blue, Green" was chosen, but .* does not show it/);
});

onPage('a list that offers to add what was typed', shell('', `input.value ? [['Create "' + input.value + '"', input.value]] : []`), async ({ ok, value }) => {
  await ok('fill', { fields: { Colour: 'Teal' } });
  assert.equal(await value('shown.textContent'), 'Teal');
});

onPage('a choice in a dialog counts once it is confirmed', `<label for="button">Colour</label><button id="button" aria-haspopup="dialog" onclick="box.showModal()">None</button>
  <dialog id="box"><form method="dialog" onsubmit="button.textContent = this.colour.value"><label><input type="radio" name="colour" value="Red">Red</label>
  <label><input type="radio" name="colour" value="Blue">Blue</label><button>OK</button></form></dialog>`, async ({ ok, value }) => {
  await ok('fill', { fields: { Colour: 'Blue' } });
  assert.deepEqual(await value('[button.textContent, box.open]'), ['Blue', false]);
});

onPage('a virtual list that only the wheel scrolls', `<div id="field" role="combobox" aria-label="Room" tabindex="0" onclick="list.hidden = false; draw()">None</div>
  <div id="list" hidden style="height:100px;overflow:hidden" onwheel="this.scrollTop += event.deltaY; draw()"
    onclick="field.textContent = event.target.textContent; this.hidden = true"><div id="rows" style="height:1000px;position:relative"></div></div>
  <script>const draw = (first = Math.floor(list.scrollTop / 20)) => (rows.innerHTML = [0, 1, 2, 3, 4].map(n =>
    '<div role="option" style="position:absolute;top:' + (first + n) * 20 + 'px">Room ' + (first + n) + '</div>').join(''))</script>`, async ({ ok, value }) => {
  await ok('fill', { fields: { Room: 'Room 23' } });
  assert.equal(await value('field.textContent'), 'Room 23');
});

const segment = (name, least, most) => `<span role="spinbutton" contenteditable aria-label="${name}" aria-valuemin="${least}" aria-valuemax="${most}"
  onfocus="this.typed = ''" onbeforeinput="event.preventDefault(); this.textContent = this.typed += event.data">--</span>`;

onPage('a date and a time that are drawn as spin buttons', `<div id="day" role="group" aria-label="Start">${segment('Tag', 1, 31)}.${segment('Monat', 1, 12)}.${segment('Jahr', 1, 9999)}</div>
  <div id="time" role="group" aria-label="Alarm">${segment('Hour', 1, 12)}:${segment('Minute', 0, 59)} ${segment('Half', 0, 1)}</div>`, async ({ ok, value }) => {
  await ok('fill', { fields: { Start: '5 March 2031', Alarm: '00:30' } });
  assert.deepEqual(await value('[day.innerText, time.innerText]'), ['05.03.2031', '12:30 A']);
});

/** Its days show only their number, its arrows have no name, and it understands only day/month/year. */
const CALENDAR = `<label>Arrival <input id="field" onfocus="draw(0)"></label><div id="calendar" style="position:absolute" onmousedown="event.preventDefault()"></div><script>
  const month = new Date(2031, 0);
  function draw(step) {
    month.setMonth(month.getMonth() + step);
    const days = Array.from({ length: 28 }, (_, n) => '<a href="#" onclick="pick(' + (n + 1) + ')">' + (n + 1) + '</a> ');
    calendar.innerHTML = '<button onclick="draw(-1)">‹</button> <b>' + month.toLocaleString('en', { month: 'long' }) + '</b> <b>'
      + month.getFullYear() + '</b> <button onclick="draw(1)">›</button><div>' + days.join('') + '</div>';
  }
  const pick = day => ((field.value = [day, month.getMonth() + 1, month.getFullYear()].join('/')), (calendar.innerHTML = ''), field.blur());
  </script>`;

onPage('a typed date that the calendar does not follow is picked there', CALENDAR, async ({ ok, value }) => {
  for (const [Arrival, shown] of [['2031-03-04', '4/3/2031'], ['2031-03-04', '4/3/2031'], ['2030-12-25', '25/12/2030']]) {
    await ok('fill', { fields: { Arrival } });
    assert.equal(await value('field.value'), shown);
  }
});

onPage('the text before a field names it where its own name is not shown', `<div>Code</div><div id="boxes">${[1, 2, 3, 4].map(n =>
  `<input aria-label="Character ${n}" autocomplete="one-time-code" maxlength="4" size="1">`).join('')}</div>
  <div role="group" aria-label="Size">${['Small', 'Large'].map(size => `<button aria-pressed="false" onclick="this.ariaPressed = true; did('${size}')">${size}</button>`).join('')}</div>`,
async ({ ok, value, record }) => {
  for (let times = 0; times < 2; times++) await ok('fill', { fields: { Code: '4815', Size: 'Large' } });
  assert.deepEqual([await value('[...boxes.children].map(box => box.value).join()'), await record()], ['4,8,1,5', ['Large']]);
});

onPage('a custom element takes its label, and a field that is transparent under its label is listed', `<label><x-switch></x-switch>Alerts</label>
  <div style="position:relative"><span style="position:absolute;pointer-events:none">Nickname</span><input id="nick" aria-label="Nickname" style="opacity:0"></div>
  <script>customElements.define('x-switch', class extends HTMLElement {
    static formAssociated = true;
    connectedCallback() { this.attachShadow({ mode: 'open' }).innerHTML = '<input type="checkbox" onchange="did(this.checked)">'; }
  })</script>`, async ({ ok, value, record }) => {
  await ok('fill', { fields: { Alerts: true, Nickname: 'Ada' } });
  assert.deepEqual([await record(), await value('nick.value')], [[true], 'Ada']);
});
