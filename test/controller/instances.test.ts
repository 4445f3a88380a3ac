import { expect } from 'vitest';
import { savedTablePath, saveTable, shippedCatalog } from '../../src/catalog/store.js';
import { parseQuantity } from '../../src/karpenter/quantity.js';
import type { Json } from '../e2e/rig/kube-client.js';
import { ZONE_IDS } from '../e2e/rig/living/world.js';
import { karpctl, project } from '../support/cli.js';
import type { RecordedClaim, RecordedObject } from './recording.js';
import { replay, wholeRun, type Replayed } from './replay.js';
import { filesOf } from './scenario.js';
import { suite } from './suites/instances.suite.js';

const REGION = 'eu-west-1';
/** The controller offers a NodeClaim only this many, the cheapest. */
const MOST_OFFERED = 600;

/** The shipped table comes from the same emulator, so with its offerings it is what `catalog refresh` would save. */
async function listed({ run, rendered }: Replayed): Promise<Json[]> {
  const [{ offerings }] = wholeRun(suite, run);
  const types = shippedCatalog()
    .types.filter(({ name }) => name in offerings)
    .map((type) => ({ ...type, zones: new Set<string>(offerings[type.name]) }));
  const folder = project(filesOf(rendered.scenario.config, run));
  saveTable(savedTablePath(folder, REGION), { region: REGION, zones: new Map(Object.entries(ZONE_IDS)), types });
  return JSON.parse((await karpctl(folder, ['instances', '--format', 'json'])).stdout).instances;
}

/** The labels and the allocatable resources of the type that was launched. */
function nodeDisagreements({ labels, allocatable = {} }: RecordedClaim, types: Json[]) {
  const type = types.find(({ name }) => name === labels['node.kubernetes.io/instance-type']);
  if (!type) return [];
  const amount = (text = '0') => parseQuantity(text)?.nanos;
  return [
    ...Object.entries(type.labels).filter(([key, value]) => (labels[key] ?? '') !== value),
    ...Object.entries<string>(type.allocatable).filter(([key, value]) => amount(allocatable[key]) !== amount(value)),
  ].map(([key, value]) => `${type.name} has ${key} ${labels[key] ?? allocatable[key]}, and not ${value}`);
}

/** A Windows pool that does not require its OS is offered arm64 types, which the launch leaves out for want of an image. */
function hasImage(name: string, objects: RecordedObject[]) {
  const arch = shippedCatalog().types.find((type) => type.name === name)?.arch;
  const needs = objects.flatMap(({ selected }) => selected?.amis ?? []).flatMap(({ requirements }) => requirements);
  return !arch || needs.some(({ key, values }) => key === 'kubernetes.io/arch' && values.includes(arch));
}

replay(suite, async (replayed) => {
  const { launched, objects } = replayed.observed.before;
  expect(launched).toHaveLength(1);
  const [{ offered }] = launched;
  const types = await listed(replayed);
  const names = types.map(({ name }) => name);
  const unlisted = offered.filter((name) => !names.includes(name) && hasImage(name, objects));
  const unoffered = offered.length === MOST_OFFERED ? [] : names.filter((name) => !offered.includes(name));
  return [
    ...(unlisted.length > 0 ? [`only the controller has ${unlisted.join(' ')}`] : []),
    ...(unoffered.length > 0 ? [`only karpctl has ${unoffered.join(' ')}`] : []),
    ...nodeDisagreements(launched[0], types),
  ];
});
