import { createHash } from 'node:crypto';
import { lstatSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { until } from './wait.mjs';

/** Writes `files`, given by path below `dir`. */
export function put(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
}

/** Removes a folder in which a browser's last processes may still be writing. */
export const removeFolder = dir => until(() => (rmSync(dir, { recursive: true, force: true }), true));

/** Everything below `dir`, in a form to compare. */
export function tree(dir, { times = false } = {}) {
  return Object.fromEntries(readdirSync(dir, { recursive: true }).sort().map(name => {
    const found = lstatSync(join(dir, name));
    const content = found.isFile() && createHash('sha1').update(readFileSync(join(dir, name))).digest('hex');
    return [name, `${found.mode.toString(8)} ${content} ${times && found.mtimeMs}`];
  }));
}
