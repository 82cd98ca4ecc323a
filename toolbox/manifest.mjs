// What a module is made of and may do, and the rules that every bundled one must keep.
import { createHash } from 'node:crypto';

const MEMORY_BYTES = 2 ** 30;
/** The functions that a bundled module may import: files, clocks and randomness, but no socket. */
const IMPORTS = /^wasi_snapshot_preview1\.(args_|environ_|clock_|fd_|path_|poll_oneoff$|proc_exit$|random_get$|sched_yield$)/;
const LICENCES = ['0BSD', 'Apache-2.0', 'Apache-2.0 WITH LLVM-exception', 'blessing', 'BSD-2-Clause', 'BSD-3-Clause', 'BSL-1.0', 'CC0-1.0', 'ISC', 'MIT', 'Unicode-3.0', 'Unlicense', 'Zlib'];
/** What is linked in besides crates. The C libraries come inside the crate that is named. */
const LINKED = [
  { name: 'rust-std', licence: 'MIT OR Apache-2.0' },
  { name: 'wasi-libc', licence: 'MIT OR Apache-2.0' },
  { name: 'SQLite', licence: 'blessing', within: 'libsqlite3-sys' },
  { name: 'Zstandard', licence: 'BSD-3-Clause', within: 'zstd-sys' },
  { name: 'libdeflate', licence: 'MIT', within: 'libdeflate-sys' },
];

const digest = wasm => createHash('sha256').update(wasm).digest('hex');

/** The most that the module's memory may grow to, or null if it sets no limit. */
function memoryCap(wasm) {
  let at = 8;
  const number = () => {
    let value = 0;
    for (let scale = 1, more = true; more; scale *= 128) [value, more] = [value + (wasm[at] % 128) * scale, wasm[at++] >= 128];
    return value;
  };
  while (at < wasm.length) {
    const [id, length] = [number(), number()];
    if (id === 5) return number() === 1 && number() === 1 ? [number(), number()][1] * 65536 : null;
    at += length;
  }
  return null;
}

/** Whether an SPDX expression can be met from our list. */
function isAllowed(expression) {
  const inner = expression.replace(/\(([^()]*)\)/, (_, part) => (isAllowed(part) ? 'MIT' : 'none'));
  if (inner !== expression) return isAllowed(inner);
  return expression.split(' OR ').some(choice => choice.split(' AND ').every(licence => LICENCES.includes(licence)));
}

/** `tree` has a line `NAME vVERSION|LICENCE|` for each crate, and `lock` is the Cargo.lock. */
export function describe(name, wasm, tree, lock) {
  const crates = new Map();
  for (const [, crate, version, licence] of tree.matchAll(/^(\S+) v([^ |]+)[^|]*\|([^|]*)\|/gm)) {
    const entry = lock.split('[[package]]').find(entry => entry.includes(`name = "${crate}"\nversion = "${version}"`));
    const checksum = entry?.match(/checksum = "(\w+)"/)?.[1];
    const origin = checksum && { purl: `pkg:cargo/${crate}@${encodeURIComponent(version)}`, hashes: [{ alg: 'SHA-256', content: checksum }] };
    crates.set(`${crate} ${version}`, { name: crate, version, ...origin, licence: licence.replace(/ ?\/ ?/g, ' OR ') });
  }
  const linked = LINKED.filter(({ within }) => !within || tree.includes(`${within} v`)).map(({ name, licence }) => ({ name, licence }));
  const parts = [...[...crates.keys()].sort().map(key => crates.get(key)), ...linked];
  return {
    version: 1,
    name,
    sha256: digest(wasm),
    bytes: wasm.length,
    max_memory_bytes: memoryCap(wasm),
    imports: WebAssembly.Module.imports(new WebAssembly.Module(wasm)).map(({ module, name }) => `${module}.${name}`).sort(),
    licences: [...new Set(parts.map(part => part.licence))].sort(),
    sbom: {
      bomFormat: 'CycloneDX',
      specVersion: '1.5',
      version: 1,
      components: parts.map(({ licence, ...part }) => ({ type: 'library', ...part, licenses: [{ expression: licence }] })),
    },
  };
}

export function faults({ sha256, max_memory_bytes: memory, imports, sbom }, wasm) {
  return [
    ...(sha256 === digest(wasm) ? [] : ['is not the file that its manifest describes']),
    ...(memory && memory <= MEMORY_BYTES ? [] : ['does not cap its memory at 1 GiB']),
    ...imports.filter(name => !IMPORTS.test(name)).map(name => `imports ${name}`),
    ...sbom.components.filter(part => !isAllowed(part.licenses[0].expression)).map(part => `has ${part.name}, under "${part.licenses[0].expression}"`),
  ];
}
