// Plays the person, with real clicks and keys in the extension's own pages.
import { until } from './wait.mjs';

/** Adds to a `devtools` session what a person does on a page. */
function using(page) {
  const text = () => page.evaluate('document.body.innerText');
  return {
    ...page,
    text,
    shows: pattern => until(async () => pattern.test(await text())),
    /** Clicks the button with this text or accessible name, once it is enabled. */
    async press(name, within = '') {
      const labelled = `${within} button[aria-label=${JSON.stringify(name)}]`;
      const isLabelled = await until(() => page.evaluate(`[...document.querySelectorAll(${JSON.stringify(`${within} button:enabled`)})]
        .map(button => button.ariaLabel === ${JSON.stringify(name)} ? 'yes' : button.textContent === ${JSON.stringify(name)} && 'no').find(Boolean)`));
      await (isLabelled === 'yes' ? page.click(labelled) : page.click(`${within} button`, new RegExp(`^${name}$`)));
    },
    /** Replaces a field's text and presses Enter. */
    async enter(label, text) {
      // A notice that comes or goes can move the field between aiming and clicking.
      await until(async () => {
        await page.click(`input[aria-label="${label}"]`);
        return await page.evaluate('document.activeElement.ariaLabel') === label;
      });
      await page.evaluate('document.activeElement.select()');
      await page.send('Input.insertText', { text });
      await page.send('Input.dispatchKeyEvent', { type: 'keyDown', key: 'Enter', windowsVirtualKeyCode: 13, text: '\r' });
    },
  };
}

/** `browser` is a `devtools` client. */
export function person(browser) {
  const isPrompt = target => target.url.endsWith('/prompt.html');
  const hasPrompt = async () => (await browser.targets()).some(isPrompt);
  const page = async name => using(await browser.attach(target => target.url.endsWith(`/${name}.html`)));
  const prompt = () => page('prompt');
  let settings;
  return {
    hasPrompt,
    page,
    prompt,
    popup: async () => using(await browser.popup()),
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
