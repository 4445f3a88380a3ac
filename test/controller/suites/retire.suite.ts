// How a retired pool empties. Each pod fills a node, and a node takes a while to boot, so an early eviction would show.

import type { Json } from '../../e2e/rig/kube-client.js';
import { FEW_TYPES, RELEASES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import { CAPACITY, TYPE } from './drift/edits.js';
import { deployment, nodePool, requirement } from './objects.js';

/** The values of a fleet whose pools, by their suffix, all suit its pods. */
function valuesOf(name: string, pools: Record<string, Json>, more: Json = {}) {
  const pool = ({ budgets = [{ nodes: '1' }], ...fields }: Json) => ({
    nodeClassRef: nodePool(name).spec.template.spec.nodeClassRef,
    labels: { fleet: name },
    requirements: [requirement(TYPE, 'In', 'm5.large', 'c5.large'), requirement(CAPACITY, 'In', 'on-demand')],
    disruption: { consolidateAfter: 'Never', budgets },
    ...fields,
  });
  return {
    global: { role: 'nodes' },
    nodePools: Object.fromEntries(Object.entries(pools).map(([suffix, fields]) => [`${name}-${suffix}`, pool(fields)])),
    ec2NodeClasses: { [name]: { amiSelectorTerms: [{ alias: `bottlerocket@v${RELEASES.bottlerocket[0]}` }] } },
    ...more,
  };
}

function between(name: string, nodes: number, was: Json, is: Json): Scenario {
  const workloads = [deployment('app', nodes, { fleet: name }, { cpu: '1200m' })];
  return { name, config: { values: was }, workloads, edit: { values: is }, untilReplaced: true };
}

function retired(name: string, nodes: number, old: Json, others: Json = { new: {} }) {
  return between(name, nodes, valuesOf(name, { old }), valuesOf(name, { old: { ...old, retire: true }, ...others }));
}

function retiredSetting(name: string) {
  const setting = { selectors: [{ key: TYPE, values: ['c5.large'] }], maxPods: 20 };
  const values = (retire: boolean) =>
    valuesOf(name, { all: {} }, { instanceTypeSettings: { few: { ...setting, retire } } });
  return between(name, 2, values(false), values(true));
}

/** The same pods with no retirement, to show that the recording can hold an early eviction. */
export const REMOVED = 'removed-at-once';

export const suite: Suite = {
  name: 'retire',
  runs: ['1.15.0', '1.14.4'],
  living: { instanceTypes: FEW_TYPES, bootSeconds: 8 },
  scenarios: [
    retired('one-at-a-time', 2, { weight: 50 }),
    retired('two-at-a-time', 3, { budgets: [{ nodes: '2' }] }),
    retired('tenth', 2, { budgets: [{ nodes: '10%' }] }),
    retired('other-reason', 2, { budgets: [{ nodes: '0', reasons: ['Underutilized'] }] }),
    retiredSetting('setting'),
    { ...retired('no-budget', 1, { budgets: [{ nodes: '0', reasons: ['Drifted'] }] }), untilReplaced: false },
    { ...retired('no-successor', 1, {}, {}), untilReplaced: false },
    between(REMOVED, 2, valuesOf(REMOVED, { old: {} }), valuesOf(REMOVED, { new: {} })),
  ],
};
