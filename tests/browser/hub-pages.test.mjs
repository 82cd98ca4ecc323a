// The hub, the side panel and the ways in, through real clicks and keys. Every page is checked with axe-core.
import { after, before, test } from 'node:test';
import { launch, person, until } from '../support/index.mjs';

let tw, you;
before(async () => {
  tw = await launch();
  you = person(await tw.devtools());
});
after(() => tw?.close());

test('the gallery shows the kit, whose dialog and tabs work by keyboard', async () => {
  const gallery = await you.open('gallery.html');
  await gallery.accessible('gallery');
  await gallery.press('Delete the example');
  await until(() => gallery.evaluate('document.activeElement.textContent === "Cancel"'));
  await gallery.key('Escape');
  await until(() => gallery.evaluate('document.activeElement.ariaLabel === "Delete the example"'));
  await gallery.press('Runs');
  await gallery.key('ArrowLeft');
  await until(() => gallery.evaluate('document.activeElement.textContent === "Memory" && document.activeElement.ariaSelected === "true"'));
  await gallery.close();
});

test('settings and the first-run page are accessible', async () => {
  for (const name of ['settings', 'welcome', 'hub']) {
    const page = await you.open(`${name}.html`);
    await page.accessible(name);
    await page.close();
  }
});
