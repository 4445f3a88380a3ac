// What keeps nodes that should go, in a cluster as it is now.

import type { Site } from '../../base/diagnostics/origin.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { budgetsOf, nextOpening } from '../../karpenter/budgets.js';
import { conditionOf, isDrifted, type ClusterNode, type ClusterState } from '../../karpenter/cluster-state.js';
import type { SimulatedConfig } from '../simulate/input.js';
import { latestEvents, startingProblem } from './condition.js';
import { Holds } from './holds.js';
import { rehearse } from './index.js';
import { Tenants } from './tenants.js';
import type { Blocker } from './types.js';

/** One reason, and the nodes that wait for it. */
export interface Wait {
  readonly text: string;
  readonly fix?: string | undefined;
  readonly site?: Site | undefined;
  /** It does not pass by itself. */
  readonly isBlocker?: boolean;
  readonly nodes: readonly string[];
}

function stepOf({ claim }: ClusterNode): string {
  if (conditionOf(claim, 'InstanceTerminating')?.status === 'True') return 'The instance is terminating.';
  const detached = conditionOf(claim, 'VolumesDetached')?.status ?? 'True';
  return detached === 'True' ? 'Karpenter is draining it.' : 'Karpenter waits for its volumes to detach.';
}

function blockersOf(nodes: readonly ClusterNode[], config: SimulatedConfig, state: ClusterState, now: Date): Blocker[] {
  const affected = nodes.map(({ name, claim }) => claim?.name ?? name);
  const pools = new Set(nodes.flatMap(({ pool }) => pool ?? []));
  const fates = [...pools].map((name) => ({ name, claims: { affected, uncertain: [] } }));
  return [...rehearse(config, state, fates, now).values()].flatMap(({ blockers }) => blockers);
}

/** A node that has not drifted is judged as if it had. One that nothing blocks gets the step that it is at. */
export function whatKeeps(left: readonly ClusterNode[], config: SimulatedConfig, state: ClusterState): Wait[] {
  const now = state.takenAt ?? new Date();
  const names = new Set(left.map(({ name }) => name));
  const held = blockersOf(left, config, state, now)
    .map(({ reason, fix, site, nodes }) => ({
      text: reason,
      fix,
      site,
      isBlocker: true,
      nodes: nodes.filter((name) => names.has(name)),
    }))
    .filter(({ nodes }) => nodes.length > 0);
  const explained = new Set(held.flatMap(({ nodes }) => nodes));
  const tenants = new Tenants(state);
  const holds = new Holds(tenants, config.version.minor, now);
  const said = latestEvents(state, 'DisruptionBlocked');
  const failures = (state.nodes ?? [])
    .filter(({ isDeleting }) => !isDeleting)
    .flatMap((node) => {
      const problem = startingProblem(node);
      return problem?.condition === 'Launched' ? { pool: node.pool, problem } : [];
    });

  function causeOf(node: ClusterNode): Omit<Wait, 'nodes'> {
    const { notBefore, graceMs } = holds.drainOf(node, node.isDeleting);
    if (notBefore > now.getTime())
      return { text: `A pod's do-not-disrupt annotation protects it until ${new Date(notBefore).toISOString()}.` };
    if (node.isDeleting && graceMs > 0)
      return {
        text: `Pods that cannot be evicted are deleted once its terminationGracePeriod of ${node.claim?.terminationGracePeriod} is over.`,
      };
    if (node.isDeleting) return { text: stepOf(node) };
    const pool = config.fleet.nodePools.find(({ value }) => value.metadata.name === node.pool);
    if (!pool || !isDrifted(node))
      return { text: 'Karpenter has not acted on it yet. Check that its controller is running.' };
    const site = pool.locate(['spec', 'disruption', 'budgets'], 'key');
    const opening = nextOpening(budgetsOf(pool.value), 'Drifted', now);
    if (opening && opening > now)
      return { text: `The budgets of the pool "${node.pool}" let none go until ${opening.toISOString()}.`, site };
    const { problem } = failures.find((each) => each.pool === node.pool) ?? failures[0] ?? {};
    if (problem) return { text: `A new node does not launch. ${problem.reason}: ${problem.message}` };
    const event = said.get(`NodeClaim/${node.claim?.name}`);
    if (event) return { text: `Karpenter last said: ${event.message}` };
    return {
      text: `Nothing that karpctl can see blocks it. It waits for its turn under the budgets of "${node.pool}".`,
      site,
    };
  }

  const others = new Map<string, Wait & { nodes: string[] }>();
  for (const node of left.filter(({ name }) => !explained.has(name))) {
    const cause = causeOf(node);
    if (!others.get(cause.text)?.nodes.push(node.name)) others.set(cause.text, { ...cause, nodes: [node.name] });
  }
  return [...held, ...others.values()];
}

export function describeWait({ text, fix, nodes }: Wait): string {
  const subject = nodes.length > 2 ? `${count(nodes.length, 'node')}, such as ${nodes[0]}` : listed(nodes);
  return [`${subject}: ${text}`, fix].filter(Boolean).join(' ');
}
