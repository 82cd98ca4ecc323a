import assert from 'node:assert/strict';
import { pageSuite, refOf, shape } from '../support/index.mjs';

const { onPage } = pageSuite();

onPage('text replaces or adds, in any script, with trusted events', '<input id="note" aria-label="Note" value="old" oninput="did(event.isTrusted)">', async ({ ok, value, record }) => {
  assert.equal(shape(await ok('type_text', { ref: 'Note', text: 'Zoë 東京 🚀' })), 'typed into e');
  await ok('evaluate', { js: 'note.blur()' });
  await ok('type_text', { ref: 'Note', text: '!', clear: false });
  assert.equal(await value('note.value'), 'Zoë 東京 🚀!');
  await ok('type_text', { ref: 'Note', text: '' });
  assert.equal(await value('note.value'), '');
  assert.deepEqual(await record(), [true, true, true]);
});

onPage('a mask that only reformats is a success that shows the result', `<input aria-label="Phone" oninput="this.value = this.value.replace(/\\D/g, '').replace(/(\\d{3})(\\d{3})(\\d+)/, '($1) $2-$3')">`, async ({ ok }) => {
  assert.equal(shape(await ok('type_text', { ref: 'Phone', text: '2025550142' })), 'typed into e\n~ e textbox "Phone" = "(202) 555-0142"');
});

onPage('a mask that listens only to keys gets keys', `<input id="pin" aria-label="Code" onbeforeinput="return false"
  onkeydown="if (/^\\d$/.test(event.key)) this.value += event.key; if (event.key === 'Backspace') this.value = ''">`, async ({ ok, value }) => {
  await ok('type_text', { ref: 'Code', text: '4711' });
  assert.equal(await value('pin.value'), '4711');
});

onPage('a field that changes or drops the text is an error', `<input aria-label="Amount" oninput="this.value = this.value.replace(/\\D/g, '')"><input type="number" aria-label="Count">`, async ({ fails }) => {
  assert.match(await fails('type_text', { ref: 'Amount', text: '12.50' }), /did not take the text: it holds "1250"/);
  assert.match(await fails('type_text', { ref: 'Count', text: 'many' }), /did not take the text/);
  assert.match(await fails('type_text', { ref: 'Amount', text: '1\n2' }), /holds only one line/);
});

onPage('text never lands in a field that steals the focus', `<input aria-label="Name" onfocus="chat.focus()"><input id="city" aria-label="City" oninput="chat.focus()"><input id="chat" aria-label="Chat">`, async ({ ok, fails, value }) => {
  assert.match(await fails('type_text', { ref: 'Name', text: 'Ada' }), /does not take the focus: it stays on e\d+ textbox "Chat"/);
  await ok('type_text', { ref: 'City', text: 'Leeds' });
  assert.deepEqual(await value('[city.value, chat.value]'), ['Leeds', '']);
});

onPage('a password is typed but never shown, even once it is revealed', `<input id="word" type="password" aria-label="Password"><button onclick="word.type = 'text'">Show</button>`, async ({ ok, value }) => {
  const replies = [await ok('type_text', { ref: 'Password', text: 'plum-4821' }), await ok('click', { ref: 'Show' }), await ok('snapshot'), await ok('read')];
  assert.doesNotMatch(replies.join(), /plum/);
  assert.equal(await value('word.value'), 'plum-4821');
});

onPage('a code goes one character to a box, whether or not the boxes pass the focus on', `<p>${'<input maxlength="1" size="1">'.repeat(4)}</p>
  <p style="margin-top:60px">${'<input style="width:30px" oninput="this.value = this.value.slice(-1); this.nextElementSibling?.focus()">'.repeat(6)}</p>`, async ({ ok, value }) => {
  await ok('type_text', { ref: 'css:p:first-of-type input:first-child', text: '4711' });
  await ok('type_text', { ref: 'css:p:last-of-type input:first-child', text: '482 913' });
  assert.equal(await value('[...document.querySelectorAll("input")].map(box => box.value).join("")'), '4711482913');
});

onPage('suggestions that follow a key are in the reply', `<input role="combobox" aria-label="Town" onkeyup="setTimeout(() => hints.innerHTML = '<p role=option>' + this.value + 'gate</p>', 50)"><div id="hints"></div>`, async ({ ok }) => {
  assert.equal(shape(await ok('type_text', { ref: 'Town', text: 'Mar' })), 'typed into e\n+ e option "Margate"');
});

