import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { compareFleets, unknownImpact } from '../../analysis/impact/compare.js';
import type { Cause, FleetImpact, PoolImpact, Side } from '../../analysis/impact/types.js';
import { objectId, type EC2NodeClass, type KubeObject, type NodePool } from '../../karpenter/types.js';
import { getPath, SENSITIVE_PLACEHOLDER, type Value } from '../../base/tree.js';
import { asManifest, NODE_CLASSES, NODE_POOLS } from '../../clients/kube/resources.js';
import type { Redactor } from '../../base/secrets.js';
import type { Resolver } from '../selectors/resolver.js';
import type { Target } from '../target.js';
import { valueChanges } from './controller-values.js';
import { controllers } from './controller.js';
import type { ForecastInput, Forecast, DeletionCause } from './forecast.js';
import { resolveSelectors } from './selectors.js';

type Objects = readonly Located<KubeObject>[];

function sideOf(objects: Objects): Pick<Side, 'nodePools' | 'nodeClasses'> {
  return {
    nodePools: objects.filter(({ value }) => value.kind === NODE_POOLS.kind) as Located<NodePool>[],
    nodeClasses: objects.filter(({ value }) => value.kind === NODE_CLASSES.kind) as Located<EC2NodeClass>[],
  };
}

function wholeObject(name: string, impact: Cause['impact'], reason: string): Cause {
  return {
    object: `NodePool/${name}`,
    field: '',
    old: undefined,
    new: undefined,
    impact,
    reason,
    site: {},
    side: 'old',
  };
}

/** `retire: true` is no help where it is not the config that drops the pool. */
function explainRemoval(pool: PoolImpact, removal: DeletionCause | undefined): PoolImpact {
  if (pool.impact !== 'deleted' || !removal || removal.by === 'config') return pool;
  return { ...pool, causes: [wholeObject(pool.name, 'deleted', removal.reason)], advice: undefined };
}

function inDoubt(pool: PoolImpact, doubts: readonly string[]): PoolImpact {
  if (doubts.length === 0 || pool.impact === 'deleted') return pool;
  const { name, causes, nodes } = pool;
  return {
    ...pool,
    impact: 'unknown',
    causes: [...causes, ...doubts.map((doubt) => wholeObject(name, 'unknown', doubt))],
    nodes: nodes && { ...nodes, uncertain: nodes.total - nodes.affected },
  };
}

/** A live value has no origin to say that it is sensitive, so it is known by its text. */
function masked(impact: FleetImpact, redactor: Redactor): FleetImpact {
  const hide = (value: Value | undefined): Value | undefined => (value === undefined ? value : SENSITIVE_PLACEHOLDER);
  const mask = <T extends Omit<Cause, 'impact'>>(cause: T): T =>
    redactor.finds([cause.old, cause.new])
      ? { ...cause, old: hide(cause.old), new: hide(cause.new), reason: redactor.hide(cause.reason) }
      : cause;
  const pools = impact.pools.map((pool) => ({
    ...pool,
    causes: pool.causes.map(mask),
    harmless: pool.harmless.map(mask),
  }));
  return { ...impact, pools, refusals: impact.refusals.map(mask), others: impact.others.map(mask) };
}

/** The changed values take the place of the one line that stands for them all. One with a verdict is not said twice. */
function withValues({ pools, others }: FleetImpact, values: readonly Cause[]): Cause[] {
  const said = [...others, ...pools.flatMap(({ causes }) => causes)].map(({ object, field }) => `${object} ${field}`);
  return [
    ...others.filter(({ object, field }) => object !== 'Karpenter' || field !== ''),
    ...values.filter(({ object, field }) => !said.includes(`${object} ${field}`)),
  ];
}

export interface Tools {
  readonly resolver: Resolver;
  readonly redactor: Redactor;
  readonly report: Report;
}

/** Compares the live pools with the forecast. A pool that is not ours is listed only where its nodes are touched. */
export async function liveImpact(
  facts: ForecastInput,
  { objects, removals, unmanaged }: Forecast,
  doubts: readonly string[],
  { resolver, redactor, report }: Tools,
): Promise<FleetImpact> {
  const { live } = facts;
  const foreign = new Set(unmanaged.map(objectId));
  // EKS Auto Mode's pools name a class of another kind, which may well be called "default" too.
  const relevant = ({ value }: Located<KubeObject>): boolean =>
    !foreign.has(objectId(value)) ||
    (getPath(value, ['spec', 'template', 'spec', 'nodeClassRef', 'kind']) ?? NODE_CLASSES.kind) === NODE_CLASSES.kind;
  const now = [...live.pools, ...live.classes].map((object) => ({ value: asManifest(object), locate: () => ({}) }));
  const before = sideOf(now.filter(relevant));
  const after = sideOf(objects.filter(relevant));
  const managed = after.nodeClasses.filter(({ value }) => !foreign.has(objectId(value)));
  const resolution = await resolveSelectors(managed, live, resolver, report);
  const [oldController, newController] = controllers(facts);
  const impact = compareFleets(
    { ...before, ...oldController, resolved: resolution.before },
    { ...after, ...newController, resolved: resolution.after },
    {
      nodeClaims: live.claims,
      subnetOfClaim: resolution.movesSubnets ? await resolver.subnetsOf(live.claims) : undefined,
      now: new Date(),
    },
  );
  const pools = impact.pools
    .map((pool) => inDoubt(explainRemoval(pool, removals.get(`NodePool/${pool.name}`)), doubts))
    .filter(({ name, impact }) => impact !== 'none' || !foreign.has(`NodePool/${name}`));
  const values = valueChanges(facts);
  const others = values.length > 0 ? withValues(impact, values) : impact.others;
  return masked({ ...impact, pools, others, changed: impact.changed || doubts.length + values.length > 0 }, redactor);
}

/** Without the cluster every pool is unknown, but a selector that matches nothing can still be caught. */
export async function blindImpact({ objects }: Target, { resolver, report }: Tools): Promise<FleetImpact> {
  const side = sideOf(objects);
  await resolveSelectors(side.nodeClasses, { classes: [], claims: [] }, resolver, report);
  return unknownImpact(side, 'The cluster could not be read.');
}
