// The scheduler's part. It knows only the nodes that exist, so it can bind a pod that Karpenter launched nothing for.

import type { Amounts } from '../../karpenter/pods/requests.js';
import { getKey } from '../../base/tree.js';
import type { Claim } from './claim.js';
import type { Provisioning, Queued } from './karpenter.js';
import type { ClaimTemplate } from './claim-template.js';
import { runsOn, type LaunchedNode } from './launch.js';
import type { Pod } from './pod.js';
import { clash } from './ports.js';
import { nodeFilterOf, type NodeFilter } from './node-filter.js';
import { admits, type Domain, type TopologyRule } from './topology-group.js';

export type Nodes = ReadonlyMap<Claim, LaunchedNode>;

function holds({ allocatable, daemonRequests }: LaunchedNode, used: Amounts, more: Amounts): boolean {
  for (const [name, amount] of more) {
    const taken = (used.get(name) ?? 0) + (daemonRequests.get(name) ?? 0);
    if (amount + taken > (getKey(allocatable, name) ?? 0)) return false;
  }
  return true;
}

function hasRoom(claim: Claim, node: LaunchedNode, { requests, ports }: Pod): boolean {
  return holds(node, claim.used, requests) && !clash(ports, claim.ports);
}

/** The nodes that could take the pod, were it not for spreads and for affinities beyond the node. */
function openNodes(
  pod: Pod,
  filter: NodeFilter,
  launched: ReadonlyMap<ClaimTemplate, LaunchedNode>,
): (readonly [Claim, LaunchedNode])[] {
  return [...launched].flatMap(([template, node]) => {
    if (node.daemons.some(({ ports }) => clash(pod.ports, ports))) return [];
    const claims = [...template.candidates(filter, (used) => holds(node, used, pod.requests))];
    if (claims.length === 0 || !runsOn(pod, template.pool, node.labels)) return [];
    return claims.filter((claim) => hasRoom(claim, node, pod)).map((claim) => [claim, node] as const);
  });
}

/** A spread's domains are those of the nodes that it covers, and that have the keys of all the pod's spreads. */
function domainsOf({ group }: TopologyRule, rules: readonly TopologyRule[], nodes: Nodes): Domain[] {
  if (!group.term.spread) return [];
  const spreads = rules.filter((rule) => rule.group.term.spread);
  const claims = [...nodes.keys()].filter(
    (claim) => group.covers(claim.template) && spreads.every((rule) => rule.group.domainOf(claim) !== undefined),
  );
  return [...new Set(claims.flatMap((claim) => group.domainOf(claim) ?? []))];
}

/** A node without the key is in no domain, which only an anti-affinity accepts. */
function passes(rule: TopologyRule, claim: Claim, floor: number): boolean {
  const domain = rule.group.domainOf(claim);
  return domain === undefined ? rule.group.term.kind === 'anti-affinity' : admits(rule, domain, floor);
}

function bind(
  queued: Queued,
  nodes: Nodes,
  { topology }: Provisioning,
  search: (pod: Pod, rules: readonly TopologyRule[]) => ReturnType<typeof openNodes>,
): void {
  const { pod } = queued;
  const rules = topology.of(pod).rules.filter(({ isRequired }) => isRequired);
  let open = search(
    pod,
    rules.filter(({ group }) => group.term.kind === 'anti-affinity'),
  );
  if (open.length === 0) return;
  const domains = rules.map((rule) => domainsOf(rule, rules, nodes));
  // A floor only rises, so one from the start of a sweep is safe, and the next sweep takes up the slack.
  for (let before = -1; before < queued.next; open = open.filter(([claim, node]) => hasRoom(claim, node, pod))) {
    before = queued.next;
    const floors = rules.map(({ group }, index) => group.floor(domains[index] ?? []));
    for (const [claim] of open) {
      if (queued.next === pod.workload.replicas) return;
      if (!rules.every((rule, index) => passes(rule, claim, floors[index] ?? 0))) continue;
      claim.move(claim.template, claim.types, { pod, ordinal: queued.next++ });
      topology.record(pod, claim);
    }
  }
}

/** Binds what it can of the queue to running nodes, and returns how many pods that was. */
export function bindPass(queue: readonly Queued[], nodes: Nodes, plan: Provisioning): number {
  const launched = new Map([...nodes].map(([{ template }, node]) => [template, node]));
  const filters = new Map<string, NodeFilter>();
  let bound = 0;
  for (const queued of queue) {
    const before = queued.next;
    if (before < queued.pod.workload.replicas) {
      bind(queued, nodes, plan, (pod, rules) => openNodes(pod, nodeFilterOf(rules, filters), launched));
    }
    bound += queued.next - before;
  }
  return bound;
}
