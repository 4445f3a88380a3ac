// Why no pool launches a node for a pod.

import { cached } from '../../base/cached.js';
import type { Path } from '../../base/diagnostics/path.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { unmetMinValues } from '../../catalog/match.js';
import {
  describeRefusals,
  labelPath,
  REQUIREMENTS_PATH,
  roomReason,
  STEP,
  type PoolRefusal,
} from '../../catalog/refusals.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import { amountsOf, describeAmounts } from '../../karpenter/pods/requests.js';
import { tiesId } from '../../karpenter/pods/volumes.js';
import { requirementsId } from '../../karpenter/requirements.js';
import { lastResorts, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom, type Choice } from './choices.js';
import { Claim } from './claim.js';
import type { ClaimTemplate } from './claim-template.js';
import type { SimulatedCluster } from './cluster.js';
import { cheapest, withReservations } from './offerings.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';
import { admits, type TopologyRule } from './topology-group.js';

type Cause = Omit<PoolRefusal, 'pool'>;

function spreadReason({ group }: TopologyRule, template: ClaimTemplate): string {
  const { domains, term } = group;
  const { minDomains = 1, maxSkew = 1 } = term.spread ?? {};
  const noun = term.key === LABEL.zone ? 'zone' : 'domain';
  if (domains.length < minDomains) {
    return `the spread over ${term.key} has minDomains ${minDomains}, but the pools reach only ${count(domains.length, noun)}, so each takes at most ${count(maxSkew, 'pod')} (maxSkew)`;
  }
  const floor = group.floor(domains);
  const behind = domains.filter((domain) => group.countIn(domain) === floor && !template.pin(term.key, domain));
  const where =
    behind.length > 0 ? `: the next pod must go to ${listed(behind, 'or', 4)}, where it cannot launch one` : '';
  return `the spread over ${term.key} would exceed maxSkew ${maxSkew}${where}`;
}

function ruleReason(rule: TopologyRule, template: ClaimTemplate, { topology }: SimulatedCluster): string {
  const { term, owner, isPerNode } = rule.group;
  if (!isPerNode && !topology.domains.of(term.key).some((domain) => template.pin(term.key, domain))) {
    return `its nodes lack the label ${term.key}, which is the topologyKey of a ${term.kind} rule`;
  }
  if (term.spread) return spreadReason(rule, template);
  if (term.kind === 'affinity') return `the pod affinity finds no matching pod in a ${term.key} that has room`;
  const whose = rule.isInverse ? `the pod anti-affinity of ${owner.name}` : 'the pod anti-affinity';
  return `${whose} rules out every ${term.key} that it can launch in`;
}

function groupReason(pool: SimulatedPool): string {
  return pool.placementGroup?.strategy === 'cluster'
    ? `its cluster placement group lies in ${listed(pool.openZones())}, where the pod cannot go`
    : 'its spread placement group is full, at 7 nodes a zone';
}

/** Why none of the templates that topology allows has a type for the pod. */
function launchCause(pod: Pod, templates: readonly ClaimTemplate[], pool: SimulatedPool): Cause {
  const cause = (reason: string, path = REQUIREMENTS_PATH): Cause => ({ step: STEP.launch, reason, path: () => path });
  const allowed = templates.reduce((set, { types }) => set | types, 0n);
  const types = allowed & pool.holding(new Map(), pod.requests, pod.ports);
  if (!types)
    return cause(roomReason(pool.catalog, allowed, pool.room, pod) ?? 'no instance type has room for the pod');
  const [short] = unmetMinValues(pool.catalog, types & pool.limits.allowed(), pool.requirements, pool.settings);
  const [shortAnyway] = unmetMinValues(pool.catalog, types, pool.requirements, pool.settings);
  if (shortAnyway && types & pool.limits.allowed()) {
    const { found, key, wanted } = shortAnyway;
    return cause(
      `the types that fit have ${count(found, 'value')} of ${key}, and minValues is ${wanted}`,
      labelPath(pool.value, key),
    );
  }
  const limits = [...amountsOf(pool.value.spec.limits)];
  const reached = limits.filter(([name]) => !(types & pool.limits.allowedBy(name)));
  const named = reached.length > 0 ? reached : limits;
  const limit = `${named.length > 1 ? 'limits' : 'limit'} of ${describeAmounts(named)}`;
  const path = ['spec', 'limits', ...named.slice(0, 1).map(([name]) => name)];
  if (short && types & pool.limits.allowed()) return cause(`its ${limit} leaves too few types for minValues`, path);
  return cause(`another node would exceed its ${limit}`, path);
}

