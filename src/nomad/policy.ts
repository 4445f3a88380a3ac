import type { ScalerPolicyInputs } from '../compiler/emit/terraform/scaler-policy.js';
import { poolAllows } from './fit.js';
import { LABEL } from '../karpenter/labels.js';
import { IDS_KEY, type NomadPool, type Selector } from './pool.js';
import { MANAGED_BY_TAG, ownerTags } from './tags.js';

function distinct(names: readonly (string | undefined)[]): string[] {
  return [...new Set(names.flatMap((name) => name ?? []))].sort();
}

/** The ids that all the pools keep to, or `*` where one of them may use others. */
function idsOf(selectors: readonly (Selector | undefined)[]): string[] {
  const ids = distinct(selectors.flatMap((selector) => selector?.get(IDS_KEY) ?? '*'));
  return ids.includes('*') ? ['*'] : ids;
}

/** What launching, listing and removing the instances of these pools touches. */
export function policyInputs(cluster: string, pools: readonly NomadPool[]): ScalerPolicyInputs {
  const own = pools.filter(({ launchTemplate }) => launchTemplate === undefined);
  const ifOwn = (pool: NomadPool, selector: Selector): Selector | undefined =>
    own.includes(pool) ? selector : undefined;
  return {
    cluster,
    ownerTag: MANAGED_BY_TAG,
    owners: distinct(pools.map(({ name }) => ownerTags({ cluster, pool: name })[MANAGED_BY_TAG])),
    launchTemplates: distinct(pools.map(({ launchTemplate }) => launchTemplate)),
    makesTemplates: own.length > 0,
    profiles: distinct(own.map(({ profile }) => profile)),
    spot: pools.some((pool) => poolAllows(pool, LABEL.capacityType, 'spot')),
    subnetIds: idsOf(pools.map(({ subnets }) => subnets)),
    securityGroupIds: idsOf(pools.map((pool) => ifOwn(pool, pool.securityGroups))),
    imageIds: idsOf(pools.map((pool) => ifOwn(pool, pool.images))),
  };
}
