// A stand-in for 1Password's `op`. It takes only the two documented commands, and fails as the real one does.
// Usage: node op.mjs FOLDER ARGS..., where FOLDER holds items.json. Each call is added to FOLDER/calls.
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const [folder, ...args] = process.argv.slice(2);
appendFileSync(join(folder, 'calls'), `${JSON.stringify(args)}\n`);
const same = (a, b) => a.toLowerCase() === b.toLowerCase();

function fail(why) {
  process.stderr.write(`[ERROR] 2026/01/02 10:00:00 ${why}\n`);
  process.exit(1);
}

function findItem(vault, name) {
  if (same(vault, 'Locked')) fail('error initializing client: account is not signed in');
  const items = JSON.parse(readFileSync(join(folder, 'items.json'), 'utf8')).filter(item => same(item.vault.name, vault));
  if (!items.length) fail(`"${vault}" isn't a vault in this account. Specify the vault with its ID or name.`);
  const found = items.filter(item => same(item.title, name) || item.id === name);
  if (found.length > 1) fail(`More than one item matches "${name}". Try again and specify the item by its ID: ${found.map(item => item.id)}`);
  return found[0] ?? fail(`"${name}" isn't an item in the "${vault}" vault.`);
}

if (args.length === 7 && [args[0], args[1], args[3], args[5], args[6]].join(' ') === 'item get --vault --format json') {
  process.stdout.write(JSON.stringify(findItem(args[4], args[2])));
} else if (args[0] === 'read' && args.slice(1, -1).every(flag => flag === '--no-newline')) {
  const [, vault, item, name, otp] = /^op:\/\/([^/]+)\/([^/]+)\/(?:[^/]+\/)?([^/?]+)(\?attribute=otp)?$/.exec(args.at(-1)) ?? fail("invalid secret reference: too many '/'");
  const field = findItem(vault, item).fields.find(field => same(field.label, name) || same(field.id, name));
  if (!field) fail(`could not read secret: item '${vault}/${item}' does not have a field '${name}'`);
  process.stdout.write((otp ? field.totp : field.value) + (args.includes('--no-newline') ? '' : '\n'));
} else {
  fail(`unknown command or flag: ${args.join(' ')}`);
}
