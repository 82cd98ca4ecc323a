// The hub, the side panel and the ways in, through real clicks and keys. Every page is checked with axe-core.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, afterEach, before, beforeEach, describe, test } from 'node:test';
import { SHOP } from '../../demo/shop/serve.mjs';
import { chatModels } from '../support/chat.mjs';
import { calling, hubOf, plantThreads } from '../support/hub.mjs';
import { CHROMIUM_ARGS, display, launch, person, pickFolder, put, scratch, serve, until } from '../support/index.mjs';

const SHIFT = 8, CTRL = 2;
const isPanel = target => target.url.includes('/hub.html?panel');
const texts = (page, selector) => page.evaluate(`[...document.querySelectorAll(${JSON.stringify(selector)})].map(it => it.innerText)`);
/** Waits until the first element that `selector` finds has text that matches. */
const has = (page, selector, pattern) => until(async () => pattern.test((await texts(page, selector))[0] ?? ''));
const draft = page => page.evaluate('document.querySelector("[aria-label=Task]").value');
const focusOn = (page, label) => until(() => page.evaluate(`document.activeElement.ariaLabel === ${JSON.stringify(label)}`));
const type = (page, text) => page.send('Input.insertText', { text });
function gate() {
  let open;
  return { hold: new Promise(resolve => (open = resolve)), open };
}

