// Which nodes an edit replaces. Nearly every budget is zero, so that a drifted node is marked and stays.

import { FEW_TYPES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { fieldScenarios } from './drift/fields.js';
import { randomScenario } from './drift/random.js';
import { requirementScenarios } from './drift/requirements.js';
import { selectorScenarios } from './drift/selectors.js';
import { spellingScenarios } from './drift/spelling.js';
import { STATIC_CAPACITY, wholeScenarios } from './drift/whole.js';

export const suite: Suite = {
  name: 'drift',
  runs: ['1.14.4'],
  living: { instanceTypes: FEW_TYPES },
  controllerValues: STATIC_CAPACITY,
  scenarios: [
    ...fieldScenarios,
    ...spellingScenarios,
    ...requirementScenarios,
    ...selectorScenarios,
    ...wholeScenarios,
    ...Array.from({ length: 40 }, (_, index) => randomScenario(index + 1)),
  ],
};
