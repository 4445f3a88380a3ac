import { compareFleets } from '../../analysis/impact/compare.js';
import type { FleetImpact, Side } from '../../analysis/impact/types.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { RenderedObject } from '../kube/rendered.js';
import { reverted, type Edit } from '../../analysis/edits.js';

/** The cluster's other objects, which decide whose nodes an edit reaches. */
export interface OtherObjects {
  readonly pools: ReadonlyMap<string, NodePool>;
  readonly classes: ReadonlyMap<string, EC2NodeClass>;
}

function unlocated<T>(value: T): Located<T> {
  return { value, locate: () => ({}) };
}

/** A pool with its class, or a class with its pools. */
function sideOf(object: RenderedObject, { pools, classes }: OtherObjects): Side {
  const classOf = (pool: NodePool): string => pool.spec.template.spec.nodeClassRef.name;
  if (object.kind === 'NodePool') {
    const nodeClass = classes.get(classOf(object));
    return { nodePools: [unlocated(object)], nodeClasses: nodeClass ? [unlocated(nodeClass)] : [] };
  }
  const users = [...pools.values()].filter((pool) => classOf(pool) === object.metadata.name);
  return { nodePools: users.map(unlocated), nodeClasses: [unlocated(object)] };
}

function effectOf(live: RenderedObject, edits: readonly Edit[], around: OtherObjects): FleetImpact {
  return compareFleets(sideOf(live, around), sideOf(reverted(live, edits), around));
}

/** Leaves out what is only spelt differently, such as `43200m` for `720h`, and the marks that other programs keep. */
export function realEdits(live: RenderedObject, edits: readonly Edit[], around: OtherObjects): Edit[] {
  return edits.filter((edit) => effectOf(live, [edit], around).changed);
}

/** An `unknown` impact counts as replacing. So does an edit that drifts no node but removes some, as fewer replicas do. */
function sparesNodes(live: RenderedObject, edits: readonly Edit[], around: OtherObjects): boolean {
  const { pools } = effectOf(live, edits, around);
  return pools.every(({ impact, harmless }) => impact === 'none' && !harmless.some(({ caution }) => caution));
}

/** The edits that can be undone together without costing a node. */
export function harmlessToRevert(live: RenderedObject, edits: readonly Edit[], around: OtherObjects): readonly Edit[] {
  if (sparesNodes(live, edits, around)) return edits;
  return edits.reduce<Edit[]>(
    (safe, edit) => (sparesNodes(live, [...safe, edit], around) ? [...safe, edit] : safe),
    [],
  );
}
