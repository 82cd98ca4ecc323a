// Plays the person, with real clicks and keys in the extension's own pages.
import { accessible } from './looks.mjs';
import { until } from './wait.mjs';

const KEY_CODES = { Backspace: 8, Tab: 9, Enter: 13, Escape: 27, End: 35, Home: 36, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };

/** Adds to a `devtools` session what a person does on a page. */
function using(page) {
  const text = () => page.evaluate('document.body.innerText');
  const named = label => `:is(input, textarea, select)[aria-label=${JSON.stringify(label)}]`;
  /**
   * A click whose target has moved from under it is held back from whatever is there now, and aimed again. So is one
   * that never arrives, as when Chrome has yet to draw the page.
   */
  const click = (selector, text = /(?:)/) => until(async () => {
    await page.evaluate(`{
      const element = [...document.querySelectorAll(${JSON.stringify(selector)})].find(e => ${text}.test(e.textContent));
      if (document.querySelector(':modal') && !element.closest('dialog')) throw new Error('a dialog is in the way');
      element.scrollIntoView({ block: 'center' });
      const place = () => JSON.stringify(element.getBoundingClientRect()), aimedAt = place();
      globalThis.aim?.watch.abort();
      globalThis.aim = { watch: new AbortController(), missed: false, arrived: false };
      for (const type of ['mousedown', 'mouseup', 'click']) addEventListener(type, event => {
        aim.arrived = true;
        aim.missed ||= !element.contains(event.target) && place() !== aimedAt;
        if (aim.missed) event.preventDefault(), event.stopImmediatePropagation();
        else if (type === 'click') aim.watch.abort();
      }, { capture: true, signal: aim.watch.signal });
    }`);
    // A click may close its page.
    return page.click(selector, text).then(() => page.evaluate('aim.watch.abort(), aim.arrived && !aim.missed')).catch(() => true);
  });
  /** `modifiers` is DevTools' sum: 1 Alt, 2 Ctrl, 4 Meta, 8 Shift. */
  async function key(key, modifiers = 0) {
    const event = { key, modifiers, windowsVirtualKeyCode: KEY_CODES[key] };
    await page.send('Input.dispatchKeyEvent', { type: 'keyDown', ...event, text: key === 'Enter' ? '\r' : undefined });
  }
  /** Replaces the text of the field with this name. */
  async function fill(label, text) {
    // A notice that comes or goes can move the field between aiming and clicking.
    await until(async () => {
      await page.click(named(label));
      return await page.evaluate('document.activeElement.ariaLabel') === label;
    });
    await page.evaluate('document.activeElement.select()');
    await (text ? page.send('Input.insertText', { text }) : key('Backspace'));
  }
  return {
    ...page,
    click,
    text,
    shows: pattern => until(async () => pattern.test(await text())),
    /** Clicks the button with this text or accessible name, once it is enabled. */
    async press(name, within = '') {
      const labelled = `${within} button[aria-label=${JSON.stringify(name)}]`;
      const isLabelled = await until(() => page.evaluate(`[...document.querySelectorAll(${JSON.stringify(`${within} button:enabled`)})]
        .map(button => button.ariaLabel === ${JSON.stringify(name)} ? 'yes' : button.textContent === ${JSON.stringify(name)} && 'no').find(Boolean)`));
      await (isLabelled === 'yes' ? click(labelled) : click(`${within} button`, new RegExp(`^${name}$`)));
    },
    /** Replaces a field's text and presses Enter. */
    async enter(label, text) {
      await fill(label, text);
      await key('Enter');
    },
    key,
    fill,
    /** Picks the option with this value, once it is there. A headless browser draws no list to click in. */
    choose: (label, value) => until(() => page.evaluate(`{
      const select = document.querySelector(${JSON.stringify(named(label))});
      select.value = ${JSON.stringify(value)};
      select.selectedIndex >= 0 && select.dispatchEvent(new Event('change', { bubbles: true }));
    }`)),
    accessible: name => accessible(page, name),
  };
}

/** Chrome's picker is the system's own dialog. A dropped folder gives the same handle, with the same permission. */
export async function pickFolder(page, folder) {
  await page.evaluate(`
    globalThis.dropped = null;
    document.ondragover = event => event.preventDefault();
    document.ondrop = event => { event.preventDefault(); dropped = event.dataTransfer.items[0].getAsFileSystemHandle(); };
    globalThis.showDirectoryPicker = () => dropped;`);
  await until(async () => {
    for (const type of ['dragEnter', 'dragOver', 'drop']) {
      await page.send('Input.dispatchDragEvent', { type, x: 20, y: 20, data: { items: [], files: [folder], dragOperationsMask: 1 } });
    }
    return page.evaluate('dropped?.then(Boolean)');
  });
}

/** `browser` is a `devtools` client. */
export function person(browser) {
  const isPrompt = target => target.url.endsWith('/prompt.html');
  const hasPrompt = async () => (await browser.targets()).some(isPrompt);
  const page = async (name, fits = () => true) => using(await browser.attach(target => target.url.split(/[?#]/)[0].endsWith(`/${name}.html`) && fits(target)));
  const at = async targetId => using(await browser.attach(target => target.targetId === targetId));
  const prompt = () => page('prompt');
  let settings;
  return {
    at,
    hasPrompt,
    page,
    prompt,
    popup: async () => using(await browser.popup()),
    /** Opens one of the extension's pages, such as `hub.html#/agents`, in a new tab in front. */
    async open(path) {
      const worker = await browser.worker();
      const url = new URL(path, worker.url).href;
      await worker.detach();
      const { targetId } = await browser.send('Target.createTarget', { url });
      const opened = await at(targetId);
      await until(() => opened.evaluate('Boolean(document.querySelector("main"))'));
      return { ...opened, close: () => browser.send('Target.closeTarget', { targetId }) };
    },
    /** The settings page, in front. */
    async settings() {
      if (!settings) {
        const worker = await browser.worker();
        await worker.evaluate('chrome.runtime.openOptionsPage()');
        await worker.detach();
        settings = await page('settings');
      }
      await settings.send('Page.bringToFront');
      return settings;
    },
    /** Gives what `reply` comes to, and allows what it asks on the way. For a yes that may or may not still hold. */
    async allowing(asks, reply) {
      let isDone = false;
      const done = reply.finally(() => (isDone = true));
      await until(async () => isDone || hasPrompt(), 120_000);
      if (!isDone) await this.answer(asks, 'Allow');
      return done;
    },
    /** Answers the one open question once it matches `asks`, and gives its text. */
    async answer(asks, button, { always = false } = {}) {
      const asking = await prompt();
      await asking.shows(asks);
      const text = await asking.text();
      if (always) await asking.click('input[type=checkbox]');
      await asking.press(button);
      await until(async () => !(await hasPrompt()));
      return text;
    },
  };
}
