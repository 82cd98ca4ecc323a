import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../soak/soak.mjs';

test('a short soak: every kind of fault strikes, and no promise is broken', async () => {
  const { faults, resumedMs } = await soak({ seed: 1, agents: 3, steps: 0, gap: 6, betweenSteps: true });
  assert.deepEqual(faults, []);
  assert.equal(Object.keys(resumedMs).length, 8);
});
