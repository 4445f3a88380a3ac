import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { HOOK, isHook, isRetired, ORIGIN_POOL_LABEL } from '../../karpenter/marks.js';
import { objectId, type EC2NodeClass, type NodePool } from '../../karpenter/types.js';
import { wholeObject, type Finding } from './finding.js';
import type { Side } from './types.js';

/** Kubernetes collects a deleted pool's NodeClaims as garbage, so Karpenter's budgets never come into it. */
export function deletionFinding(pool: Located<NodePool>, renamedTo: string | undefined): Finding {
  const what = renamedTo === undefined ? 'The pool is gone' : `The pool seems renamed to "${renamedTo}"`;
  const reason = `${what}, so its nodes are deleted at once: disruption budgets do not apply, and no replacement is launched first.`;
  return wholeObject(objectId(pool.value), pool, 'old', { impact: 'deleted', reason });
}

export function hasHooks({ nodePools, nodeClasses }: Side): boolean {
  return [...nodePools, ...nodeClasses].some(({ value }) => isHook(value.metadata));
}

/** What an upgrade of their release does to a pool where it, or its class, is a Helm hook. */
export function hookFindings(...objects: (Located<NodePool | EC2NodeClass> | undefined)[]): Finding[] {
  return objects.flatMap((object) => {
    if (!object || !isHook(object.value.metadata)) return [];
    const impact = object.value.kind === 'NodePool' ? 'deleted' : 'unknown';
    const reason = `It has the annotation ${HOOK}, so Helm deletes it in an upgrade. Take the annotation out.`;
    const site = object.locate(['metadata', 'annotations', HOOK]);
    return [{ ...wholeObject(objectId(object.value), object, 'new', { impact, reason }), site }];
  });
}

/** The safe way to remove a pool. */
export function deletionAdvice(pool: NodePool, isKept: (name: string) => boolean): string {
  const { metadata, spec } = pool;
  const then = 'Remove it once `karpctl status` shows that it has no nodes.';
  const origin = spec.template.metadata?.labels?.[ORIGIN_POOL_LABEL];
  if (isRetired(pool)) return `It is retired already. ${then}`;
  if (spec.replicas !== undefined) return `Keep the pool, and lower its replicas in steps down to 0. ${then}`;
  const where =
    origin === undefined || !isKept(origin)
      ? `Keep the pool${origin === undefined ? '' : ` "${origin}"`}, with \`retire: true\` under \`${formatPath(['nodePools', origin ?? metadata.name])}\``
      : `This pool was split from "${origin}" by an entry of \`instanceTypeSettings\`. Let "${origin}" allow its types for now, and keep an entry that selects just those, with \`retire: true\``;
  return `${where}: its pods then move to other pools within its budgets. ${then}`;
}

/** The same for a pool that no config makes, and so `retire` cannot reach. */
export function manifestDeletionAdvice(pool: NodePool): string {
  if (isRetired(pool) || pool.spec.replicas !== undefined) return deletionAdvice(pool, () => false);
  return 'Keep the pool, with `limits.cpu: 0` and a new annotation under `template.metadata`: its nodes then drift, and their pods move to other pools within its budgets. Remove it once it has no nodes.';
}
