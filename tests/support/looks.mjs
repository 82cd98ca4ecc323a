// Checks one of the extension's pages with axe-core. With TABWIRE_SHOTS naming a folder, it also saves screenshots there.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import axe from 'axe-core';

const SIZES = { wide: { width: 1280, height: 800 }, narrow: { width: 380, height: 760 } };

/** Fails on anything serious or critical, in light or dark. `name` starts the screenshots' file names. */
export async function accessible(page, name) {
  if (!await page.evaluate('"axe" in window')) await page.evaluate(`${axe.source}; 0`);
  for (const scheme of ['light', 'dark']) {
    await page.send('Emulation.setEmulatedMedia', {
      features: [{ name: 'prefers-color-scheme', value: scheme }, { name: 'prefers-reduced-motion', value: 'reduce' }],
    });
    if (process.env.TABWIRE_SHOTS) await shoot(page, `${name}-${scheme}`);
    // Only the colours differ in the dark.
    const options = { resultTypes: ['violations'], preload: false, iframes: false, ...(scheme === 'dark' && { runOnly: ['color-contrast'] }) };
    const faults = await page.evaluate(`axe.run(${JSON.stringify(options)}).then(({ violations }) => violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(node => id + ': ' + node.html.slice(0, 200) + ' ' + node.failureSummary)))`);
    assert.deepEqual(faults, [], `${name}, ${scheme}:\n${faults.join('\n')}`);
  }
  await page.send('Emulation.setEmulatedMedia', { features: [] });
}

async function shoot(page, name) {
  mkdirSync(process.env.TABWIRE_SHOTS, { recursive: true });
  for (const [size, wanted] of Object.entries(SIZES)) {
    // The popup and the side panel keep their own size.
    const box = await page.send('Emulation.setDeviceMetricsOverride', { ...wanted, deviceScaleFactor: 1, mobile: false })
      .then(() => wanted, () => page.evaluate('({ width: innerWidth, height: innerHeight })'));
    await page.evaluate('new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)))');
    const height = await page.evaluate('document.documentElement.scrollHeight');
    const clip = { x: 0, y: 0, width: box.width, height, scale: 1 };
    const { data } = await page.send('Page.captureScreenshot', { clip, captureBeyondViewport: height > box.height });
    writeFileSync(join(process.env.TABWIRE_SHOTS, `${name}-${size}.png`), data, 'base64');
  }
  await page.send('Emulation.clearDeviceMetricsOverride').catch(() => {});
}