function causeIn(template: ClaimTemplate, pod: Pod, { rules }: Attempt, cluster: SimulatedCluster): Cause {
  const { pool } = template;
  const choices = (some: readonly TopologyRule[]): Choice[] =>
    choicesOf(some, (key) => cluster.topology.domains.of(key));
  const empty = new Claim(template, true);
  const wide = rules.filter(({ group }) => !group.isPerNode);
  const closed =
    rules.find((rule) => rule.group.isPerNode && !admits(rule, empty, 0)) ??
    wide.find((_, index) => settled(template, choices(wide.slice(0, index + 1))).next().done);
  if (closed) {
    const path = (): Path => labelPath(pool.value, closed.group.term.key);
    return { step: STEP.topology, reason: ruleReason(closed, template, cluster), path };
  }
  const placed = [...settled(template, withGroupRoom(template, choices(wide)))];
  if (placed.length === 0) return { step: STEP.launch, reason: groupReason(pool) };
  const templates = placed.flatMap((each) => [...withReservations(each)]);
  if (templates.length === 0) {
    const reason = 'it launches only in capacity reservations, and none that suits the pod has room';
    return { step: STEP.launch, reason, path: () => labelPath(pool.value, LABEL.capacityType) };
  }
  const fits = templates.map(
    (target) => [target, new Claim(target, cluster.policies.strictMinValues).typesWith(pod, target)] as const,
  );
  if (fits.every(([, types]) => !types)) return launchCause(pod, templates, pool);
  const reason = fits.some(([target, types]) => cheapest(target, types))
    ? "Karpenter drops preferences only under the node affinity's last term, and an earlier one selects this pool"
    : 'none of its zones offers a type that fits';
  return { step: STEP.topology, reason };
}

function causeOf(pool: SimulatedPool, pod: Pod, attempts: readonly Attempt[], cluster: SimulatedCluster): Cause {
  const { replicas } = pool.value.spec;
  if (replicas !== undefined) {
    const reason = `it is static, and none of its ${count(replicas, 'node')} can take the pod`;
    return { step: STEP.launch, reason, path: () => ['spec', 'replicas'] };
  }
  for (const attempt of attempts) {
    const template = pool.root?.narrow(attempt.requirementsId, attempt.requirements);
    if (template) return causeIn(template, pod, attempt, cluster);
  }
  const wanted = attempts.map(({ requirements }) => requirements.get(LABEL.zone));
  const { zones } = pool.selected;
  if (wanted.length > 0 && wanted.every((each) => each && !zones.some((zone) => allows(each, zone))))
    return { step: STEP.labels, reason: `its class has subnets only in ${listed(zones)}, where the pod cannot run` };
  return { step: STEP.types, reason: "no instance type in the catalog meets its requirements and the pod's" };
}

/** Says why each pool refuses a pod, as the cluster is when it is asked. */
export function refuserOf(cluster: SimulatedCluster): (pod: Pod) => PoolRefusal[] {
  const lasting = new Map<string, (PoolRefusal | undefined)[]>();
  return (pod) => {
    const { terms, preferences, tolerations, requests, ports, volumes } = pod;
    const claims = volumes.map(({ claim }) => claim);
    const id = [
      [...terms, ...preferences].map(requirementsId),
      terms.length,
      tolerations,
      [...requests],
      ports,
      claims,
    ];
    const refusals = cached(lasting, JSON.stringify(id) + tiesId(volumes), () =>
      cluster.pools.map((pool) => cluster.reach.refusal(pool.value, pod)),
    );
    const attempts = refusals.includes(undefined) ? lastResorts(pod, cluster.topology.of(pod).rules) : [];
    return cluster.pools.map(
      (pool, index) => refusals[index] ?? { pool: pool.name, ...causeOf(pool, pod, attempts, cluster) },
    );
  };
}

export function reasonOf(refusals: readonly PoolRefusal[]): string {
  return describeRefusals(refusals) || 'No pool is switched on and has a class.';
}
