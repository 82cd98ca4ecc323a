// What a store package may hold. Run on a copy of pkg/, it refuses a build that breaks a rule, and removes the
// development key from one that breaks none. With --new-tab, it also makes the hub the new-tab page.
// Usage: node packaging/store-rules.mjs FOLDER VERSION [--new-tab] < INVENTORY
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder, version, edition] = process.argv.slice(2);
const read = name => readFileSync(join(folder, name), 'utf8');
const inventory = readFileSync(0, 'utf8').split(/\r?\n/).filter(Boolean);
const files = readdirSync(folder, { recursive: true })
  .filter(name => statSync(join(folder, name)).isFile())
  .map(name => name.replaceAll('\\', '/'));
const manifest = JSON.parse(read('manifest.json'));
const policy = Object.fromEntries((manifest.content_security_policy?.extension_pages ?? '').split(';').map(directive => {
  const [name, ...sources] = directive.trim().split(/\s+/);
  return [name, sources.join(' ')];
}));
const listing = readFileSync(new URL('store-listing.md', import.meta.url), 'utf8');
const permissions = ['permissions', 'optional_permissions', 'host_permissions', 'optional_host_permissions'].flatMap(key => manifest[key] ?? []);

const faults = [
  ...files.filter(name => !inventory.includes(name)).map(name => `${name} is not in the inventory`),
  ...inventory.filter(name => !files.includes(name)).map(name => `${name} is missing`),
  ...permissions.filter(name => !listing.includes(`\`${name}\``)).map(name => `packaging/store-listing.md gives no reason for ${name}`),
  manifest.version !== version && `the manifest's version is not ${version}`,
  read('launch.json').trim() !== 'null' && 'launch.json would grant consent',
  policy['script-src'] !== "'self' 'wasm-unsafe-eval'" && "the CSP's script-src is not exactly 'self' 'wasm-unsafe-eval'",
  policy['object-src'] !== "'none'" && "the CSP's object-src is not 'none'",
].filter(Boolean);

if (faults.length) {
  console.error(faults.map(fault => `error: ${fault}`).join('\n'));
  process.exit(1);
}
delete manifest.key;
if (edition === '--new-tab') manifest.chrome_url_overrides = { newtab: 'hub.html' };
writeFileSync(join(folder, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
