// The scheduler's part. It knows only the nodes that exist, so it can bind a pod that Karpenter launched nothing for.

import type { Amounts } from '../../karpenter/pods/requests.js';
import { getKey } from '../../base/tree.js';
import type { Claim } from './claim.js';
import type { Provisioning, Queued } from './karpenter.js';
import type { Lane } from './lane.js';
import { runsOn, type Machine } from './launch.js';
import type { Pod } from './pod.js';
import { clash } from './ports.js';
import { sieveOf, type Sieve } from './sieve.js';
import { admits, type Domain, type Gate } from './tally.js';

export type Nodes = ReadonlyMap<Claim, Machine>;

function holds({ allocatable, daemonRequests }: Machine, used: Amounts, more: Amounts): boolean {
  for (const [name, amount] of more) {
    const taken = (used.get(name) ?? 0) + (daemonRequests.get(name) ?? 0);
    if (amount + taken > (getKey(allocatable, name) ?? 0)) return false;
  }
  return true;
}

function hasRoom(claim: Claim, machine: Machine, { requests, ports }: Pod): boolean {
  return holds(machine, claim.used, requests) && !clash(ports, claim.ports);
}

/** The nodes that could take the pod, were it not for spreads and for affinities beyond the node. */
function openNodes(pod: Pod, sieve: Sieve, machines: ReadonlyMap<Lane, Machine>): (readonly [Claim, Machine])[] {
  return [...machines].flatMap(([lane, machine]) => {
    if (machine.daemons.some(({ ports }) => clash(pod.ports, ports))) return [];
    const claims = [...lane.candidates(sieve, (used) => holds(machine, used, pod.requests))];
    if (claims.length === 0 || !runsOn(pod, lane.pool, machine.labels)) return [];
    return claims.filter((claim) => hasRoom(claim, machine, pod)).map((claim) => [claim, machine] as const);
  });
}

/** A spread's domains are those of the nodes that it covers, and that have the keys of all the pod's spreads. */
function domainsOf({ tally }: Gate, gates: readonly Gate[], nodes: Nodes): Domain[] {
  if (!tally.term.spread) return [];
  const spreads = gates.filter((gate) => gate.tally.term.spread);
  const claims = [...nodes.keys()].filter(
    (claim) => tally.covers(claim.lane) && spreads.every((gate) => gate.tally.domainOf(claim) !== undefined),
  );
  return [...new Set(claims.flatMap((claim) => tally.domainOf(claim) ?? []))];
}

/** A node without the key is in no domain, which only an anti-affinity accepts. */
function passes(gate: Gate, claim: Claim, floor: number): boolean {
  const domain = gate.tally.domainOf(claim);
  return domain === undefined ? gate.tally.term.kind === 'anti-affinity' : admits(gate, domain, floor);
}

function bind(
  queued: Queued,
  nodes: Nodes,
  { topology }: Provisioning,
  search: (pod: Pod, gates: readonly Gate[]) => ReturnType<typeof openNodes>,
): void {
  const { pod } = queued;
  const gates = topology.of(pod).gates.filter(({ isRequired }) => isRequired);
  let open = search(
    pod,
    gates.filter(({ tally }) => tally.term.kind === 'anti-affinity'),
  );
  if (open.length === 0) return;
  const domains = gates.map((gate) => domainsOf(gate, gates, nodes));
  // A floor only rises, so one from the start of a sweep is safe, and the next sweep takes up the slack.
  for (let before = -1; before < queued.next; open = open.filter(([claim, machine]) => hasRoom(claim, machine, pod))) {
    before = queued.next;
    const floors = gates.map(({ tally }, index) => tally.floor(domains[index] ?? []));
    for (const [claim] of open) {
      if (queued.next === pod.workload.replicas) return;
      if (!gates.every((gate, index) => passes(gate, claim, floors[index] ?? 0))) continue;
      claim.move(claim.lane, claim.types, { pod, ordinal: queued.next++ });
      topology.record(pod, claim);
    }
  }
}

/** Binds what it can of the queue to running nodes, and returns how many pods that was. */
export function bindPass(queue: readonly Queued[], nodes: Nodes, plan: Provisioning): number {
  const machines = new Map([...nodes].map(([{ lane }, machine]) => [lane, machine]));
  const sieves = new Map<string, Sieve>();
  let bound = 0;
  for (const queued of queue) {
    const before = queued.next;
    if (before < queued.pod.workload.replicas) {
      bind(queued, nodes, plan, (pod, gates) => openNodes(pod, sieveOf(gates, sieves), machines));
    }
    bound += queued.next - before;
  }
  return bound;
}
