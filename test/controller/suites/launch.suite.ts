import { FEW_TYPES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { launchScenarios } from './launch/case.js';
import { CLASSES } from './launch/classes.js';
import { GATED, KUBELET } from './launch/kubelet.js';
import { POOLS } from './launch/pools.js';

export const suite: Suite = {
  name: 'launch',
  runs: ['1.15.0'],
  living: { instanceTypes: FEW_TYPES },
  scenarios: launchScenarios({ ...POOLS, ...CLASSES, ...KUBELET, ...GATED }),
};
