import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { until } from './wait.mjs';

/** An X display with a window manager, since headless Chromium hides faults of focus and of background tabs. */
export async function display() {
  const server = spawn('Xvfb', ['-displayfd', '1', '-screen', '0', '1400x900x24', '-nolisten', 'tcp', '-noreset'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(server.stdout, 'data', { signal: AbortSignal.timeout(30_000) });
  const name = `:${String(number).trim()}`;
  const env = { PATH: process.env.PATH, DISPLAY: name, HOME: '/nonexistent' };
  const manager = spawn('openbox', ['--sm-disable'], { env, stdio: 'ignore' });
  const close = () => [manager, server].forEach(child => child.kill());
  process.once('exit', close);
  const xdotool = (...args) => execFileSync('xdotool', args.map(String), { env, encoding: 'utf8', stdio: 'pipe' }).trim();
  await until(() => xdotool('get_num_desktops'));
  return { name, xdotool, close };
}
