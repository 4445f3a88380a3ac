// Which nodes an edit replaces. Nearly every budget is zero, so that a drifted node is marked and stays.

import { FEW_TYPES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { fieldScenarios } from './drift/fields.js';
import { openKubeletScenarios } from './drift/open-kubelet.js';
import { randomScenario } from './drift/random.js';
import { requirementScenarios } from './drift/requirements.js';
import { reservationScenarios } from './drift/reservations.js';
import { selectorScenarios } from './drift/selectors.js';
import { spellingScenarios } from './drift/spelling.js';
import { STATIC_CAPACITY, staticScenarios } from './drift/static.js';
import { wholeScenarios } from './drift/whole.js';

const anyOf = (patterns: string) => new RegExp(`^(${patterns.trim().split(/\s+/).join('|')})$`);

const ON_EVERY_VERSION = `
  static-(fewer|to-zero|labels|removed|refused-dynamic)
  values-(pool-disabled|empty-maps) pool-(renamed|labels|weight) refused-class-kind
  class-(role|role-to-profile|ip-prefix-count|network-interfaces|placement-group-selector|ami-family|tags)
  spelling-(dns-order|empty-kubelet|disk-order|minutes|empty-tags|metadata-defaults|soft-grace-in-seconds)
  require-(cpu-gte|missing-lte) subnets-fewer groups-added image-(none|same-by-parameter) random-[1-4]`;
const KUBELET = `
  new-.* spelling-reserved-in-mebibytes values-max-pods
  class-(cluster-dns|cpu-cfs.*|max-pods|pods-per-core|eviction-.*|image-gc.*|kube-reserved|system-reserved)`;

export const suite: Suite = {
  name: 'drift',
  runs: ['1.15.0', '1.14.4', '1.11.0'],
  samples: {
    '1.15.0': anyOf(
      `${ON_EVERY_VERSION} ${KUBELET} class-nested-virtualization reservations-(fewer|removed|no-match|to-on-demand|any-type-removed|not-spot-removed|none-to-exclude)`,
    ),
    '1.11.0': anyOf(`${ON_EVERY_VERSION} class-volume-initialization-rate`),
  },
  living: { instanceTypes: FEW_TYPES },
  controllerValues: STATIC_CAPACITY,
  scenarios: [
    ...fieldScenarios,
    ...spellingScenarios,
    ...requirementScenarios,
    ...selectorScenarios,
    ...reservationScenarios,
    ...staticScenarios,
    ...openKubeletScenarios,
    ...wholeScenarios,
    ...Array.from({ length: 40 }, (_, index) => randomScenario(index + 1)),
  ],
};
