// `simulate` on an empty cluster, against the nodes that the real controller launched.

import { expect } from 'vitest';
import { HOURS_A_MONTH, offeringOf, priceOf, type Prices } from '../../src/catalog/prices.js';
import { loadPrices, savedTablePath, saveTable, shippedCatalog } from '../../src/catalog/store.js';
import { LABEL } from '../../src/karpenter/labels.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { SPOT_SHARE } from '../e2e/rig/living/ec2/catalog.js';
import { ZONE_IDS } from '../e2e/rig/living/world.js';
import { karpctl, project } from '../support/cli.js';
import type { Phase, RecordedClaim } from './recording.js';
import { replay, wholeRun, type Replayed } from './replay.js';
import { filesOf } from './scenario.js';
import { suite } from './suites/simulate.suite.js';

const REGION = 'eu-west-1';
const TOLERANCE = 0.05;

/**
 * Karpenter binds no pod. It launches again where kube-scheduler fills the nodes otherwise than planned, or where a pod
 * was still pending when it last looked. That is chance, which `simulate` leaves out. It must still give the nodes before.
 */
const LATER_NODES = 'the controller launched more nodes once kube-scheduler had begun to bind pods';
const RACED = ['mix003', 'mix004', 'mix023', 'mix026', 'mix028', 'mix031', 'mix048'];

/** What `catalog refresh` would save in the emulated account, whose on-demand prices are those that karpctl ships. */
function tableOf(run: string) {
  const offerings: Record<string, string[]> = wholeRun(suite, run)[0].offerings;
  const { onDemand } = loadPrices(shippedCatalog(), REGION);
  const spot = Object.entries(offerings).map(([type, zones]) => [
    type,
    Object.fromEntries(zones.map((zone) => [zone, onDemand.hourly[type] * SPOT_SHARE[zone]])),
  ]);
  const prices: Prices = {
    onDemand: { ...onDemand, source: { ...onDemand.source, from: 'pricing-api' } },
    spot: { source: { ...onDemand.source, from: 'spot-price-history' }, hourly: Object.fromEntries(spot) },
  };
  const types = shippedCatalog()
    .types.filter(({ name }) => name in offerings)
    .map((type) => ({ ...type, zones: new Set(offerings[type.name]) }));
  return { region: REGION, zones: new Map(Object.entries(ZONE_IDS)), types, prices };
}

function differences(simulation: Json, claims: RecordedClaim[], { pods }: Phase, prices: Prices) {
  const { nodes, monthlyCost, unschedulable } = simulation;
  const hourly = claims.reduce((sum, { labels }) => sum + priceOf(prices, offeringOf(labels))!.hourly, 0);
  const lists: Record<string, string[][]> = {
    pools: [
      [...new Set<string>(nodes.map(({ nodePool }: Json) => nodePool))],
      [...new Set(claims.map(({ labels }) => labels[LABEL.nodePool]))],
    ],
    'pending pods': [
      unschedulable.map(({ workload }: Json) => workload),
      pods.flatMap(({ name, node }) => (node ? [] : name.split('-')[0])),
    ],
  };
  const amounts = { 'node count': [nodes.length, claims.length], cost: [monthlyCost, hourly * HOURS_A_MONTH] };
  return [
    ...Object.entries(lists).filter(([, [said, real]]) => said.toSorted().join() !== real.toSorted().join()),
    ...Object.entries(amounts).filter(([, [said, real]]) => said === null || Math.abs(said - real) > real * TOLERANCE),
  ].map(([what, [said, real]]) => `${what}: simulate has [${said}], and the controller [${real}]`);
}

function launchedBeforeBinding({ launched, events }: Phase) {
  const firstBinding = events.findIndex((event) => event.startsWith('bound app'));
  return launched.filter(({ name }) => events.indexOf(`launched ${name}`) < firstBinding);
}

async function disagreements({ run, rendered: { scenario }, observed: { before } }: Replayed) {
  const table = tableOf(run);
  const pods = scenario.workloads.map((workload) => JSON.stringify(workload)).join('\n---\n');
  const folder = project({ ...filesOf(scenario.config, run), 'pods.yaml': pods });
  saveTable(savedTablePath(folder, REGION), table);
  const { stdout, stderr } = await karpctl(folder, ['simulate', 'pods.yaml', '--format', 'json']);
  expect(stdout, stderr).toContain('"nodes"');
  expect(before.refused).toEqual({});
  const compare = (claims: RecordedClaim[]) => differences(JSON.parse(stdout), claims, before, table.prices);
  const found = compare(before.launched);
  return found.length > 0 && compare(launchedBeforeBinding(before)).length === 0 ? [LATER_NODES] : found;
}

replay(suite, disagreements, Object.fromEntries(RACED.map((name) => [name, LATER_NODES])));
