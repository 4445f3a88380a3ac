// Which nodes a change of the controller's version replaces.

import { FEW_TYPES, RELEASES } from '../../e2e/rig/living/world.js';
import type { Suite } from '../scenario.js';
import { documentsOf, ONE_NODE, type State } from './drift/edits.js';
import { DISK, TAINT } from './drift/fields.js';
import { pod } from './objects.js';

const BOTTLEROCKET = { amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }] };

/** Lists out of order, and values that a Go struct would spell in another way. */
const ODD_KUBELET = {
  clusterDNS: ['10.0.0.11', '10.0.0.10'],
  podsPerCore: 0,
  cpuCFSQuota: false,
  systemReserved: {},
  evictionSoft: { 'memory.available': '5%' },
  evictionSoftGracePeriod: { 'memory.available': '90s' },
};

function running(label: string, state: State) {
  const name = `upgrade-${label}`;
  const workloads = ONE_NODE.map((labels, index) => pod(`app-${index}`, name, labels));
  return { name, config: { documents: documentsOf(name, state) }, workloads };
}

export const suite: Suite = {
  name: 'upgrade',
  runs: ['1.11.0-1.14.4', '1.14.4-1.15.0', '1.14.4-1.11.0'],
  living: { instanceTypes: FEW_TYPES },
  tearsDown: true,
  scenarios: [
    running('plain', {}),
    running('role', { class: { instanceProfile: undefined, role: 'nodes' } }),
    running('bottlerocket', { class: BOTTLEROCKET }),
    running('kubelet', {
      class: { kubelet: { maxPods: 20, kubeReserved: { memory: '1Gi' } }, blockDeviceMappings: [DISK] },
    }),
    running('empty-kubelet', { class: { kubelet: {} } }),
    running('odd-kubelet', { class: { kubelet: ODD_KUBELET } }),
    running('template', { pool: { 'template.spec.taints': [TAINT], 'template.metadata.labels': { team: 'a' } } }),
  ],
};