onPage('submit presses Enter once', '<form onsubmit="did(q.value); return false"><input id="q" aria-label="Find"></form>', async ({ ok, record }) => {
  await ok('type_text', { ref: 'Find', text: 'kettle', submit: true });
  assert.deepEqual(await record(), ['kettle']);
});

onPage('lines go into a composer without sending it', `<div id="box" contenteditable role="textbox" aria-label="Message" onkeydown="if (event.key === 'Enter') did('sent')"><p>An <b>old</b> draft</p></div>`, async ({ ok, value, record }) => {
  await ok('type_text', { ref: 'Message', text: 'First\nSecond' });
  assert.deepEqual((await value('box.innerText')).split(/\n+/), ['First', 'Second']);
  assert.deepEqual(await record(), []);
});

onPage('a code editor behind a hidden field gets its text without added brackets', `<div style="position:relative;height:100px;border:1px solid">
  <textarea id="keys" aria-label="Source" style="position:absolute;opacity:0;width:1px;height:1px;padding:0;border:0"></textarea><pre id="lines" style="position:relative;margin:0;height:100%"></pre></div><script>
  let all = false;
  const put = text => { model = (all ? '' : model) + text; all = false; lines.textContent = '1 ' + model };
  model = ''; put('old()');
  keys.onkeydown = event => { if (event.ctrlKey && event.key === 'a') all = true; else if (event.key === 'Backspace') put(''); else if (event.key === 'ArrowRight') all = false };
  keys.oninput = () => { put(keys.value.replaceAll('{', '{}')); keys.value = '' };
  keys.onpaste = event => { put(event.clipboardData.getData('text/plain')); return false };
  keys.oncopy = event => { event.clipboardData.setData('text/plain', model); return false };
</script>`, async ({ ok, value }) => {
  await ok('type_text', { ref: 'Source', text: 'if (a) { b() }' });
  assert.equal(await value('model'), 'if (a) { b() }');
});

onPage('rich paste keeps its format, runs nothing, and a selection can be made bold', '<div id="box" contenteditable aria-label="Body" style="min-height:40px"></div>', async ({ ok, fails, value, record }) => {
  const run = (tool, args) => ok('execute_tool', { tool, arguments: args });
  await run('paste', { ref: 'Body', html: '<h2>News</h2><p>Read the guide, the whole guide.<img src="x" onerror="did(1)"></p>' });
  assert.match(await fails('execute_tool', { tool: 'select_text', arguments: { text: 'guide' } }), /is there 2 times/);
  await run('select_text', { text: 'guide', nth: 2 });
  await ok('press', { key: 'Mod+b' });
  assert.match(await value('box.innerHTML'), /<h2>News<\/h2><p>Read the guide, the whole <b>guide<\/b>\./);
  assert.deepEqual(await record(), []);
});

onPage('keys go in order, say where the focus went, and never paste the clipboard', '<input id="a" aria-label="First" value="hello world"><input aria-label="Second">', async ({ ok, fails, look, value }) => {
  await ok('press', { ref: refOf(look, 'First'), key: 'End Control+Shift+ArrowLeft Backspace X' });
  assert.equal(await value('a.value'), 'hello X');
  assert.equal(shape(await ok('press', { key: 'Tab' })), 'pressed Tab; the focus is on e textbox "Second"');
  assert.match(await fails('press', { key: 'Control+v' }), /user's own clipboard/);
  assert.match(await fails('press', { key: 'Hyper+x' }), /is not a key/);
});

onPage('a long text arrives whole', '<textarea id="long" aria-label="Essay"></textarea>', async ({ ok, value }) => {
  await ok('type_text', { ref: 'Essay', text: 'A line of text.\n'.repeat(6400) });
  assert.equal(await value('long.value.length'), 102_400);
});

onPage('a field that is drawn afresh after each key gets the whole text', `<div id="box"><input aria-label="Query"></div><script>
  box.oninput = ({ target: { value } }) => { box.innerHTML = '<input aria-label="Query">'; box.firstChild.value = value; box.firstChild.focus() }</script>`, async ({ ok, value }) => {
  await ok('type_text', { ref: 'Query', text: 'hello' });
  assert.equal(await value('box.firstChild.value'), 'hello');
});
