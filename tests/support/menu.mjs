// An extension that puts a frame of its own into the page on a `menu` event, as a password manager does.
// Chrome then detaches the debugger.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { put } from './files.mjs';

const MENU = {
  'manifest.json': JSON.stringify({
    manifest_version: 3,
    name: 'menu',
    version: '1',
    content_scripts: [{ matches: ['http://127.0.0.1/*'], js: ['menu.js'] }],
    web_accessible_resources: [{ matches: ['http://127.0.0.1/*'], resources: ['menu.html'] }],
  }),
  'menu.js': `addEventListener('menu', () => document.body.append(Object.assign(document.createElement('iframe'), { src: chrome.runtime.getURL('menu.html') })));`,
  'menu.html': '<p>Menu',
};

export function menuExtension() {
  const dir = mkdtempSync(join(tmpdir(), 'tw-menu-'));
  put(dir, MENU);
  return { chromiumArgs: [`--load-extension=${dir}`], close: () => rmSync(dir, { recursive: true }) };
}
