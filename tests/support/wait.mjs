import { execFileSync } from 'node:child_process';
import { setTimeout } from 'node:timers/promises';

/** Gives the first truthy value of `check`, which may throw until then. */
export async function until(check, limitMs = 30_000) {
  const deadline = Date.now() + limitMs;
  for (let cause; ; await setTimeout(20)) {
    try {
      const value = await check();
      if (value) return value;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`still false after ${limitMs} ms: ${check}`, { cause });
  }
}

/** A process that has ended but was not reaped does not count. */
export function isRunning(pid) {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).trim().startsWith('Z');
  } catch {
    return false;
  }
}