describe('with a model', () => {
  let tw, browser, you, site, model, page, hub;
  const go = route => page.evaluate(`location.hash = '#/${route}'`);
  async function newTask(text) {
    await page.click('.sidebar a', /New task/);
    await has(page, '.home h1', /What can I do/);
    await page.fill('Task', text);
  }
  async function run(text) {
    await newTask(text);
    await page.key('Enter');
  }
  const isNow = state => has(page, '.thread [role=status]', new RegExp(state));

  before(async () => {
    model = await chatModels();
    site = await serve({ ...SHOP, '/hours': '<title>Opening hours</title><h1>We open at nine</h1>' });
    tw = await launch({ args: ['--ask'] });
    browser = await tw.devtools();
    you = person(browser);
    page = await you.open('hub.html');
    hub = hubOf(page);
    await hub.ask('SaveProvider', { draft: { id: null, settings: model.settings() } });
  });
  beforeEach(async () => {
    model.script.length = model.chats.length = 0;
    await page.send('Page.bringToFront');
  });
  afterEach(() => assert.deepEqual(model.refused, []));
  after(() => Promise.all([tw?.close(), site.close(), model.close()]));

  test('a task becomes a thread, with its approval in place, a card for its tool and a streamed reply', async () => {
    const rest = gate();
    const text = `They open at **nine**.\n\n| Day | Opens |\n| --- | --- |\n| Monday | 9:00 |\n\n${'Come early. '.repeat(8)}The end.`;
    model.script.push(calling('navigate', { url: site.url('/hours') }), { text, hold: rest.hold, usage: { input: 1200, output: 34 } });
    await newTask('When does the shop open?');
    await page.key('Enter', SHIFT);
    await type(page, 'Be brief.');
    await page.press('Send');
    await has(page, '.log .approval', /wants to read and act on http:\/\/127/);
    await has(page, '.threads a', /When does the shop open[^]*needs you/);
    await has(page, '.tool', /navigate[^]*running/);
    assert.equal(site.requests.filter(request => request.path === '/hours').length, 0);
    await page.accessible('thread-approval');
    await page.press('Allow');

    await has(page, '.markdown strong', /^nine$/);
    assert.doesNotMatch(await page.text(), /The end/);
    rest.open();
    await isNow('done');
    await has(page, '.markdown', /Come early\. The end\.$/);
    assert.deepEqual([await texts(page, '.message p'), await texts(page, '.markdown th'), await draft(page)], [['When does the shop open?\nBe brief.'], ['Day', 'Opens'], '']);
    await page.click('.tool > button');
    await has(page, '.tool', /Arguments[^]*\/hours[^]*Result[^]*We open at nine/);
    await page.click('.run > button');
    await has(page, '.run table', /1,000\s+50\s+\S+[^]*1,200\s+34\s+\S+\s+Run, 2 calls\s+2,200\s+84/);
    await has(page, '.dock', /Show Opening hours/);
    await page.accessible('thread');

    const popup = await you.open('popup.html');
    await has(popup, '.agent', /^Hub\s+hub agent[^]*Opening hours/);
    await popup.accessible('popup-hub-agent');
    await popup.close();
  });

  test("a reply's HTML stays text, its image is not fetched, and only web addresses are links", async () => {
    const [image, tag] = [site.url('/leak.png'), `<img src="${site.url('/tag.png')}">`];
    model.script.push({ text: `![chart](${image}) ${tag} [a](javascript:void(0)) [b](settings.html) [bank.example](${site.otherUrl('/')})` });
    await run('Show me');
    await isNow('done');
    await has(page, '.markdown', /bank\.example \(localhost:\d+\)$/);
    assert.deepEqual(await texts(page, '.markdown'), [`Image: chart (${new URL(image).host}) ${tag} a b bank.example (${new URL(site.otherUrl()).host})`]);
    const links = await page.evaluate('[...document.querySelectorAll(".markdown :is(a, img)")].map(it => `${it.href} ${it.rel}`)');
    assert.deepEqual(links, [`${image} noreferrer`, `${site.otherUrl('/')} noreferrer`]);
    // Should an image ever get into the page, its policy holds too.
    assert.equal(await page.evaluate(`new Promise(end => Object.assign(new Image(), { src: '${image}', onerror: event => end(event.type) }))`), 'error');
    assert.deepEqual(site.requests.filter(request => request.path.endsWith('.png')), []);
  });

  test('a run can be nudged, stopped and continued, and a failure says why', async () => {
    model.script.push({ text: 'Working on it', stall: true }, { status: 400, message: 'No such dialect' }, { text: 'Voilà.' });
    await run('Translate the menu');
    await has(page, '.markdown', /Work/);
    await page.fill('Task', 'Into French');
    await page.press('Nudge');
    await has(page, '.log', /nudge\s+Into French/i);
    await page.press('Stop');
    await isNow('stopped');
    await page.press('Continue');
    await isNow('failed');
    await has(page, '.log', /No such dialect\S*[^]*Copy error/);
    await page.accessible('thread-failed');
    await page.press('Continue');
    await has(page, '.log', /Voilà/);
    assert.match(JSON.stringify(model.chats.at(-1).messages), /Into French/);
  });

  test('an artifact is shown once, as it now is', async () => {
    const append = ({ last }) => calling('append_asset', { id: /asset (\S+)/.exec(last.text)[1], content: ' and milk' });
    model.script.push(calling('create_asset', { name: 'Shopping', type: 'text', content: 'Tea' }), append, { text: 'There.' });
    await run('Make a list');
    await has(page, '.markdown', /There/);
    await until(async () => /^Shopping\s+v2[^,]*Tea and milk$/.test((await texts(page, '.artifact')).join().trim()));
    await page.accessible('thread-artifact');
  });

  test('threads are searched, renamed and deleted', async () => {
    model.script.push({ text: 'Quinces ripen in October.' });
    await hub.run('Fruit question');
    await page.key('k', CTRL);
    await focusOn(page, 'Search threads');
    await type(page, 'october QUINCES');
    await page.click('.hit', /Fruit question[^]*ripen/);
    await has(page, '.turn.found', /Quinces ripen/);
    await page.accessible('search');
    await page.press('Rename or delete');
    await page.enter('Title', 'Orchard');
    await has(page, '.thread h1', /^Orchard$/);
    await page.fill('Search threads', '');
    await has(page, '.threads a:not(.hit)', /Orchard/);
    await page.press('Rename or delete');
    await page.press('Delete this thread');
    await page.press('Yes, delete');
    await has(page, '.home h1', /./);
    await until(async () => !/Orchard/.test(await page.text()));
  });

  test('an agent is made, changed, given a memory and a task, and deleted', async () => {
    await hub.ask('SaveSkill', { skill: { id: '', name: 'Haggling', description: 'Asks for less', instructions: 'Always offer half.' } });
    await go('agents');
    await has(page, '.page h1', /Agents/);
    await page.press('New agent');
    await page.fill('Role', 'Compares prices across shops.');
    await page.press('Create');
    await has(page, 'dialog [role=alert]', /name/);
    await page.fill('Name', 'Scout');
    await page.fill('Avatar', 'SC');
    await page.click('input[aria-label=Haggling]');
    await page.choose('Provider', (await hub.ask('ListProviders')).default);
    await page.fill('Model', 'other');
    await page.accessible('agent-new');
    await page.press('Create');
    await has(page, '.facts', /Compares prices[^]*other[^]*Haggling[^]*@scout/);
    await page.press('Edit');
    await page.enter('Name', 'Price scout');
    await has(page, '.page h1', /Price scout/);

    await page.press('Memory');
    await page.fill('Key', 'budget');
    await page.fill('Value', '40 euros');
    await page.press('Remember');
    await has(page, '.card.rows', /budget\s+40 euros/);
    await page.accessible('agent');
    await page.press('Forget budget');
    await page.press('Yes, forget');
    await page.shows(/Nothing is remembered/);

    await page.press('Give a task');
    await focusOn(page, 'Task');
    await page.enter('Task', 'Find a kettle');
    await isNow('done');
    assert.equal(model.chats[0].model, 'other');
    assert.match(model.chats[0].system, /Compares prices[^]*offer half/);
    await page.click('.thread header a');
    await has(page, '.line', /Find a kettle\s+Nothing more is scripted/);
    await page.press('Delete this agent');
    await page.press('Yes, delete');
    await until(async () => (await texts(page, '.agent-tile')).length === 1);
  });

  test('one picker serves the menu, @ and /agent, and a choice that has gone is refused', async () => {
    await hub.newAgent('Clerk', { role: 'Files receipts.' });
    await hub.newAgent('Courier', { role: 'Tracks parcels.' });
    const chosen = name => has(page, '.agent-menu > button', new RegExp(`${name}$`));
    const marked = name => until(() => page.evaluate(`document.getElementById(document.activeElement.getAttribute('aria-activedescendant')).querySelector('strong').innerText === '${name}'`));
    await newTask('mail ada@c @c');
    await has(page, '#completions', /Clerk[^]*Courier/);
    await marked('Clerk');
    await page.key('ArrowUp');
    await marked('Courier');
    await page.accessible('picker');
    await page.key('Enter');
    await chosen('Courier');
    assert.equal(await draft(page), 'mail ada@c ');

    await type(page, '/ag');
    await marked('/agent');
    await page.key('Tab');
    await type(page, 'cle');
    await marked('Clerk');
    await page.key('Enter');
    await chosen('Clerk');

    await page.key('Tab');
    await page.key('Enter');
    await focusOn(page, 'Find an agent');
    await marked('Clerk');
    await page.key('ArrowDown');
    await page.accessible('agent-menu');
    await page.key('Enter');
    await chosen('Courier');
    await focusOn(page, 'Task');

    await hub.ask('RemoveAgent', { id: 'courier' });
    await page.shows(/This agent has been deleted/);
    await page.key('Enter');
    await has(page, 'main [role=alert]', /courier/);
    assert.deepEqual([await draft(page), model.chats], ['mail ada@c ', []]);
    await page.enter('Task', '@clerk file this');
    await has(page, '.thread header', /file this\s+Clerk/i);
    await isNow('done');
    await go('agents/hub');
    await page.press('Give a task');
  });

  test("a skill, a folder's file and a pasted image go with a task", async () => {
    await hub.ask('SaveSkill', { skill: { id: '', name: 'Brevity', description: 'Says less', instructions: 'Use ten words at most.' } });
    await newTask('/files ');
    await page.shows(/No folder is granted yet/);
    put(tw.cwd, { 'notes/tax 2026.txt': 'Owed: 120', 'notes/other.txt': '', 'blob.bin': Buffer.from([0, 255]) });
    const settings = await you.open('settings.html#folders');
    await pickFolder(settings, join(tw.cwd, 'notes'));
    await settings.press('Add folder');
    await settings.shows(/Agents can read/);
    await page.send('Page.bringToFront');
    await page.fill('Task', 'Sum up /skill:bre');
    await has(page, '[role=option]', /Brevity/);
    await page.key('Enter');
    await type(page, '/files 2026 tax');
    await has(page, '[role=option]', /tax 2026\.txt/);
    await page.key('Enter');
    await has(page, '.composer .chip', /tax 2026\.txt/);
    assert.equal(await draft(page), 'Sum up /skill:brevity ');
    await settings.close();

    const { objectId } = (await page.send('Runtime.evaluate', { expression: 'document.querySelector("[type=file]")' })).result;
    await page.send('DOM.setFileInputFiles', { objectId, files: [join(tw.cwd, 'blob.bin')] });
    await page.shows(/blob\.bin was not attached: it is neither an image nor UTF-8 text/);
    // The noise makes it too big to send as it is.
    await page.evaluate(`(async () => {
      const canvas = new OffscreenCanvas(2400, 700), noise = new ImageData(2400, 700), clipboardData = new DataTransfer();
      for (let at = 0, seed = 1; at < noise.data.length; at++) noise.data[at] = (seed = seed * 48271 % 2147483647) & 255;
      canvas.getContext('2d').putImageData(noise, 0, 0);
      clipboardData.items.add(new File([await canvas.convertToBlob()], 'noise.png', { type: 'image/png' }));
      document.querySelector('[aria-label=Task]').dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    })()`);
    await until(() => page.evaluate('document.querySelector(".chip img").naturalWidth === 2000'));
    await page.accessible('attachments');
    await page.press('Send');
    await isNow('done');
    const [{ system, last }] = model.chats;
    assert.deepEqual([/ten words/.test(system), /Owed: 120/.test(last.text), last.images.length], [true, true, 1]);
    await until(() => page.evaluate('document.querySelector(".message img").naturalWidth === 2000'));
  });

  test('a site that offers tools is found, and one click makes it an agent', async () => {
    const host = site.otherUrl();
    // A page has 2.5 s to list its tools, which a hidden tab on a busy machine may miss.
    const { id } = await page.evaluate(`chrome.windows.create({ url: '${host}/', focused: false })`);
    await newTask('');
    await has(page, '.offer', new RegExp(`^${host} offers 5 tools\\. Use them\\?`));
    await page.accessible('home');
    await page.press('Find site tools');
    await has(page, 'dialog[open]', /5 tools · Leaf & Kettle/);
    assert.deepEqual(await texts(page, 'dialog[open] h3'), [host]);
    await page.accessible('site-tools');
    await page.press('Close');
    await page.click('.offer button');
    await has(page, '.agent-menu', /localhost/);
    await until(async () => !(await texts(page, '.offer')).length);
    assert.deepEqual((await hub.ask('GetAgents')).map(agent => agent.site).filter(Boolean), [host]);
    await page.evaluate(`chrome.windows.remove(${id})`);
    await go('agents');
    await has(page, '.page h1', /Agents/);
    await page.accessible('agents');
  });

  test('the gallery shows the kit, whose dialog and tabs work by keyboard', async () => {
    const gallery = await you.open('gallery.html');
    await gallery.accessible('gallery');
    await gallery.press('Delete the example');
    await until(() => gallery.evaluate('document.activeElement.textContent === "Cancel"'));
    await gallery.key('Escape');
    await focusOn(gallery, 'Delete the example');
    await gallery.press('Runs');
    await gallery.key('ArrowLeft');
    await until(() => gallery.evaluate('document.activeElement.textContent === "Memory" && document.activeElement.ariaSelected === "true"'));
    await gallery.close();
    const settings = await you.open('settings.html');
    await settings.accessible('settings');
    await settings.close();
  });

  test('a long thread and a long list are drawn a page at a time, and outlast the worker', async () => {
    const [long] = await plantThreads(page, [300, ...Array(30).fill(0)]);
    await browser.stopWorker();
    await until(async () => (await hub.ask('ListThreads', { offset: 0, limit: 200 })).threads.filter(({ title }) => title.startsWith('Thread ')).length === 31);
    await page.close();
    page = await you.open('hub.html');
    await page.press('Show more');
    await until(async () => (await texts(page, '.threads a')).filter(text => text.startsWith('Thread ')).length === 31);
    await go(`tasks/${long}`);
    await has(page, '.log', /Message 299/);
    assert.doesNotMatch(await page.text(), /Message 100\b/);
    await until(() => page.evaluate('document.querySelector(".scroll").scrollTop = -1e6, document.querySelectorAll(".turn").length === 300'));
    const numbers = (await texts(page, '.turn')).map(text => Number(/Message (\d+)/.exec(text)[1]));
    assert.deepEqual(numbers, [...Array(300).keys()]);
    await go(`tasks/${long}/40`);
    await has(page, '.turn.found', /Message 40\b/);
    await page.click('.log a', /Go to the latest/);
    await has(page, '.log', /Message 299/);
  });
});

