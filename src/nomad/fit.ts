// Which instance types a pool can launch.

import type { Catalog } from '../catalog/catalog.js';
import type { Filter } from '../catalog/class-filters.js';
import type { InstanceType } from '../catalog/instance-type.js';
import { labelIndex, type LabelIndex } from '../catalog/match.js';
import { newerThanTable } from '../catalog/names.js';
import { describeRemovals, removals, requirementFilters, type Removal } from '../catalog/removals.js';
import { addressLimit } from '../catalog/resources.js';
import { nodeSettings } from '../catalog/settings.js';
import { typeLabels } from '../catalog/type-labels.js';
import type { Problem } from '../base/diagnostics/diagnostic.js';
import type { Site } from '../base/diagnostics/origin.js';
import { count } from '../base/diagnostics/wording.js';
import { allows } from '../karpenter/constraint.js';
import { LABEL } from '../karpenter/labels.js';
import { requirementsOf } from '../karpenter/requirements.js';
import type { StringMap } from '../karpenter/types.js';
import type { NomadPool } from './pool.js';

/** Karpenter has dropped this label since the version that the scaler's own plugin is built on. */
export const PODS_LABEL = 'karpenter.k8s.aws/instance-pods';

/** In order of preference. */
export const CAPACITY_TYPES = ['spot', 'on-demand'] as const;
export type CapacityType = (typeof CAPACITY_TYPES)[number];

const SETTINGS = nodeSettings(undefined);

/** A condition on types, and the line that set it. */
export interface PoolFilter extends Filter {
  readonly site: Site;
}

export interface Fit {
  readonly pool: NomadPool;
  readonly types: readonly InstanceType[];
  readonly removals: readonly Removal<PoolFilter>[];
  /** What the pool asks for that may be newer than the table. */
  readonly newer: readonly string[];
}

/** 97.5% of the RAM. No kubelet runs here, so nothing else is set aside. */
export function usableMemoryMiB({ memoryMiB }: InstanceType): number {
  return Math.floor((memoryMiB * 39) / 40);
}

export function labelsOf(type: InstanceType): StringMap {
  return { ...typeLabels(type, SETTINGS), [PODS_LABEL]: String(addressLimit(type, SETTINGS)) };
}

/** Whether a pool's requirements let a label have a value. `undefined` stands for a missing label. */
export function poolAllows({ requirements }: NomadPool, key: string, value: string | undefined): boolean {
  const constraint = requirementsOf(requirements).get(key);
  return !constraint || allows(constraint, value);
}

/** The labels whose values differ from those of a Kubernetes node. */
function ownIndex(catalog: Catalog, key: string): LabelIndex | undefined {
  switch (key) {
    case PODS_LABEL:
      return catalog.remember(key, () => catalog.groupBy((type) => String(addressLimit(type, SETTINGS))));
    case LABEL.capacityType:
      return new Map(CAPACITY_TYPES.map((each) => [each, labelIndex(catalog, key, SETTINGS)?.get(each) ?? 0n]));
    case LABEL.os:
      return new Map([
        ['linux', catalog.all],
        ['windows', labelIndex(catalog, LABEL.arch, SETTINGS)?.get('amd64') ?? 0n],
      ]);
    default:
      return undefined;
  }
}

/** The types with each value of a label. Nothing where only a launch can tell. */
export function valuesOf(catalog: Catalog, key: string): LabelIndex | undefined {
  return ownIndex(catalog, key) ?? labelIndex(catalog, key, SETTINGS);
}

function reqFilters(catalog: Catalog, pool: NomadPool): PoolFilter[] {
  return requirementFilters(catalog, pool.requirements, SETTINGS).map(({ key, index, description, types }) => {
    const own = ownIndex(catalog, key);
    const allowed =
      own && [...own].reduce((set, [value, some]) => (poolAllows(pool, key, value) ? set | some : set), 0n);
    return { description, types: allowed ?? types, site: pool.requirements[index]?.locate(['Key']) ?? {} };
  });
}

function needFilters(catalog: Catalog, { needs, locate }: NomadPool): PoolFilter[] {
  return [
    {
      description: `at least ${count(needs.cores, 'core')}${needs.coresFrom ? ` (${needs.coresFrom})` : ''}`,
      types: catalog.where(({ vcpus }) => vcpus >= needs.cores),
      site: locate(['cpu']),
    },
    {
      description: `mem of ${needs.memoryMiB} MiB within 97.5% of RAM`,
      types: catalog.where((type) => usableMemoryMiB(type) >= needs.memoryMiB),
      site: locate(['mem']),
    },
  ];
}

/** `more` holds what a launch adds: the image's architecture, and what the zones offer. */
export function fitPool(catalog: Catalog, pool: NomadPool, more: readonly PoolFilter[] = []): Fit {
  const filters = [...reqFilters(catalog, pool), ...needFilters(catalog, pool), ...more];
  return {
    pool,
    types: catalog.list(filters.reduce((set, { types }) => set & types, catalog.all)),
    removals: removals(catalog, filters),
    newer: newerThanTable(catalog, requirementsOf(pool.requirements), SETTINGS),
  };
}

/** Why no type fits, at the condition that removed the last ones. */
export function whyNothingFits(catalog: Catalog, { pool, removals: all }: Fit): Problem {
  const place = all.findIndex(({ left }) => left === 0);
  const last = all[place]?.filter;
  const before = all[place - 1]?.left;
  const among =
    before === undefined ? 'no type has' : `the conditions before it leave ${count(before, 'type')}, and none has`;
  return {
    ...last?.site,
    message: `No instance type fits pool "${pool.name}": ${among} ${last?.description}.`,
    fix: ['Loosen one of these:', ...describeRemovals(catalog, all)].join('\n  '),
  };
}
