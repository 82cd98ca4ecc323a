import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { person } from './person.mjs';
import { startServer } from './server.mjs';
import { until } from './wait.mjs';

/** Takes the private browser's native host away, and pairs it with a new server in the popup, as a person does. */
export async function pair(tw) {
  const folder = join(tw.env.TABWIRE_HOME, 'private');
  rmSync(join(folder, readdirSync(folder)[0], 'profile/NativeMessagingHosts'), { recursive: true });
  tw.server = await startServer(tw);
  const browser = await tw.devtools();
  const popup = await person(browser).popup();
  await popup.click('summary', /Pair with a code/);
  await popup.enter('Pairing code', (await tw.json('pair')).code);
  await popup.shows(/Paired with tabwire serve[^]*Connected/);
  await browser.send('Target.closeTarget', { targetId: popup.targetId });
  browser.close();
  await until(async () => (await tw.json('status')).browsers.map(it => it.private).join() === 'false');
}
