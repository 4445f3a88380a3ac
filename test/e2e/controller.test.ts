import { test } from 'vitest';
import { describeWith } from './rig/index.js';
import { isolatedVitest, whyNotIsolated } from './rig/living/isolation.js';
import { CONTROLLER_VERSIONS, installController } from './rig/living/releases.js';

describeWith(['terraform', 'cluster', 'crds', 'aws'], "Karpenter's real controller", () => {
  test('takes a config from init to destroy', { timeout: 1_800_000 }, async ({ skip }) => {
    const obstacle = await whyNotIsolated();
    if (obstacle && process.env.CI) throw new Error(obstacle);
    if (obstacle) skip(obstacle);
    await installController(CONTROLLER_VERSIONS[0]);
    await isolatedVitest('lifecycle.isolated', { stdio: 'inherit' });
  });
});
