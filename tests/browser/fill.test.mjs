import assert from 'node:assert/strict';
import { pageSuite, shape } from '../support/index.mjs';

const { onPage } = pageSuite({ pages: { '/thanks': (_, __, body) => `<title>Thanks</title><h1>Got ${body}</h1>` } });

const ORDER = `<form method="post" action="/thanks"><label>Email <input name="email" type="email" required></label><label>Confirm email <input name="again"></label>
  <label>Postcode <input name="zip"></label><label>Country <select name="country" onchange="did(event.isTrusted)"><option value="">-<option value="ua">Ukraine<option value="ae">United Arab Emirates<option value="gb">United Kingdom</select></label>
  <fieldset><legend>Insured?</legend><label><input type="radio" name="insured" value="y" checked>Yes</label><label><input type="radio" name="insured" value="n">No</label></fieldset>
  <input type="checkbox" id="terms" name="terms" hidden><label for="terms">I accept the terms</label><label>Start <input type="date" name="start"></label>
  <label>Volume <input type="range" name="volume" max="10"></label><button type="button">Cancel</button><button>Send</button></form>`;

onPage('a whole form by meaning, submitted, with the next page in the reply', ORDER, async ({ ok }) => {
  const fields = { Email: 'ada@example.com', ZIP: 'LS1', Country: 'UK', Insured: 'No', Terms: 'yes', Start: '18 March 2031', Volume: 7 };
  assert.match(await ok('fill', { fields, submit: true, until: 'title:Thanks' }), /^filled 7 .*clicked e\d+; the check holds\ntab /);
  assert.match(await ok('read'), /email=ada%40example.com&again=ada%40example.com&zip=LS1&country=gb&insured=n&terms=on&start=2031-03-18&volume=7/);
});

onPage('a choice in a select is one trusted change', ORDER, async ({ ok, record }) => {
  await ok('fill', { fields: { Country: 'gb' } });
  await ok('fill', { fields: { Country: 'Ukraine' } });
  assert.deepEqual(await record(), [true, true]);
});

onPage('what cannot be filled is named, the rest is filled and nothing is submitted', ORDER, async ({ fails, value }) => {
  const reply = await fails('fill', { fields: { Postcode: 'LS1', Country: 'Narnia', Start: '01/02/2031', 'Shoe size': 9, Volume: 11 }, submit: 'Send' });
  assert.match(reply, /^filled 1 of 5, so nothing was submitted/);
  for (const cause of [/"Country": .* has no option "Narnia"/, /"Start": .* left alone/, /"Shoe size": No field/, /"Volume": .* cannot hold "11"/]) assert.match(reply, cause);
  assert.deepEqual(await value('[document.title, document.forms[0].zip.value, document.forms[0].start.value]'), ['Test', 'LS1', '']);
});

