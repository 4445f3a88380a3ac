// Why no pool launches a node for a pod.

import { unmetMinValues } from '../../catalog/match.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../karpenter/labels.js';
import { amountsOf, describeAmounts } from '../../karpenter/pods/requests.js';
import { describeRefusals, STEP, type Reach, type PoolRefusal } from '../../catalog/reach.js';
import { lastResort, type Attempt } from './attempts.js';
import { choicesOf, settled, withGroupRoom } from './choices.js';
import { Claim } from './claim.js';
import type { Provisioning } from './karpenter.js';
import type { ClaimTemplate } from './claim-template.js';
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

function ruleReason(rule: TopologyRule, template: ClaimTemplate, { topology }: Provisioning): string {
  const { term, owner, isPerNode } = rule.group;
  if (!isPerNode && !topology.domainsOf(term.key).some((domain) => template.pin(term.key, domain))) {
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
function launchReason(pod: Pod, templates: readonly ClaimTemplate[], pool: SimulatedPool): string {
  const allowed = templates.reduce((set, { types }) => set | types, 0n);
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

function causeIn(template: ClaimTemplate, pod: Pod, { rules }: Attempt, plan: Provisioning): Cause {
  const { pool } = template;
  const choices = (some: readonly TopologyRule[]): ReturnType<typeof choicesOf> =>
    choicesOf(some, [], (key) => plan.topology.domainsOf(key));
  const empty = new Claim(template, true);
  const closed = rules.find((rule, index) =>
    rule.group.isPerNode ? !admits(rule, empty, 0) : settled(template, choices(rules.slice(0, index + 1))).next().done,
  );
  if (closed) return { step: STEP.topology, reason: ruleReason(closed, template, plan) };
  const templates = [...settled(template, withGroupRoom(template, choices(rules)))];
  if (templates.length === 0) return { step: STEP.launch, reason: groupReason(pool) };
  if (templates.some((target) => new Claim(target, plan.policies.strictMinValues).typesWith(pod, target))) {
    const reason =
      "Karpenter drops preferences only under the node affinity's last term, and an earlier one selects this pool";
    return { step: STEP.topology, reason };
  }
  return { step: STEP.launch, reason: launchReason(pod, templates, pool) };
}

function causeOf(pool: SimulatedPool, pod: Pod, attempts: readonly Attempt[], plan: Provisioning): Cause {
  const { replicas } = pool.value.spec;
  if (replicas !== undefined) {
    return { step: STEP.launch, reason: `it is static, and none of its ${count(replicas, 'node')} can take the pod` };
  }
  const causes = attempts.flatMap((attempt) => {
    const template = pool.root?.narrow(attempt.requirementsId, attempt.requirements);
    return template ? causeIn(template, pod, attempt, plan) : [];
  });
  return (
    causes[0] ?? { step: STEP.types, reason: "no instance type in the catalog meets its requirements and the pod's" }
  );
}

export function reasonFor(pod: Pod, plan: Provisioning, reach: Reach): string {
  const attempts = pod.terms.map((term) => lastResort(pod, term, plan.topology.of(pod).rules));
  const refusals = plan.pools.map(
    (pool) => reach.refusal(pool.value, pod) ?? { pool: pool.name, ...causeOf(pool, pod, attempts, plan) },
  );
  return describeRefusals(refusals) || 'No pool is switched on and has a class.';
}
