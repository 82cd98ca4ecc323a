// Tiny WASI commands, put together byte by byte.
const section = (id, ...items) => {
  const content = [items.length, ...items.flat()];
  return [id, content.length, ...content];
};
const name = text => [text.length, ...Buffer.from(text)];
const I32 = 0x7f;

/** `body` may call function 0, proc_exit, and function 1, poll_oneoff. The memory has no maximum. */
export function command(body, from = 'wasi_snapshot_preview1') {
  return Buffer.from([
    ...Buffer.from('\0asm\x01\0\0\0'),
    ...section(1, [0x60, 0, 0], [0x60, 1, I32, 0], [0x60, 4, I32, I32, I32, I32, 1, I32]),
    ...section(2, [...name(from), ...name('proc_exit'), 0, 1], [...name(from), ...name('poll_oneoff'), 0, 2]),
    ...section(3, [0]),
    ...section(5, [0, 1]),
    ...section(7, [...name('_start'), 0, 2], [...name('memory'), 2, 0]),
    ...section(10, [body.length + 2, 0, ...body, 0x0b]),
  ]);
}

/** Exits with 7. */
export const EXITING = command([0x41, 7, 0x10, 0]);
/** Takes 63 more pages until it is refused, and exits with the number that it has. */
export const GREEDY = command([0x03, 0x40, 0x41, 63, 0x40, 0, 0x41, 0x7f, 0x47, 0x0d, 0, 0x0b, 0x3f, 0, 0x10, 0]);
/** Sleeps for a quarter of a second, again and again. */
export const ENDLESS = command([0x41, 27, 0x41, 15, 0x3a, 0, 0, 0x03, 0x40, 0x41, 0, 0x41, 48, 0x41, 1, 0x41, 48, 0x10, 1, 0x1a, 0x0c, 0, 0x0b]);
