import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../support/tabwire.mjs';

const BINDINGS = ['js-sys', 'web-sys', 'wasm-bindgen', 'wasm-bindgen-futures'];
const PERMISSIVE = /^(MIT|Apache-2\.0|BSD-[23]-Clause|BSL-1\.0|CC0-1\.0|ISC|Unicode-3\.0|Zlib)$/;
const cargo = (...args) => execFileSync('cargo', [...args, '--locked'], { cwd: ROOT, encoding: 'utf8', maxBuffer: 1 << 26 });
const short = name => (name === 'tabwire' ? 'relay' : BINDINGS.includes(name) ? 'JS' : /^tabwire-(.*)/.exec(name)?.[1]);

test('each crate uses just what the architecture says', () => {
  const table = /^## Crates$[^]*?\n\n\| Path/m.exec(readFileSync(join(ROOT, 'docs/architecture.md'), 'utf8'))[0];
  const rows = [...table.matchAll(/^\| `(\w+)` \|.*\|(.*)\|$/gm)].map(([, name, uses]) => [name, (uses.match(/\w+/g) ?? []).sort()]);
  const real = JSON.parse(cargo('metadata', '--format-version=1', '--no-deps')).packages.map(({ name, dependencies }) => {
    const used = dependencies.filter(({ kind }) => kind === null).map(({ name }) => short(name));
    return [short(name), [...new Set(used)].filter(name => name && name !== 'protocol').sort()];
  });
  assert.deepEqual(Object.fromEntries(real), Object.fromEntries(rows));
});

test('every library that ships has a permissive licence', () => {
  const tree = cargo('tree', '--workspace', '--target=all', '--edges=normal', '--prefix=none', '--format={p}|{l}|');
  const libraries = [...new Set(tree.split('\n').filter(Boolean))].map(line => line.split('|'));
  const isPermissive = terms => terms.split(' AND ').every(choice => choice.split(/ OR |[/()]/).some(name => PERMISSIVE.test(name.trim())));
  assert.ok(libraries.length > 100);
  assert.deepEqual(libraries.filter(([, terms]) => !isPermissive(terms)), []);
});
