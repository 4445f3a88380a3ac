// The cases of the launch suite whose outcome the controller's settings change.

import { FEW_TYPES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { launchScenarios } from './launch/case.js';
import { GATED, KUBELET } from './launch/kubelet.js';
import { POOLS } from './launch/pools.js';

const controllerValues = {
  settings: { minValuesPolicy: 'BestEffort', awsFeatureGates: { nodeClassCEL: true, draNVIDIAGPU: true } },
};
const cases = {
  ...GATED,
  'quantity-misspelt': KUBELET['quantity-misspelt'],
  'families-too-few': POOLS['families-too-few'],
  'zones-too-few': POOLS['zones-too-few'],
};

export const suite: Suite = {
  name: 'gates',
  runs: ['1.15.0'],
  living: { instanceTypes: FEW_TYPES },
  controllerValues,
  scenarios: launchScenarios(cases, controllerValues),
};
