import { LABEL } from '../../karpenter/labels.js';
import type { Finding } from './finding.js';
import type { Cause, Impact, NodeClaim, PoolImpact } from './types.js';

/** The claims of each pool, without those that are on their way out already. */
export function claimsByPool(claims: readonly NodeClaim[]): Map<string, NodeClaim[]> {
  const byPool = new Map<string, NodeClaim[]>();
  for (const claim of claims) {
    const pool = claim.metadata.labels?.[LABEL.nodePool];
    if (pool === undefined || claim.metadata.deletionTimestamp) continue;
    if (!byPool.has(pool)) byPool.set(pool, []);
    byPool.get(pool)?.push(claim);
  }
  return byPool;
}

/** Whether a finding costs a node. Nothing where that cannot be told. */
function reaches({ hits, impact, keeps }: Finding, claim: NodeClaim): boolean | undefined {
  // Which nodes a lower number costs is not known, so `countNodes` only counts them.
  if (keeps !== undefined) return false;
  if (impact === 'some' || impact === 'unknown') return hits?.(claim);
  return hits?.(claim) ?? (impact === 'all' || impact === 'deleted');
}

/** A finding, with the impact that it has on the nodes that really run. */
export function heldAgainst(found: Finding, claims: readonly NodeClaim[]): Cause {
  const { hits, keeps = 0, ...cause } = found;
  if (claims.length > 0 && claims.length <= keeps)
    return { ...cause, impact: 'none', reason: 'The pool has no more nodes than the new number of replicas.' };
  const answers = hits ? claims.map((claim) => reaches(found, claim)) : [];
  if (answers.length === 0 || answers.includes(undefined)) return cause;
  const ifAny: Impact = answers.every(Boolean) ? 'all' : 'some';
  const impact = answers.includes(true) ? ifAny : 'none';
  if (impact === cause.impact) return cause;
  if (impact === 'none')
    return { ...cause, impact, reason: 'Every running node still matches the pool and its class.' };
  const keepsReason = cause.impact === 'some' || cause.impact === 'unknown';
  return {
    ...cause,
    impact,
    reason: keepsReason ? cause.reason : 'Running nodes drift if they no longer match the pool or its class.',
  };
}

export function nameClaims(
  findings: readonly Finding[],
  claims: readonly NodeClaim[],
): NonNullable<PoolImpact['claims']> {
  const names = { affected: [] as string[], uncertain: [] as string[] };
  for (const claim of claims) {
    const answers = findings.map((found) => reaches(found, claim));
    if (answers.includes(true)) names.affected.push(claim.metadata.name);
    else if (answers.includes(undefined)) names.uncertain.push(claim.metadata.name);
  }
  return names;
}

export function countNodes(findings: readonly Finding[], claims: readonly NodeClaim[]): PoolImpact['nodes'] {
  const named = nameClaims(findings, claims);
  const nodes = { total: claims.length, affected: named.affected.length, uncertain: named.uncertain.length };
  const surplus = Math.max(0, ...findings.map(({ keeps = Infinity }) => claims.length - keeps));
  const affected = Math.max(nodes.affected, surplus);
  const most = Math.min(nodes.total, nodes.affected + nodes.uncertain + surplus);
  return { ...nodes, affected, uncertain: most - affected };
}
