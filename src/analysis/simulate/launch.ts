// From a planned node to a running one, with every label settled.

import type { InstanceType } from '../../catalog/instance-type.js';
import type { Resources } from '../../catalog/resources.js';
import { isTypeLabel, typeLabels } from '../../catalog/type-labels.js';
import { stockLabel } from '../../karpenter/auto-mode.js';
import { allows, type Constraint } from '../../karpenter/constraint.js';
import { isWellKnownLabel, LABEL } from '../../karpenter/labels.js';
import { addAmounts, type Amounts } from '../../karpenter/pods/requests.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { labelRequirements, requirementsOf, unmetLabels } from '../../karpenter/requirements.js';
import type { StringMap } from '../../karpenter/types.js';
import { byText } from '../../base/tree.js';
import { settled, withGroupRoom } from './choices.js';
import { Claim } from './claim.js';
import type { ClaimTemplate } from './claim-template.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';
import { cached } from './sizes.js';

/** What the running nodes of one template share. */
export interface LaunchedNode {
  readonly type: InstanceType;
  readonly allocatable: Resources;
  readonly labels: Readonly<StringMap>;
  /** The labels that the type does not decide. */
  readonly launchLabels: Readonly<StringMap>;
  readonly daemons: readonly Pod[];
  readonly daemonRequests: Amounts;
}

/** Karpenter's order. Whether a reservation has room cannot be known, so it comes last here. */
const CAPACITY_TYPES = ['spot', 'on-demand', 'reserved'];

/** Where a pool asks only that its own label exist, Karpenter makes up a number. */
function anyValue(constraint: Constraint): string | undefined {
  if (!constraint.complement) return [...constraint.values][0];
  const start = constraint.min ?? Math.min(0, (constraint.max ?? Infinity) - constraint.values.size);
  return Array.from({ length: constraint.values.size + 1 }, (_, step) => String(start + step)).find((value) =>
    allows(constraint, value),
  );
}

/** With nothing to spread them, nodes take the first zone: Karpenter promises no better. */
function launchLabels(template: ClaimTemplate, type: InstanceType): StringMap {
  const { pool } = template;
  const choices = [
    { key: LABEL.instanceType, values: [type.name], isOptional: false },
    { key: LABEL.zone, values: [...(pool.requirements.get(LABEL.zone)?.values ?? [])], isOptional: false },
    { key: LABEL.capacityType, values: CAPACITY_TYPES, isOptional: false },
  ];
  const [{ requirements } = template] = settled(template, choices);
  const labels = [...requirements].flatMap(([key, constraint]) => {
    const isMadeUp =
      constraint.complement && (isWellKnownLabel(stockLabel(key, pool.settings)) || !pool.requirements.has(key));
    const value = isTypeLabel(key, pool.settings) || isMadeUp ? undefined : anyValue(constraint);
    return value === undefined ? [] : [[key, value] as const];
  });
  const { [LABEL.zone]: zone = '', ...others } = Object.fromEntries(labels);
  const zoneId = pool.catalog.zones?.get(zone);
  const all = { ...others, [LABEL.zone]: zone, ...(zoneId && { [LABEL.zoneId]: zoneId }) };
  return Object.fromEntries(Object.entries(all).sort(([a], [b]) => byText(a, b)));
}

export function runsOn({ tolerations, terms }: Pod, pool: SimulatedPool, labels: Readonly<StringMap>): boolean {
  return !untolerated(pool.taints, tolerations) && terms.some((term) => unmetLabels(term, labels).length === 0);
}

export class Launcher {
  private readonly templates = new Map<ClaimTemplate, Map<InstanceType, ClaimTemplate>>();
  private readonly launched = new Map<ClaimTemplate, LaunchedNode>();

  constructor(private readonly daemons: readonly Pod[]) {}

  /** Fixes the node's type and labels, if they are still open. */
  launch(claim: Claim): LaunchedNode {
    const { template, type } = claim;
    if (!type) throw new Error('A node was launched before it was opened.');
    const running = this.launched.has(template) ? template : this.runningTemplate(template, type);
    claim.fix(running);
    return cached(this.launched, running, () => this.describe(template, type));
  }

  private runningTemplate(template: ClaimTemplate, type: InstanceType): ClaimTemplate {
    return cached(
      cached(this.templates, template, () => new Map<InstanceType, ClaimTemplate>()),
      type,
      () => {
        const { labels } = this.describe(template, type);
        // A label that the node lacks must stay absent, or a later pod could ask for it.
        const absent = [...template.requirements.keys()].filter((key) => !Object.hasOwn(labels, key));
        const list = [
          ...labelRequirements(labels),
          ...absent.map((key) => ({ key, operator: 'DoesNotExist' as const })),
        ];
        const running = template.pool.template(requirementsOf(list));
        if (!running) throw new Error(`${type.name} does not meet its own labels.`);
        return running;
      },
    );
  }

  private describe(template: ClaimTemplate, type: InstanceType): LaunchedNode {
    const own = launchLabels(template, type);
    const labels = { ...typeLabels(type, template.pool.settings), ...own };
    const daemons = this.daemons.filter((daemon) => runsOn(daemon, template.pool, labels));
    const daemonRequests = daemons.reduce((sum: Amounts, { requests }) => addAmounts(sum, requests), new Map());
    return { type, allocatable: template.pool.allocatable(type), labels, launchLabels: own, daemons, daemonRequests };
  }
}

/** A static pool's nodes, which are there before any pod, each of the pool's smallest type. */
export function staticNodes(pool: SimulatedPool, launcher: Launcher): Claim[] {
  const { root, value } = pool;
  const claims: Claim[] = [];
  while (root && claims.length < (value.spec.replicas ?? 0)) {
    const [template] = settled(root, withGroupRoom(root, []));
    const types = (template?.types ?? 0n) & pool.withinLimits();
    if (!template || !types) break;
    const claim = new Claim(template, false);
    claim.move(template, types);
    launcher.launch(claim);
    claims.push(claim);
  }
  return claims;
}
