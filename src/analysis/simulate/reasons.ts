// Why no pool launches a node for a pod.

import { unmetMinValues } from '../../catalog/match.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../karpenter/labels.js';
import { amountsOf, describeAmounts } from '../../karpenter/pods/requests.js';
import { describeRefusals, STEP, type Reach, type PoolRefusal } from '../../compiler/lower/workloads/reach.js';
import { lastResort, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom } from './choices.js';
import { Claim } from './claim.js';
import type { Provisioning } from './karpenter.js';
import type { Lane } from './lane.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';
import { admits, type Gate } from './tally.js';

type Cause = Omit<PoolRefusal, 'pool'>;

function spreadReason({ tally }: Gate, lane: Lane): string {
  const { domains, term } = tally;
  const { minDomains = 1, maxSkew = 1 } = term.spread ?? {};
  const noun = term.key === LABEL.zone ? 'zone' : 'domain';
  if (domains.length < minDomains) {
    return `the spread over ${term.key} has minDomains ${minDomains}, but the pools reach only ${count(domains.length, noun)}, so each takes at most ${count(maxSkew, 'pod')} (maxSkew)`;
  }
  const floor = tally.floor(domains);
  const behind = domains.filter((domain) => tally.countIn(domain) === floor && !lane.pin(term.key, domain));
  const where =
    behind.length > 0 ? `: the next pod must go to ${listed(behind, 'or', 4)}, where it cannot launch one` : '';
  return `the spread over ${term.key} would exceed maxSkew ${maxSkew}${where}`;
}

function gateReason(gate: Gate, lane: Lane, { topology }: Provisioning): string {
  const { term, owner, isPerNode } = gate.tally;
  if (!isPerNode && !topology.domainsOf(term.key).some((domain) => lane.pin(term.key, domain))) {
    return `its nodes lack the label ${term.key}, which is the topologyKey of a ${term.kind} rule`;
  }
  if (term.spread) return spreadReason(gate, lane);
  if (term.kind === 'affinity') return `the pod affinity finds no matching pod in a ${term.key} that has room`;
  const whose = gate.isInverse ? `the pod anti-affinity of ${owner.name}` : 'the pod anti-affinity';
  return `${whose} rules out every ${term.key} that it can launch in`;
}

function groupReason(pool: SimulatedPool): string {
  return pool.group?.strategy === 'cluster'
    ? `its cluster placement group lies in ${listed(pool.openZones())}, where the pod cannot go`
    : 'its spread placement group is full, at 7 nodes a zone';
}

/** Why none of the lanes that topology allows has a type for the pod. */
function launchReason(pod: Pod, lanes: readonly Lane[], pool: SimulatedPool): string {
  const allowed = lanes.reduce((set, { types }) => set | types, 0n);
  const types = allowed & pool.holding(new Map(), pod.requests, pod.ports);
  if (!types) {
    if (allowed & pool.holding(new Map(), pod.requests, [])) return 'a DaemonSet holds a host port that the pod needs';
    const short = [...pool.alwaysCounted].find((name) => !(allowed & pool.roomFor(name).atLeast(0)));
    if (short) return `the DaemonSets alone ask for more ${short} than any instance type has`;
    return `no instance type has room for ${describeAmounts([...pod.requests].filter(([name]) => name !== 'pods')) || 'the pod'} beside the DaemonSets`;
  }
  const limits = [...amountsOf(pool.value.spec.limits)];
  const [short] = unmetMinValues(pool.catalog, types, pool.requirements, pool.settings);
  if (short && types & pool.withinLimits()) {
    return `the types that fit have ${count(short.found, 'value')} of ${short.key}, and minValues is ${short.wanted}`;
  }
  const reached = limits.filter(([name]) => !(types & pool.withinLimit(name)));
  const named = reached.length > 0 ? reached : limits;
  return `another node would exceed its ${named.length > 1 ? 'limits' : 'limit'} of ${describeAmounts(named)}`;
}

function causeIn(lane: Lane, pod: Pod, { gates }: Attempt, plan: Provisioning): Cause {
  const { pool } = lane;
  const choices = (some: readonly Gate[]): ReturnType<typeof choicesOf> =>
    choicesOf(some, [], (key) => plan.topology.domainsOf(key));
  const empty = new Claim(lane, true);
  const closed = gates.find((gate, index) =>
    gate.tally.isPerNode ? !admits(gate, empty, 0) : settled(lane, choices(gates.slice(0, index + 1))).next().done,
  );
  if (closed) return { step: STEP.topology, reason: gateReason(closed, lane, plan) };
  const lanes = [...settled(lane, withGroupRoom(lane, choices(gates)))];
  if (lanes.length === 0) return { step: STEP.launch, reason: groupReason(pool) };
  if (lanes.some((target) => new Claim(target, plan.policies.strictMinValues).typesWith(pod, target))) {
    const reason =
      "Karpenter drops preferences only under the node affinity's last term, and an earlier one selects this pool";
    return { step: STEP.topology, reason };
  }
  return { step: STEP.launch, reason: launchReason(pod, lanes, pool) };
}

function causeOf(pool: SimulatedPool, pod: Pod, attempts: readonly Attempt[], plan: Provisioning): Cause {
  const { replicas } = pool.value.spec;
  if (replicas !== undefined) {
    return { step: STEP.launch, reason: `it is static, and none of its ${count(replicas, 'node')} can take the pod` };
  }
  const causes = attempts.flatMap((attempt) => {
    const lane = pool.root?.narrow(attempt.requirementsId, attempt.requirements);
    return lane ? causeIn(lane, pod, attempt, plan) : [];
  });
  return (
    causes[0] ?? { step: STEP.types, reason: "no instance type in the catalog meets its requirements and the pod's" }
  );
}

export function reasonFor(pod: Pod, plan: Provisioning, reach: Reach): string {
  const attempts = pod.terms.map((term) => lastResort(pod, term, plan.topology.of(pod).gates));
  const refusals = plan.pools.map(
    (pool) => reach.refusal(pool.value, pod) ?? { pool: pool.name, ...causeOf(pool, pod, attempts, plan) },
  );
  return describeRefusals(refusals) || 'No pool is switched on and has a class.';
}
