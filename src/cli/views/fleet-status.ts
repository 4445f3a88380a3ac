import type { Outcome } from '../../actions/fleet/survey.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { listed } from '../../base/diagnostics/wording.js';
import { formatMoney } from '../../catalog/prices.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import type { PoolStatus, Status } from '../../deploy/status-report.js';
import { formatTable } from '../table.js';
import { indented, sharedTexts } from './fleet.js';
import { troubles } from './status.js';

const HEADING = [
  'ENVIRONMENT',
  'CLUSTER',
  'REGION',
  'KUBERNETES',
  'KARPENTER',
  'IMAGES',
  'NODES',
  'DRIFTED',
  'COST/MONTH',
];

/** The version that runs, by the tag of its image. An image that has only a digest leaves the chart's. */
function karpenterOf({ controller, releases }: Status): string {
  if (!controller) return 'none';
  const tag = /:v?(\d[^/:@]*)(@|$)/.exec(controller.image?.replace(/@.*/, '') ?? '')?.[1];
  return tag ?? releases?.find(({ name }) => name === RELEASES.controller.name)?.version ?? 'unknown';
}

function totals(all: readonly Status[]): string[] {
  const pools = all.flatMap((status) => status.pools);
  const sum = (of: (pool: PoolStatus) => number): number => pools.reduce((total, pool) => total + of(pool), 0);
  const [currency = 'USD', other] = new Set(all.flatMap(({ prices }) => prices.map((source) => source.currency)));
  const bound = pools.some(({ monthlyCost }) => monthlyCost === null) ? 'at most ' : '';
  const isKnown = other === undefined && pools.every(({ monthlyCostAtMost }) => monthlyCostAtMost !== null);
  return [
    `${sum(({ nodes }) => nodes.ready)}/${sum(({ nodes }) => nodes.total)}`,
    String(sum(({ nodes }) => nodes.drifted)),
    isKnown
      ? bound +
        formatMoney(
          sum(({ monthlyCostAtMost }) => monthlyCostAtMost ?? 0),
          currency,
        )
      : 'unknown',
  ];
}

function row({ environment, result }: Outcome<Status>): string[] {
  if (!result) return [environment, 'not read'];
  const { name, region, version } = result.cluster;
  const images = [...new Set(result.nodeClasses.flatMap((each) => each.images))];
  return [
    environment,
    name,
    region,
    version,
    karpenterOf(result),
    listed(images, 'and', 3) || '-',
    ...totals([result]),
  ];
}

/** One row a cluster, and then what is amiss, once for all that share it. */
export function formatFleetStatus(outcomes: readonly Outcome<Status>[], paint: Paint): string {
  const read = outcomes.flatMap(({ result }) => result ?? []);
  // A sum that lacks a cluster would pass for the fleet's.
  const total =
    read.length > 1 && read.length === outcomes.length ? [['total', '', '', '', '', '', ...totals(read)]] : [];
  const amiss = new Map(
    outcomes.map(({ environment, result }) => [environment, result ? troubles(result, paint).map(indented) : []]),
  );
  const findings = sharedTexts(amiss, (names) => paint('bold', `In ${names}:`));
  return [formatTable([HEADING, ...outcomes.map(row), ...total]), findings].filter(Boolean).join('\n');
}
