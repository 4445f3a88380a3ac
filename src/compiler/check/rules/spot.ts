import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../../base/diagnostics/wording.js';
import { getPath } from '../../../base/tree.js';
import { holdsUnknown } from '../../../base/unknown.js';
import { countTypes } from '../../../catalog/catalog.js';
import { newerThanTable } from '../../../catalog/names.js';
import { envValue } from '../../../catalog/settings.js';
import { isAutoModePool } from '../../../karpenter/auto-mode.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import type { NodePool } from '../../../karpenter/types.js';
import { reachableZones } from '../../../karpenter/zones.js';
import { listedValues } from '../conditions.js';
import { isSwitchedOn, knowsController, seesControllerValues } from '../controller-switches.js';
import { toSilence, type Rule, type RuleContext } from '../rule.js';

export const codes = {
  narrowSpot: {
    name: 'narrow-spot-pool',
    severity: 'warning',
    summary: 'A pool has only Spot, of one type in one zone. It is a note for one type, or too few to consolidate.',
  },
  spotWithoutQueue: {
    name: 'spot-without-queue',
    severity: 'warning',
    summary:
      'A pool has only Spot, and the controller no interruption queue. It is a note where pools only allow Spot.',
  },
} as const satisfies Record<string, Code>;

/** Karpenter replaces one Spot node with another only where so many cheaper types would do. */
const CHEAPER_TYPES = 15;

function takes(pool: NodePool, capacityType: string, { launchOf }: RuleContext): boolean {
  const constraint = launchOf(pool).requirements.get(LABEL.capacityType);
  return !constraint || allows(constraint, capacityType);
}

function isOnlySpot(pool: NodePool, context: RuleContext): boolean {
  return takes(pool, 'spot', context) && !takes(pool, 'on-demand', context) && !takes(pool, 'reserved', context);
}

/** Whether the controller's values are all in view, and name no queue. */
function lacksQueue({ config, controller: { value } }: RuleContext): boolean {
  if (!seesControllerValues(config) || (knowsController(config) && config.terraform.queue !== false)) return false;
  const isElsewhere = holdsUnknown(Object.keys(value)) || getPath(value, ['controller', 'envFrom']) !== undefined;
  if (isElsewhere || holdsUnknown([value.settings, value.controller])) return false;
  const own = envValue(getPath(value, ['controller', 'env']), 'INTERRUPTION_QUEUE');
  return !own && !getPath(value, ['settings', 'interruptionQueue']);
}

export const spot: Rule = {
  codes,
  config(context, report) {
    if (!lacksQueue(context)) return;
    const pools = context.declared.nodePools.filter(
      ({ value, written }) => !written && !isAutoModePool(value) && takes(value, 'spot', context),
    );
    const only = pools.filter(({ value }) => isOnlySpot(value, context));
    const shown = only.length > 0 ? only : pools;
    const { config } = context;
    if (!shown[0]) return;
    const names = shown.map(({ value }) => `"${value.metadata.name}"`);
    const isOwn = config.form === 'module';
    report(codes.spotWithoutQueue, {
      ...(isOwn ? config.locate(['terraform', 'queue']) : shown[0].locate(['metadata', 'name'])),
      severity: only.length > 0 ? 'warning' : 'note',
      message: `The controller has no interruption queue, so it misses the two-minute notice, and EC2 ends the Spot nodes of ${listed(names, 'and', 4)} with their pods still on them.`,
      fix: `${isOwn ? 'Remove "queue: false"' : "Set the controller's settings.interruptionQueue"}. If something else drains them, ${toSilence(codes.spotWithoutQueue)}`,
    });
  },
  pool(pool, context, report) {
    if (pool.written || !isOnlySpot(pool.value, context)) return;
    const { catalog, config, controller } = context;
    const { types, requirements, settings } = context.launchOf(pool.value);
    const number = countTypes(types);
    if (number === 0 || number > CHEAPER_TYPES || newerThanTable(catalog, requirements, settings).length > 0) return;
    const { spec, metadata } = pool.value;
    const site = listedValues(pool, (key) => key === LABEL.capacityType)[0]?.site() ?? pool.locate(['spec']);
    if (number === 1) {
      const [zone, ...others] = reachableZones(pool.value, config.zones) ?? [];
      const isOneZone = zone !== undefined && others.length === 0;
      report(codes.narrowSpot, {
        ...site,
        severity: isOneZone ? 'warning' : 'note',
        message: `The pool "${metadata.name}" has only Spot, of ${catalog.first(types)?.name}${isOneZone ? ` in ${zone}` : ''}. When EC2 takes that capacity back, its nodes go together and it can launch no others.`,
        fix: `Allow more types${isOneZone ? ' and zones' : ''}, or on-demand to fall back on.`,
      });
    } else if (
      isSwitchedOn(controller.value, 'spotToSpotConsolidation') &&
      spec.replicas === undefined &&
      spec.disruption?.consolidationPolicy !== 'WhenEmpty'
    ) {
      report(codes.narrowSpot, {
        ...site,
        severity: 'note',
        message: `Karpenter replaces one Spot node with a cheaper one only where ${CHEAPER_TYPES} cheaper types would do, and the pool "${metadata.name}" has ${count(number, 'type')} in all.`,
        fix: 'Allow more types.',
      });
    }
  },
};
