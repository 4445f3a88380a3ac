import { conditionOf, type ClusterNode, type ClusterState } from '../../karpenter/cluster-state.js';
import { durationMs } from '../../karpenter/duration.js';
import type { SimulatedConfig } from '../simulate/input.js';
import { driftOf, startingProblem } from './condition.js';
import { driftDetails, isAboutToDrift } from './drift.js';
import type { Clue, Diagnosis } from './types.js';
import { unknownsOf } from './unknowns.js';
import { whatKeeps } from './waiting.js';

function expiry({ claim, isDeleting }: ClusterNode): Clue[] {
  const at = new Date((claim?.created?.getTime() ?? NaN) + (durationMs(claim?.expireAfter ?? '') ?? NaN));
  if (isDeleting || Number.isNaN(at.getTime())) return [];
  return [
    { text: `It expires at ${at.toISOString()}. Karpenter then drains it, whether or not its pods fit elsewhere.` },
  ];
}

/** Why a node has drifted and what keeps it. Of one that has not, what would. */
export function whyNode(node: ClusterNode, config: SimulatedConfig, state: ClusterState): Diagnosis {
  if (node.pool === undefined) return { state: 'unmanaged', summary: 'Karpenter does not manage it.', findings: [] };
  const pool = config.fleet.nodePools.find(({ value }) => value.metadata.name === node.pool);
  const waits = whatKeeps([node], config, state);
  const unknown = unknownsOf(state, state.pods?.filter((pod) => pod.node === node.name) ?? []).map((text) => ({
    text,
  }));
  const drift = driftOf(node);
  const details = driftDetails(node, pool, state);
  const keeps = [
    ...waits.map(({ text, fix, site, isBlocker }) => ({ text: isBlocker ? `It cannot go. ${text}` : text, fix, site })),
    ...(waits.some(({ isBlocker }) => isBlocker) ? expiry(node) : []),
    ...unknown,
  ];
  if (node.isDeleting) {
    const cause = drift
      ? ` It had drifted (${drift.reason}). ${drift.message}`
      : pool
        ? ''
        : ` Its pool "${node.pool}" is gone.`;
    return { state: 'deleting', summary: `It is being deleted.${cause}`, findings: [...details, ...keeps] };
  }
  if (drift) {
    const since = conditionOf(node.claim, 'Drifted')?.lastTransitionTime;
    return {
      state: 'drifted',
      summary: `It drifted${since ? ` at ${since}` : ''} (${drift.reason}). ${drift.message}`,
      findings: [...details, ...keeps],
    };
  }
  const problem = startingProblem(node);
  if (problem) {
    const findings = [{ text: `${problem.reason}: ${problem.message}` }];
    return { state: 'starting', summary: `It is not ${problem.condition.toLowerCase()} yet.`, findings };
  }
  if (!node.claim)
    return {
      state: 'unknown',
      summary: 'Its NodeClaim was not read, so whether it has drifted is unknown.',
      findings: [],
    };
  const blockers = waits
    .filter(({ isBlocker }) => isBlocker)
    .map(({ text, fix, site }) => ({ text: `It could not be replaced. ${text}`, fix, site }));
  const summary = isAboutToDrift(node, state)
    ? 'It no longer matches its pool or class, but Karpenter has not marked it as drifted. Check that the controller is running.'
    : `It has not drifted${blockers.length + unknown.length === 0 ? ', and nothing would block its replacement if it did' : ''}.`;
  return { state: 'running', summary, findings: [...blockers, ...unknown] };
}
