import assert from 'node:assert/strict';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pageSuite, put, refOf, shape, until } from '../support/index.mjs';

const suite = pageSuite({
  pages: {
    '/refuse': (_, response) => void response.writeHead(422).end(),
    '/data': 'three messages',
    '/poll': () => {},
    '/next': '<title>Next</title><h1>Second page</h1><button>Go on</button>',
    '/bounce': '<script>location.replace("/next")</script>',
    '/report.csv': (_, response) => void response.writeHead(200, { 'content-disposition': 'attachment; filename=report.csv' }).end('a,b\n'),
    '/consent': '<button onclick="opener.postMessage(\'allowed\', \'*\'); window.close()">Allow</button>',
    '/picker': '<button onclick="const field = document.createElement(\'input\'); field.type = \'file\'; field.onchange = () => top.postMessage(field.files[0].name, \'*\'); field.click()">Browse</button>',
    '/strict': (_, response) => {
      response.setHeader('content-security-policy', "default-src 'none'; require-trusted-types-for 'script'");
      return '<input aria-label="Payee"><details><summary>More</summary>Shown</details>';
    },
  },
});
const { onPage } = suite;

onPage('new, changed and gone, with failed requests and page errors', `<p id="hint">Fill this in</p><input id="mail" aria-label="Email"><button onclick="send()">Send</button><script>
  function send() { fetch('/refuse?key=s3cret', { method: 'POST' }).then(() => { hint.remove(); mail.ariaInvalid = true;
    document.body.insertAdjacentHTML('beforeend', '<p role="alert">Enter an address</p>') }); null.x }</script>`, async ({ ok }) => {
  const lines = shape(await ok('click', { ref: 'Send' })).split('\n');
  assert.deepEqual(lines.slice(0, 4), ['clicked e', '~ e textbox "Email" invalid', '+ alert "Enter an address"', '- text "Fill this in"']);
  assert.match(lines.slice(4).join('\n'), /^page error "TypeError.*\nPOST \/refuse failed: 422$/);
});

onPage('a busy sign is waited out', `<button onclick="out.textContent = 'Saving…'; setTimeout(() => out.textContent = 'Saved', 400)">Save</button><p id="out"></p>`, async ({ ok }) => {
  assert.equal(shape(await ok('click', { ref: 'Save' })), 'clicked e\n+ text "Saved"');
});

onPage('what fades in is reported once it can be seen', `<button onclick="note.style.opacity = 1">Show</button><p id="note" style="opacity:0;transition:opacity .3s">Here it is</p>`, async ({ ok }) => {
  assert.equal(shape(await ok('click', { ref: 'Show' })), 'clicked e\n+ text "Here it is"');
});

onPage('a late change heads the next reply', '<button onclick="out.textContent = \'Two\'">Next</button><p id="out"></p>', async ({ ok }) => {
  await ok('evaluate', { js: 'document.body.insertAdjacentHTML("beforeend", "<p role=status>Upload done</p>")' });
  assert.equal(shape(await ok('click', { ref: 'Next' })), 'since the last reply:\n+ status "Upload done"\n\nclicked e\n+ text "Two"');
});

onPage('a ticker and a long poll are not news', `<p>Price <span id="price">0</span></p><button onclick="out.textContent = 'Bid placed'">Bid</button><p id="out"></p>
  <script>ticks = 0; setInterval(() => price.textContent = ++ticks, 20); fetch('/poll')</script>`, async ({ ok }) => {
  await ok('wait_for', { text: 'js:ticks > 20' });
  assert.equal(shape(await ok('click', { ref: 'Bid' })), 'clicked e\n+ text "Bid placed"');
});

onPage('on a long page, scrolling away is no change, and a far change is one', `${'<p><a href="#a">Filler</a> <b>and</b> <i>more</i></p>'.repeat(700)}<p id="middle">Start</p>
  ${'<p><a href="#a">Filler</a> <b>and</b> <i>more</i></p>'.repeat(700)}<button onclick="middle.textContent = 'Reached the end'">Finish</button>`, async ({ ok }) => {
  assert.match(shape(await ok('click', { ref: 'Finish' })), /^clicked e\n[+~] text "Reached the end"$/);
});

onPage('a navigation brings the last page of its chain, and history goes both ways', '<a href="/bounce">Onward</a>', async ({ ok, fails, look }) => {
  assert.equal(shape(await ok('click', { ref: 'Onward' })), 'clicked e\n# Second page\ne button "Go on"');
  assert.match(await fails('click', { ref: refOf(look, 'Onward') }), /has since navigated/);
  assert.match(await ok('back'), /link "Onward"/);
  assert.match(await ok('forward'), /# Second page/);
  assert.match(await fails('forward'), /no later page/);
  assert.match(await ok('execute_tool', { tool: 'reload' }), /# Second page/);
});

onPage('a page is opened only once its first data is drawn', '<main id="view">Loading</main><script>fetch("/data").then(reply => reply.text()).then(() => view.innerHTML = "<button>Compose</button>")</script>', ({ look }) => {
  assert.equal(shape(look), 'e button "Compose"');
});

test('reading and acting work under a strict CSP', async () => {
  const { agent, site } = suite;
  await agent.ok('navigate', { url: site.url('/strict') });
  await agent.ok('type_text', { ref: 'Payee', text: 'Water' });
  assert.match(await agent.ok('click', { ref: 'More' }), /\+ text "Shown"/);
  assert.equal(await agent.ok('evaluate', { js: 'document.querySelector("input").value' }), '"Water"');
});

onPage('native dialogs', `<button onclick="did(confirm('Sure?')); did(prompt('Name?', 'x')); alert('Saved'); did('after')">Go</button>`, async ({ ok, fails, record }) => {
  assert.match(await ok('click', { ref: 'Go' }), /a confirm dialog is open, "Sure\?"/);
  assert.match(await fails('snapshot'), /a confirm dialog is open/);
  assert.match(await ok('dialog', { accept: false }), /a prompt dialog is open, "Name\?" = "x"/);
  assert.match(await ok('dialog', { accept: true, text: 'ledger' }), /closed an alert dialog: "Saved"/);
  assert.deepEqual(await record(), [false, 'ledger', 'after']);
});

onPage('"Leave site?" keeps the draft until it is answered', '<input aria-label="Draft"><script>onbeforeunload = event => event.preventDefault()</script>', async ({ ok, fails, site }) => {
  await ok('type_text', { ref: 'Draft', text: 'precious' });
  assert.match(await fails('navigate', { url: site.url('/next') }), /"Leave site\?" dialog is open/);
  await ok('dialog', { accept: false });
  assert.match(await ok('snapshot'), /= "precious"/);
  await fails('navigate', { url: site.url('/next') });
  assert.match(await ok('dialog', { accept: true }), /# Second page/);
});

onPage('a download is named with its path', '<a href="/report.csv">Export</a>', async ({ ok }) => {
  const replies = [await ok('click', { ref: 'Export' })];
  const path = await until(async () => /^downloaded (".*")$/m.exec(replies.join('\n'))?.[1] ?? !replies.push(await ok('snapshot')));
  assert.equal(readFileSync(JSON.parse(path), 'utf8'), 'a,b\n');
});

onPage('uploads: a hidden field, a drop area, and a field outside any document', `<script>onmessage = event => { did(event.data); document.title = 'Heard' }</script>
  <label>Attach<input type="file" multiple hidden onchange="did([...this.files].map(file => file.name + ' ' + file.size))"></label><button>Plain</button>
  <div style="height:60px" ondragover="return false" ondrop="did(event.dataTransfer.files[0].type); return false">Drop here</div><iframe src="{{other}}/picker"></iframe>`, async ({ ok, fails, tw, record }) => {
  put(tw.cwd, { 'a.txt': 'one', 'b.bin': Buffer.alloc(2 << 20), '.env': 'key' });
  put(tw.dir, { 'outside.txt': 'private' });
  symlinkSync(join(tw.dir, 'outside.txt'), join(tw.cwd, 'link.txt'));
  await ok('upload', { ref: 'Attach', paths: ['a.txt', 'b.bin'] });
  await ok('upload', { ref: 'Drop here', paths: ['a.txt'] });
  await ok('upload', { ref: 'Browse', paths: ['a.txt'] });
  await ok('wait_for', { text: 'title:Heard' });
  assert.match(await fails('upload', { ref: 'Plain', paths: ['a.txt'] }), /opened no file chooser/);
  for (const path of ['.env', '../outside.txt', 'link.txt']) await fails('upload', { ref: 'Attach', paths: [path] });
  assert.deepEqual(await record(), [['a.txt 3', 'b.bin 2097152'], 'text/plain', 'a.txt']);
});

onPage('a pipeline passes results on and stops at a failure', '<input aria-label="Note"><button onclick="did(1)">Send</button>', async ({ fails, value, record }) => {
  const reply = await fails('run_pipeline', { steps: [
    { tool: 'evaluate', args: { js: '({ rows: ["hello"] })' }, id: 'first' },
    { tool: 'type_text', args: { ref: 'Note', text: { $ref: 'first', path: 'result.rows.0' } } },
    { tool: 'click', args: { ref: 'Nothing' } },
    { tool: 'click', args: { ref: 'Send' } },
  ] });
  assert.match(reply, /\[3\] click failed, so the rest did not run/);
  assert.deepEqual([await value('document.querySelector("input").value'), await record()], ['hello', []]);
});

onPage('a popup becomes the agent\'s tab, shown in the reply', `<button onclick="window.open('{{other}}/consent', '_blank', 'width=400,height=300')">Link</button><script>onmessage = event => document.title = event.data</script>`, async ({ ok, look }) => {
  const opened = await ok('click', { ref: 'Link' });
  assert.match(opened, /opened a new tab:\ntab \d+ .*consent\ne\d+ button "Allow"/);
  assert.match(await ok('click', { ref: refOf(opened, 'Allow') }), /the tab closed/);
  await ok('wait_for', { text: 'title:allowed', tab_id: Number(/^tab (\d+)/m.exec(look)[1]) });
});
