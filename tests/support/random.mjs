/** Gives a function of `below`, whose whole numbers under that depend only on the seed. */
export function seeded(seed) {
  let state = BigInt(seed);
  return below => {
    state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
    return Number(state >> 33n) % below;
  };
}