onPage('the browser\'s own validation is reported, each time', ORDER, async ({ ok }) => {
  assert.match(await ok('fill', { fields: { 'css:[name=email]': 'ada' }, submit: 'Send' }), /textbox "Email" = "ada" required invalid ".*@/);
  assert.match(await ok('click', { ref: 'Send' }), /textbox "Email" = "ada" required invalid/);
});

onPage('a field that another reveals is filled in the same call', `<label>Country <select onchange="more.hidden = false"><option>-<option>Canada</select></label>
  <label id="more" hidden>Province <select id="province"><option>Alberta<option>Ontario</select></label>`, async ({ ok, value }) => {
  await ok('fill', { fields: { Province: 'ON', Country: 'Canada' } });
  assert.equal(await value('province.value'), 'Ontario');
});

onPage('a box or a text that the page takes back is an error', `<label><input type="checkbox" onclick="return false">Locked</label>
  <label>Handle <input onchange="this.value = ''"></label>`, async ({ fails }) => {
  assert.match(await fails('fill', { fields: { Locked: true } }), /did not keep the value/);
  assert.match(await fails('fill', { fields: { Handle: 'root' } }), /took the value out again/);
});

onPage('switches and sliders that the page draws itself', `<div role="switch" aria-checked="false" tabindex="0" onclick="this.ariaChecked = this.ariaChecked === 'false'">Dark mode</div>
  <div role="slider" aria-label="Budget" tabindex="0" style="height:20px" aria-valuemin="0" aria-valuemax="100" aria-valuenow="10"
    onkeydown="this.ariaValueNow = +this.ariaValueNow + ({ ArrowRight: 5, ArrowLeft: -5 }[event.key] ?? 0)"></div>`, async ({ ok, fails }) => {
  await ok('fill', { fields: { 'Dark mode': 1, Budget: 65 } });
  await ok('fill', { fields: { 'Dark mode': true } });
  assert.equal(shape(await ok('snapshot')), 'e switch "Dark mode" checked\ne slider "Budget" = "65"');
  assert.match(await fails('fill', { fields: { Budget: 67 } }), /did not keep the value/);
});

const dropdown = draw => `<button id="pick" role="combobox" aria-label="Size">Choose</button><script>
  const shut = () => window.menu?.remove();
  onkeydown = event => { if (event.key === 'Escape') shut() };
  pick.onclick = () => {
    document.body.insertAdjacentHTML('beforeend', '<div id="menu" style="position:fixed;top:40px;width:200px;max-height:150px;overflow:auto"></div>');
    menu.onclick = event => { if (event.target.matches('p')) { did(pick.textContent = event.target.textContent); shut() } };
    ${draw}
  };</script>`;

onPage('a custom dropdown whose options have no role', dropdown('menu.innerHTML = "<p>Small</p><p>Large</p>"'), async ({ ok, fails, record, value }) => {
  assert.match(await fails('fill', { fields: { Size: 'Huge' } }), /has no option "Huge".*Small, Large/);
  assert.equal(await value('Boolean(window.menu)'), false);
  await ok('fill', { fields: { Size: 'large' } });
  assert.deepEqual(await record(), ['Large']);
});

onPage('a choice that the page ignores is an error, though the old one holds its letters',
  dropdown(`menu.innerHTML = '<p role="option">Male</p>'; menu.onclick = shut`).replace('Choose', 'Female'), async ({ fails }) => {
  assert.match(await fails('fill', { fields: { Size: 'Male' } }), /"Male" was chosen, but e\d+ combobox "Size" does not show it/);
});

onPage('a list ticks the boxes of a group, and is refused where one value fits', `<fieldset><legend>Toppings</legend>
  ${['Ham', 'Olives', 'Egg'].map(name => `<label><input type="checkbox" onchange="did('${name}')">${name}</label>`).join('')}</fieldset>
  <label>Day <input type="date"></label><label>Note <input value="old"></label>`, async ({ ok, fails, record }) => {
  await ok('fill', { fields: { Toppings: ['Ham', 'Egg'] } });
  assert.deepEqual(await record(), ['Ham', 'Egg']);
  assert.match(await fails('fill', { fields: { Day: ['2031-03-18', '2031-03-19'], Note: [] } }), /^filled 0 of 2[^]*one value, not a list[^]*empty list/);
});

onPage('a custom dropdown that must be searched', dropdown(`menu.innerHTML = '<input aria-label="Search"><div></div>'; menu.firstChild.focus();
  menu.oninput = ({ target }) => fetch('/thanks').then(() => {
    if (menu.drawn !== target.value) menu.lastChild.innerHTML = '<p role="option">' + target.value + ' plus</p><p role="option">' + (menu.drawn = target.value) + '</p>';
  })`), async ({ ok, record }) => {
  await ok('fill', { fields: { Size: 'Jumbo' } });
  assert.deepEqual(await record(), ['Jumbo']);
});

onPage('a custom dropdown that draws only the options in view', dropdown(`menu.innerHTML = '<div style="height:3000px;position:relative"></div>';
  (menu.onscroll = () => { const first = Math.floor(menu.scrollTop / 30); menu.firstChild.innerHTML = [0, 1, 2, 3, 4, 5].map(n => '<p role="option" style="position:absolute;margin:0;top:' + (first + n) * 30 + 'px">Size ' + (first + n) + '</p>').join('') })()`), async ({ ok, record }) => {
  await ok('fill', { fields: { Size: 'Size 31' } });
  assert.deepEqual(await record(), ['Size 31']);
});

onPage('lists of values: a multiple select and a tag field', `<select id="langs" multiple aria-label="Languages"><option>Go<option>Rust<option>Zig</select><form onsubmit="did('submitted'); return false">
  <span id="chips"></span><input aria-label="Tags" onkeydown="if (event.key === 'Enter') { chips.append(this.value + ' '); this.value = '' }"></form>`, async ({ ok, value, record }) => {
  await ok('fill', { fields: { Languages: ['Rust', 'Zig'], Tags: ['brand', 'teal'] } });
  assert.deepEqual(await value('[[...langs.selectedOptions].map(option => option.text), chips.textContent]'), [['Rust', 'Zig'], 'brand teal ']);
  assert.deepEqual(await record(), []);
});

onPage('traps for robots are neither listed nor filled', `<form><input id="trap" name="email" style="position:absolute;left:-9999px"><input id="ghost" name="email2" style="opacity:0">
  <label>Email <input id="real"></label></form>`, async ({ ok, look, value }) => {
  assert.equal(shape(look), 'e textbox "Email"');
  await ok('fill', { fields: { Email: 'ada@example.com' } });
  assert.deepEqual(await value('[trap.value, ghost.value, real.value]'), ['', '', 'ada@example.com']);
});

onPage('a read-only date field is filled from its calendar', `<label>Arrival <input id="day" readonly onclick="draw(0)"></label><div id="calendar"></div><script>
  function draw(month) {
    const cell = n => { const date = new Date(2031, month, n + 1).toLocaleDateString('en-US', { dateStyle: 'full' });
      return '<span aria-label="Choose ' + date + '" onclick="day.value = new Date(2031, ' + month + ', ' + (n + 1) + ').toLocaleDateString(\\'de\\'); calendar.textContent = \\'\\'">' + (n + 1) + '</span> ' };
    calendar.innerHTML = '<button aria-label="Next year">»</button><button aria-label="Next month" onclick="draw(' + (month + 1) + ')">›</button><p>' + Array.from({ length: 28 }, (_, n) => cell(n)).join('');
  }</script>`, async ({ ok, fails, value }) => {
  await ok('fill', { fields: { Arrival: '2031-03-18' } });
  assert.equal(await value('day.value'), '18.3.2031');
  assert.match(await fails('fill', { fields: { Arrival: '2030-03-18' } }), /does not offer 2030-03-18/);
});

onPage('a date that a framework takes back, and a field that the one before it covers', `<label>Day <input type="date" oninput="queueMicrotask(() => this.value = '')"></label>
  <label>Code <input oninput="notice.showModal()"></label><label><input type="checkbox" onclick="did('ticked')"> Agree</label><dialog id="notice">Wait <button>OK</button></dialog>`, async ({ fails, record }) => {
  assert.match(await fails('fill', { fields: { Day: '2031-03-18' } }), /did not keep the value/);
  assert.match(await fails('fill', { fields: { Code: '1', Agree: true } }), /"Agree" is under dialog/);
  assert.deepEqual(await record(), []);
});
