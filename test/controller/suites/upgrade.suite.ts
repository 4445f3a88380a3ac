// Which nodes an upgrade of the controller and its CRDs replaces, with no edit of the config.

import { FEW_TYPES, RELEASES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { documentsOf, ONE_NODE, type State } from './drift/edits.js';
import { DISK, TAINT } from './drift/fields.js';
import { pod } from './objects.js';

const STATES: Record<string, State> = {
  plain: {},
  role: { class: { instanceProfile: undefined, role: 'nodes' } },
  bottlerocket: { class: { amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }] } },
  kubelet: { class: { kubelet: { maxPods: 20, kubeReserved: { memory: '1Gi' } }, blockDeviceMappings: [DISK] } },
  'empty-kubelet': { class: { kubelet: {} } },
  template: { pool: { 'template.spec.taints': [TAINT], 'template.metadata.labels': { team: 'a' } } },
};

export const suite: Suite = {
  name: 'upgrade',
  runs: ['1.11.0-1.14.4', '1.14.4-1.15.0'],
  living: { instanceTypes: FEW_TYPES },
  tearsDown: true,
  scenarios: Object.entries(STATES).map(([label, state]) => {
    const name = `upgrade-${label}`;
    return { name, config: { documents: documentsOf(name, state) }, workloads: [pod('app', name, ONE_NODE[0])] };
  }),
};