describe("in a newcomer's own browser, with no relay and no key", () => {
  let tw, screen, browser, you, site;
  /** Presses real keys, and gives the page that they open. The window may not have the focus yet. */
  const opening = (keys, fits) => until(async () => {
    screen.xdotool('key', keys);
    const opened = await until(async () => (await browser.targets()).find(fits), 15_000);
    return you.at(opened.targetId);
  }, 60_000);

  before(async () => {
    site = await serve(SHOP);
    tw = scratch();
    screen = await display();
    tw.onClose(screen.close);
    await tw.ok('setup', '--new-tab', '--no-open', '--no-wait');
    // Setup knows nothing of this profile, so it has no native host.
    const profile = join(tw.dir, 'own');
    const flags = ['--no-first-run', '--password-store=basic', '--window-size=1280,860', `--user-data-dir=${profile}`, `--load-extension=${join(tw.env.TABWIRE_HOME, 'extension')}`];
    const sandbox = process.getuid() ? [] : ['--no-sandbox'];
    const chromium = spawn(process.env.TABWIRE_CHROMIUM || 'chromium', [...CHROMIUM_ARGS, ...flags, ...sandbox, 'about:blank'], { env: { ...tw.env, DISPLAY: screen.name }, stdio: 'ignore' });
    tw.onClose(() => chromium.kill() && once(chromium, 'exit'));
    browser = await tw.devtools(profile);
    you = person(browser);
  });
  after(() => Promise.all([tw?.close(), site.close()]));

  test('the first page leads through consent and the demo to a changed cart', async () => {
    const page = await you.page('welcome');
    await page.shows(/nothing more to install[^]*Only they need the relay/);
    await page.accessible('welcome');
    await page.click('a', /Open the hub/);
    await page.shows(/Your own agents, in this browser/);
    await page.accessible('first-run');
    await page.press('Allow agents');
    await page.press('Try the demo');
    await page.shows(/scripted demo\s+Not a language model/);
    await page.accessible('demo');
    await page.press('Add two sencha and a kettle to my cart');
    const isDone = async () => /The cart comes to €56/.test(await page.text());
    for (let answered = 0; ; answered++) {
      await until(async () => await isDone() || ((await texts(page, '.answered')).length === answered && (await texts(page, '.approval')).length));
      if (await isDone()) break;
      await page.press('Allow');
    }
    await has(page, '.thread [role=status]', /scripted demo\s+done/);
    await page.accessible('demo-thread');
    await page.press('Show Leaf & Kettle');
    const shop = await browser.attach(target => target.url.startsWith('https://shop.'));
    await until(() => shop.evaluate('!document.hidden'));
    assert.match(await shop.evaluate('document.querySelector("#cart").innerText'), /2 × Sencha[^]*1 × Copper kettle/);
    await page.send('Page.close');
  });

  test('the popup opens the side panel, which sees the page beside it and restores its place', async () => {
    const shop = await you.at((await browser.send('Target.createTarget', { url: site.url('/') })).targetId);
    await shop.shows(/Copper kettle/);
    const popup = await you.popup();
    await popup.shows(/Open the hub[^]*No relay connected/);
    assert.doesNotMatch(await popup.text(), /cannot reach/);
    await popup.accessible('popup');
    await popup.press('Side panel');
    let panel = await you.page('hub', isPanel);
    await has(panel, '.offer', /offers 5 tools/);
    await has(panel, '.composer .chip', /Leaf & Kettle/);
    await panel.accessible('panel');
    await panel.enter('Task', 'Hello');
    await has(panel, '.message', /Hello[^]*Leaf & Kettle/);
    await has(panel, '.log', /I cannot do that/);
    await panel.fill('Task', 'Half a thought');
    await until(async () => /Half a thought/.test(await panel.evaluate('chrome.storage.session.get().then(JSON.stringify)')));
    await panel.evaluate('void setTimeout(close)');
    await until(async () => !(await browser.targets()).some(isPanel));

    panel = await opening('alt+shift+s', isPanel);
    await has(panel, '.log', /I cannot do that/);
    await until(async () => await draft(panel) === 'Half a thought');
    await panel.press('Menu');
    await panel.click('.threads a', /Add two sencha/);
    await has(panel, 'main', /The cart comes to/);
  });

  test('a shortcut, a new tab and the address bar all lead to the hub', async () => {
    await (await opening('alt+shift+h', target => target.url.endsWith('/hub.html'))).shows(/What can I do for you/);
    const { targetId } = await browser.send('Target.createTarget', { url: 'chrome://newtab/' });
    const page = await you.at(targetId);
    await page.shows(/What can I do for you/);
    screen.xdotool('key', 'ctrl+l');
    screen.xdotool('type', 'tw Good morning\n');
    await has(page, '.message', /Good morning/);
  });
});
