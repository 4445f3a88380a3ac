import type { Paint } from '../../base/diagnostics/text.js';
import type { DifferenceStatus, Health, PoolStatus, Readiness, Status } from '../../deploy/status-report.js';
import { parseQuantity, quantityValue } from '../../karpenter/quantity.js';
import { formatTable } from '../table.js';
import { printable, valueLines } from './impact-words.js';

const GIB = 2 ** 30;

const CAUSES: Record<DifferenceStatus['cause'], string> = {
  edited: 'changed outside karpctl',
  unapplied: 'not applied yet',
  unknown: 'differs',
};

function amountOf(text: string | null): number | undefined {
  const quantity = text === null ? undefined : parseQuantity(text);
  return quantity && quantityValue(quantity);
}

/** `12/100 (12%)`. Karpenter adds memory up in KiB, which nobody can read. */
function use(resource: string, { used, limit }: PoolStatus['resources'][string]): string {
  const amount = amountOf(used) ?? 0;
  const most = amountOf(limit);
  const shown = resource === 'memory' && amount > 0 ? `${Math.round(amount / GIB)}Gi` : used;
  if (limit === null) return shown;
  return most ? `${shown}/${limit} (${Math.floor((100 * amount) / most)}%)` : `${shown}/${limit}`;
}

function ready({ ready }: Readiness): string {
  if (ready === null) return 'unknown';
  return ready ? 'yes' : 'no';
}

function poolTable(pools: readonly PoolStatus[]): string {
  if (pools.length === 0) return 'The cluster has no pools.\n';
  const resources = [...new Set(pools.flatMap((pool) => Object.keys(pool.resources)))];
  const heading = (name: string): string => (name === 'nodes' ? 'NODE-LIMIT' : name.toUpperCase());
  return formatTable([
    ['POOL', 'CLASS', 'READY', 'NODES', 'DRIFTED', 'DELETING', ...resources.map(heading), ''],
    ...pools.map((pool) => [
      pool.name,
      pool.nodeClass,
      ready(pool),
      `${pool.nodes.ready}/${pool.nodes.total}`,
      String(pool.nodes.drifted),
      String(pool.nodes.deleting),
      ...resources.map((name) => (pool.resources[name] ? use(name, pool.resources[name]) : '-')),
      pool.inConfig ? '' : 'not in the config',
    ]),
  ]);
}

function healthLine(name: string, health: Health | null, paint: Paint): string {
  if (!health) return '';
  const { healthy, available, wanted, reason } = health;
  const state = healthy ? paint('green', 'healthy') : paint('red', 'unhealthy');
  return `${name}: ${state}, ${available} of ${wanted} pods ready${reason ? `. ${printable(reason)}` : ''}\n`;
}

function notReady({ pools, nodeClasses }: Status, paint: Paint): string {
  const lines = (noun: string, rows: readonly ({ name: string } & Readiness)[]): string[] =>
    rows
      .filter((row) => row.ready === false)
      .map(
        ({ name, reason }) =>
          `${paint('red', `The ${noun} "${name}" is not ready`)}: ${printable(reason ?? 'no reason is given')}\n`,
      );
  return [...lines('class', nodeClasses), ...lines('pool', pools)].join('');
}

function differenceLines({ object, field, live, config, cause }: DifferenceStatus, paint: Paint): string[] {
  if (field === null) return [`  ${object}: ${cause === 'edited' ? 'deleted outside karpctl' : 'not in the cluster'}`];
  const edit = {
    object,
    field,
    old: live ?? undefined,
    new: config ?? undefined,
    reason: '',
    site: {},
    side: 'new',
  } as const;
  return [
    `  ${object} ${printable(field)}: ${CAUSES[cause]}`,
    ...valueLines(edit).map((line) => `    ${paint(line.startsWith('-') ? 'red' : 'green', line)}`),
  ];
}

export function formatStatus(status: Status, paint: Paint): string {
  const { cluster, releases, differences } = status;
  const rows = releases?.map(({ name, status, revision, version }) => [
    name,
    status,
    String(revision ?? '-'),
    version ?? '-',
  ]);
  const edits = differences.flatMap((difference) => differenceLines(difference, paint));
  return [
    `${paint('bold', 'Cluster')}: ${cluster.name} (${cluster.region}, Kubernetes ${cluster.version})\n` +
      healthLine('Controller', status.controller, paint) +
      healthLine('Provisioner', status.provisioner, paint),
    rows ? formatTable([['RELEASE', 'STATUS', 'REVISION', 'CHART'], ...rows]) : '',
    poolTable(status.pools),
    notReady(status, paint),
    edits.length > 0
      ? `${paint('bold', 'Differences')} (- live, + config):\n${edits.join('\n')}\n`
      : "The config's pools and classes are live as written.\n",
  ]
    .filter(Boolean)
    .join('\n');
}
