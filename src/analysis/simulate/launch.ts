// From a planned node to a running one, with every label settled.

import { cached } from '../../base/cached.js';
import { byText } from '../../base/tree.js';
import type { TypeSet } from '../../catalog/catalog.js';
import type { Resources } from '../../catalog/resources.js';
import { isTypeLabel, typeLabels } from '../../catalog/type-labels.js';
import { stockLabel } from '../../karpenter/auto-mode.js';
import { allows, type Constraint } from '../../karpenter/constraint.js';
import { HOSTNAME_LABEL, isWellKnownLabel, LABEL } from '../../karpenter/labels.js';
import { addAmounts, type Amounts } from '../../karpenter/pods/requests.js';
import type { StringMap } from '../../karpenter/types.js';
import type { ClaimTemplate } from './claim-template.js';
import type { NodeFacts, RunningNode, RunningNodes, NodeShape } from './nodes.js';
import { cheapest, type Purchase } from './offerings.js';
import type { Pod } from './pod.js';
import type { SimulatedPool } from './pool.js';

/** What the new nodes of one template and offering share. */
export interface Launch extends Purchase {
  readonly pool: SimulatedPool;
  readonly allocatable: Resources;
  /** The labels that the type does not decide. */
  readonly launchLabels: Readonly<StringMap>;
  readonly daemons: readonly Pod[];
  readonly daemonRequests: Amounts;
  readonly facts: Omit<NodeFacts, 'name'>;
  readonly shape: NodeShape;
}

/** Where a pool asks only that its own label exist, Karpenter makes up a number. */
function anyValue(constraint: Constraint): string | undefined {
  if (!constraint.complement) return [...constraint.values][0];
  const start = constraint.min ?? Math.min(0, (constraint.max ?? Infinity) - constraint.values.size);
  return Array.from({ length: constraint.values.size + 1 }, (_, step) => String(start + step)).find((value) =>
    allows(constraint, value),
  );
}

function launchLabels({ pool, requirements }: ClaimTemplate, { zone, capacityType }: Purchase): StringMap {
  const labels = [...requirements].flatMap(([key, constraint]) => {
    const isMadeUp =
      constraint.complement && (isWellKnownLabel(stockLabel(key, pool.settings)) || !pool.requirements.has(key));
    const value = isTypeLabel(key, pool.settings) || isMadeUp ? undefined : anyValue(constraint);
    return value === undefined ? [] : [[key, value] as const];
  });
  const zoneId = pool.selected.zoneIds?.get(zone);
  const bought = { [LABEL.zone]: zone, [LABEL.capacityType]: capacityType, ...(zoneId && { [LABEL.zoneId]: zoneId }) };
  return Object.fromEntries(
    Object.entries({ ...Object.fromEntries(labels), ...bought }).sort(([a], [b]) => byText(a, b)),
  );
}

/** The DaemonSets that run on every node of a shape. */
export function daemonsOn(shape: NodeShape, daemons: readonly Pod[]): Pod[] {
  return daemons.filter(({ terms, tolerations }) =>
    terms.some((term) => term.get(HOSTNAME_LABEL)?.complement !== false && shape.meets(term, tolerations)),
  );
}

export function totalRequests(pods: readonly Pod[]): Amounts {
  return pods.reduce((sum: Amounts, { requests }) => addAmounts(sum, requests), new Map());
}

export class Launcher {
  /** The new nodes, in order. */
  readonly launched = new Map<RunningNode, Launch>();
  private readonly byTypes = new Map<ClaimTemplate, Map<string, Launch | undefined>>();
  private readonly numbers = new Map<SimulatedPool, number>();

  /** `infix` stands in a new node's name, between its pool and its number. */
  constructor(
    private readonly nodes: RunningNodes,
    private readonly daemons: readonly Pod[],
    private readonly infix: string,
  ) {}

  /** Nothing where no zone offers any of the types in a way that the template allows. */
  launch(template: ClaimTemplate, types: TypeSet): RunningNode | undefined {
    const known = cached(this.byTypes, template, () => new Map<string, Launch | undefined>());
    // V8 hashes only the lowest digit of a bigint.
    const launch = cached(known, types.toString(32), () => {
      const purchase = cheapest(template, types);
      const id = purchase && `${purchase.type.name} ${purchase.zone} ${purchase.capacityType}`;
      return purchase && cached(known, id ?? '', () => this.describe(template, purchase));
    });
    if (!launch) return undefined;
    const { pool, facts, shape } = launch;
    const number = (this.numbers.get(pool) ?? 0) + 1;
    this.numbers.set(pool, number);
    const node = this.nodes.add({ ...facts, name: `${pool.name}${this.infix}${number}` }, shape);
    this.launched.set(node, launch);
    return node;
  }

  private describe(template: ClaimTemplate, purchase: Purchase): Launch {
    const { pool, taints } = template;
    const own = launchLabels(template, purchase);
    const labels = { ...typeLabels(purchase.type, pool.settings), ...own };
    const shape = this.nodes.shapeOf({ labels, taints });
    const daemons = daemonsOn(shape, this.daemons);
    const daemonRequests = totalRequests(daemons);
    const allocatable = pool.room.allocatable(purchase.type);
    const room = new Map(
      Object.entries(allocatable).map(([name, amount]) => [name, amount - (daemonRequests.get(name) ?? 0)]),
    );
    const capacity = new Map(Object.entries(pool.room.capacity(purchase.type)));
    const facts = { pool: pool.name, labels, taints, capacity, room, ports: daemons.flatMap(({ ports }) => ports) };
    return { ...purchase, pool, allocatable, launchLabels: own, daemons, daemonRequests, facts, shape };
  }
}
