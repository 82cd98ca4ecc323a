import { chmodSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { put } from './files.mjs';
import { ROOT } from './tabwire.mjs';

/** A new folder with a stand-in `op` that holds these items. Put it first on PATH. */
export function opVault(items) {
  const vault = mkdtempSync(join(tmpdir(), 'op-'));
  put(vault, {
    'items.json': JSON.stringify(items),
    op: `#!/bin/sh\nexec "${process.execPath}" "${join(ROOT, 'tests/support/op.mjs')}" "${vault}" "$@"\n`,
  });
  chmodSync(join(vault, 'op'), 0o755);
  return vault;
}
