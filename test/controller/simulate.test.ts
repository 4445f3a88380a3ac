// `simulate` on an empty cluster, against the nodes that the real controller launched.

import { expect } from 'vitest';
import { HOURS_A_MONTH, offeringOf, priceOf, type Offering, type Prices } from '../../src/catalog/prices.js';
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

// Two things in a real cluster are chance, and `simulate` leaves them out. A listed scenario must agree in all else.

/** Karpenter launches again where kube-scheduler fills the nodes otherwise than planned, or is slow to bind a pod. */
const LATER_NODES = 'the controller launched more nodes once kube-scheduler had begun to bind pods';
/** Of a spread's equally empty zones Karpenter takes any, and Spot has another price in each. */
const OTHER_ZONES = 'the controller launched the same types in other zones';
const BY_CHANCE = {
  [LATER_NODES]: 'mix003 mix004 mix023 mix026 mix028 mix031 mix048 mix068 mix072 mix078 mix090'.split(' '),
  [OTHER_ZONES]: ['mix065', 'mix089'],
};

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

function swapsZones(nodes: Json[], claims: RecordedClaim[]) {
  const bought = (offerings: Offering[]) =>
    [
      ...offerings.map(({ instanceType, capacityType }) => `${instanceType} ${capacityType}`).sort(),
      new Set(offerings.map(({ zone }) => zone)).size,
    ].join();
  return bought(nodes) === bought(claims.map(({ labels }) => offeringOf(labels)));
}

async function disagreements({ run, rendered: { scenario }, observed: { before } }: Replayed) {
  const table = tableOf(run);
  const pods = scenario.workloads.map((workload) => JSON.stringify(workload)).join('\n---\n');
  const folder = project({ ...filesOf(scenario.config, run), 'pods.yaml': pods });
  saveTable(savedTablePath(folder, REGION), table);
  const { stdout, stderr } = await karpctl(folder, ['simulate', 'pods.yaml', '--format', 'json']);
  expect(stdout, stderr).toContain('"nodes"');
  expect(before.refused).toEqual({});
  const simulation = JSON.parse(stdout);
  const compare = (claims: RecordedClaim[]) => differences(simulation, claims, before, table.prices);
  const found = compare(before.launched);
  if (compare(launchedBeforeBinding(before)).length === 0)
    return found.map((text) => (/^(node count|cost)/.test(text) ? LATER_NODES : text));
  return found.map((text) =>
    text.startsWith('cost') && swapsZones(simulation.nodes, before.launched) ? OTHER_ZONES : text,
  );
}

const known = Object.entries(BY_CHANCE).flatMap(([why, names]) => names.map((name) => [name, why]));
replay(suite, disagreements, Object.fromEntries(known));
