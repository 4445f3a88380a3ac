// What a plan does to the nodes of one cluster.

import { withDoubts } from '../../../analysis/impact/doubts.js';
import type { Cause, FleetImpact, PoolImpact } from '../../../analysis/impact/types.js';
import type { Diagnostic } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { ValueMap } from '../../../base/tree.js';
import type { ClusterSources } from '../../../sources/clusters.js';
import { textOf, type PlannedResource } from '../../../sources/plan/file.js';
import type { Holding } from '../../../sources/plan/holdings.js';
import type { DiffOptions } from '../../options.js';
import { compareCluster } from '../cluster.js';
import { accountEffects } from './account.js';
import { idsOf, sidesOf, type Effect, type PlanSides } from './sides.js';

/** The name of the pools that are in the cluster, and not in the plan. */
const UNLISTED = '*';
const STAND_IN = 'unlisted-';

function isPool({ value }: Located<ValueMap>): boolean {
  return value.kind === 'NodePool';
}

function classOf({ value }: Located<ValueMap>): string {
  const reference = (key: string): string => textOf(value, 'spec', 'template', 'spec', 'nodeClassRef', key);
  return `${reference('kind')}/${reference('name')}`;
}

/** A plan without pools still reaches those of its classes and its controller, so one pool stands for each class. */
function standIns({ before, after }: PlanSides): Located<ValueMap>[] {
  if ([...before.documents, ...after.documents].some(isPool)) return [];
  const classes = idsOf(before.documents).flatMap((id) => /^EC2NodeClass\/(.*)/.exec(id)?.[1] ?? []);
  return (classes.length === 0 && before.controller ? ['any'] : classes).map((name, index) => {
    const spec = { nodeClassRef: { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name }, requirements: [] };
    const value = {
      apiVersion: 'karpenter.sh/v1',
      kind: 'NodePool',
      metadata: { name: STAND_IN + index },
      spec: { template: { spec } },
    };
    return { value, locate: () => ({}) };
  });
}

function withRemade(pool: PoolImpact, { remade }: PlanSides): PoolImpact {
  const reasonOf = ({ object }: Cause): string | undefined => {
    const address = remade.get(object);
    if (address === undefined) return undefined;
    return object.startsWith('NodePool/')
      ? `The plan destroys the pool with ${address}, and creates it again. Its nodes are still deleted at once, regardless of disruption budgets.`
      : `The plan destroys the class with ${address}, and creates it again. But a deleted class stays in Terminating while it has nodes, and launches none meanwhile.`;
  };
  const advice =
    'Keep it from being destroyed: give a renamed resource a moved block, and undo what forces a replacement.';
  return {
    ...pool,
    causes: pool.causes.map((cause) => ({ ...cause, reason: reasonOf(cause) ?? cause.reason })),
    advice: remade.has(`NodePool/${pool.name}`) ? advice : pool.advice,
  };
}

function withCauses(pool: PoolImpact, causes: readonly Cause[]): PoolImpact {
  const [doubted = pool] = withDoubts({ pools: [pool], refusals: [], others: [], changed: true }, () => causes).pools;
  const worst = (['deleted', 'all'] as const).find((impact) => doubted.causes.some((cause) => cause.impact === impact));
  return { ...doubted, impact: worst ?? doubted.impact, pace: worst === 'deleted' ? undefined : doubted.pace };
}

/** One entry for all the pools that the plan does not name. */
function unlisted(stoodIn: readonly PoolImpact[], more: readonly Cause[]): PoolImpact[] {
  const causes = [...stoodIn.flatMap((pool) => pool.causes), ...more];
  const distinct = [...new Map(causes.map((cause) => [cause.object + cause.field + cause.reason, cause])).values()];
  const impact = (['deleted', 'all', 'unknown', 'some'] as const).find((each) =>
    causes.some((cause) => cause.impact === each),
  );
  return impact ? [{ name: UNLISTED, impact, causes: distinct, harmless: [] }] : [];
}

export function comparePlanned(
  holdings: readonly Holding[],
  resources: readonly PlannedResource[],
  options: DiffOptions,
): { impact: FleetImpact; diagnostics: readonly Diagnostic[] } {
  const sides = sidesOf(holdings);
  const extra = standIns(sides);
  const withExtra = (side: ClusterSources): ClusterSources => ({ ...side, documents: [...side.documents, ...extra] });
  const { impact, diagnostics } = compareCluster(withExtra(sides.before), withExtra(sides.after), options);

  const pools = [...sides.after.documents, ...sides.before.documents].filter(isPool);
  const classes = sides.before.documents.filter(({ value }) => /NodeClass$/.test(textOf(value, 'kind')));
  const lacksClasses =
    classes.length === 0 ||
    pools.some((pool) => !idsOf([...classes, ...sides.after.documents]).includes(classOf(pool)));
  const effects = [...sides.effects, ...accountEffects({ resources, classes, lacksClasses })];
  const harmful = effects.filter(({ cause }) => cause.impact !== 'none');
  const classByPool = new Map(pools.map((pool) => [textOf(pool.value, 'metadata', 'name'), classOf(pool)]));
  const touches = ({ reaches, isUnlisted }: Effect, { name, impact: own }: PoolImpact): boolean => {
    if (reaches)
      return (
        reaches.includes(`NodePool/${name}`) || (own !== 'created' && reaches.includes(classByPool.get(name) ?? ''))
      );
    return !isUnlisted && own !== 'created';
  };
  const named = impact.pools.filter(({ name }) => classByPool.has(name));
  const stoodIn = impact.pools.filter(({ name }) => !classByPool.has(name));
  // A plan that sets up a cluster has no nodes to harm.
  const isFirst = named.length > 0 && holdings.every(({ resource }) => !resource.before);
  const unplaced = harmful.filter(
    (each) => !named.some((pool) => touches(each, pool)) && (!isFirst || each.isUnlisted),
  );
  const judged = named.map((pool) =>
    withCauses(
      withRemade(pool, sides),
      harmful.flatMap((each) => (touches(each, pool) ? each.cause : [])),
    ),
  );
  return {
    diagnostics,
    impact: {
      ...impact,
      pools: [
        ...judged,
        ...unlisted(
          stoodIn.map((pool) => withRemade(pool, sides)),
          unplaced.map(({ cause }) => cause),
        ),
      ],
      others: [
        ...impact.others,
        ...stoodIn.flatMap(({ harmless }) => harmless),
        ...effects.flatMap(({ cause }) => (cause.impact === 'none' ? cause : [])),
      ],
      changed: impact.changed || effects.length > 0,
    },
  };
}
