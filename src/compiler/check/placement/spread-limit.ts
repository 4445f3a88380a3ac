import { capacity } from '../../../catalog/resources.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { count, listed } from '../../../base/diagnostics/wording.js';
import { amountsOf } from '../../../karpenter/pods/requests.js';
import type { NodePool } from '../../../karpenter/types.js';
import { reachableZones } from '../../../karpenter/zones.js';
import type { Rule, RuleContext } from '../rule.js';
import { groupOf, hasOneSubnet, SELECTOR } from './groups.js';

export const codes = {
  spreadLimit: {
    name: 'placement-spread-limit',
    severity: 'warning',
    summary:
      "A rack spread holds 7 instances a zone, and its pools' limits or replicas take more. It is a note where a pool has no limits, or takes more only on the smaller half of its types.",
  },
} as const satisfies Record<string, Code>;

const PER_ZONE = 7;
/** No region has more zones than us-east-1. */
const MOST_ZONES = 6;

/** How many nodes it takes to reach a pool's limits, on a type of middling size and on its smallest. */
function nodesToLimit(
  { value: pool }: Located<NodePool>,
  { catalog, launchOf }: RuleContext,
): [usual: number, most: number] {
  if (pool.spec.replicas !== undefined) return [pool.spec.replicas, pool.spec.replicas];
  const { types, settings } = launchOf(pool);
  const limits = [...amountsOf(pool.spec.limits)];
  const counts = catalog.list(types).map((type) => {
    const each: Record<string, number> = { ...capacity(type, settings), nodes: 1 };
    return Math.min(
      ...limits.map(([resource, amount]) => (each[resource] ? Math.floor(amount / each[resource]) : Infinity)),
    );
  });
  // A type above the limits never launches.
  const sorted = counts.filter((nodes) => nodes > 0).sort((a, b) => a - b);
  return [sorted[(sorted.length - 1) >> 1] ?? 0, sorted.at(-1) ?? 0];
}

export const spreadLimit: Rule = {
  codes,
  nodeClass(nodeClass, context, report) {
    if (groupOf(nodeClass.value, context)?.spreadLevel !== 'rack') return;
    const pools = context.poolsOf(nodeClass.value);
    const reached = pools.map(({ value }) => reachableZones(value, context.config.zones));
    const ofPools = reached.includes(undefined) ? undefined : new Set(reached.flat()).size;
    const zones = hasOneSubnet(nodeClass) ? 1 : ofPools;
    const room = PER_ZONE * (zones ?? MOST_ZONES);
    const needs = pools.map((pool) => nodesToLimit(pool, context));
    const [usual, most] = needs.reduce(([a, b], [c, d]) => [a + c, b + d], [0, 0]);
    if (most <= (zones === undefined ? PER_ZONE : room)) return;

    const names = listed(
      pools.map(({ value }) => `"${value.metadata.name}"`),
      'and',
      4,
    );
    const holds = `A rack spread holds ${PER_ZONE} instances a zone${zones === undefined ? '' : `, so ${room} in ${count(zones, 'zone')}`}.`;
    const [only] = pools.length === 1 && most < Infinity ? pools : [];
    report(codes.spreadLimit, {
      ...(only?.locate(['spec', only.value.spec.replicas === undefined ? 'limits' : 'replicas']) ??
        nodeClass.locate(SELECTOR)),
      severity: usual > room && usual < Infinity ? 'warning' : 'note',
      message: `${holds} ${most === Infinity ? `Nothing limits ${names}` : `The limits of ${names} allow up to ${count(most, 'node')}`}, and pods past the group's room stay pending.`,
      fix: `Lower the limits, allow only larger types, or use a partition strategy.${zones === undefined ? ' With "zones" in the config, this check is exact.' : ''}`,
    });
  },
};
