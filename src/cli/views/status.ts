import type { Paint } from '../../base/diagnostics/text.js';
import { count } from '../../base/diagnostics/wording.js';
import { describeSources, formatMoney } from '../../catalog/prices.js';
import type { DifferenceStatus, Health, PoolStatus, Readiness, Status } from '../../deploy/status-report.js';
import { parseQuantity, quantityValue } from '../../karpenter/quantity.js';
import { formatTable } from '../table.js';
import { printable, valueLines } from './impact-words.js';

const GIB = 2 ** 30;
const MOST_LINES = 5;
/** Karpenter's reason for a pending pod names every pool. */
const LONGEST_REASON = 300;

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

function monthly({ monthlyCost, monthlyCostAtMost }: PoolStatus, currency: string): string {
  if (monthlyCostAtMost === null) return 'unknown';
  return `${monthlyCost === null ? 'at most ' : ''}${formatMoney(monthlyCostAtMost, currency)}`;
}

function poolTable({ pools, prices, snapshot }: Status): string {
  if (pools.length === 0) return 'The cluster has no pools.\n';
  const resources = [...new Set(pools.flatMap((pool) => Object.keys(pool.resources)))];
  const heading = (name: string): string => (name === 'nodes' ? 'NODE-LIMIT' : name.toUpperCase());
  const hasReserved = pools.some(({ capacityTypes }) => capacityTypes.reserved > 0);
  const types = ['spot', 'on-demand', ...(hasReserved ? (['reserved'] as const) : [])] as const;
  const sources =
    prices.length > 0 &&
    describeSources(
      prices,
      pools.some(({ monthlyCost }) => monthlyCost === null),
    );
  const table = formatTable([
    [
      'POOL',
      'CLASS',
      'READY',
      'NODES',
      'DRIFTED',
      'DELETING',
      ...[...types, ...resources].map(heading),
      'COST/MONTH',
      '',
    ],
    ...pools.map((pool) => [
      pool.name,
      pool.nodeClass,
      ready(pool),
      `${pool.nodes.ready}/${pool.nodes.total}`,
      String(pool.nodes.drifted),
      String(pool.nodes.deleting),
      ...types.map((type) => String(pool.capacityTypes[type])),
      ...resources.map((name) => (pool.resources[name] ? use(name, pool.resources[name]) : '-')),
      monthly(pool, prices[0]?.currency ?? 'USD'),
      pool.inConfig || snapshot?.compared === false ? '' : 'not in the config',
    ]),
  ]);
  return sources ? `${table}${sources}\n` : table;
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

function shortened(text: string): string {
  return printable(text.length > LONGEST_REASON ? `${text.slice(0, LONGEST_REASON)}...` : text);
}

function reasonLines({ name, reasons }: PoolStatus, paint: Paint): string[] {
  const states: Record<string, string> = { Drifted: 'drifted', Event: 'held up' };
  const lines = reasons.map(({ condition, reason, message, nodes }) => {
    const state = states[condition] ?? `not ${condition.toLowerCase()}`;
    const text = `${count(nodes.length, 'node')} ${state} (${printable(reason)})`;
    return `${printable(name)}: ${condition === 'Drifted' ? text : paint('red', text)}${message ? `: ${shortened(message)}` : ''}`;
  });
  return clipped(lines, 'reason');
}

function clipped(lines: readonly string[], noun: string): string[] {
  const rest = lines.length - MOST_LINES;
  return rest > 1
    ? [...lines.slice(0, MOST_LINES), `and ${count(rest, `more ${noun}`)}, which --format json lists`]
    : [...lines];
}

function pendingBlock({ pendingPods }: Status, paint: Paint): string {
  if (!pendingPods) return 'Whether pods are pending is unknown, since they were not read.\n';
  if (pendingPods.length === 0) return '';
  const lines = pendingPods.map(({ pod, reason }) => `${printable(pod)}${reason ? `: ${shortened(reason)}` : ''}`);
  const advice = `"karpctl why pod/${printable(pendingPods[0]?.pod ?? '')}" says why each pool refuses one.`;
  const body = [...clipped(lines, 'pod'), advice].map((line) => `  ${line}\n`).join('');
  return `${paint('red', count(pendingPods.length, 'pending pod'))}:\n${body}`;
}

function title({ cluster: { name, region, version }, snapshot }: Status): string {
  const facts = [
    region,
    version && `Kubernetes ${version}`,
    snapshot && `snapshot${snapshot.takenAt ? ` of ${snapshot.takenAt}` : ''}`,
  ];
  return printable(`${name || 'unnamed'} (${facts.filter(Boolean).join(', ')})`);
}

function allAsWritten({ snapshot }: Status): string {
  if (!snapshot) return "The config's pools and classes are live as written.\n";
  return snapshot.compared
    ? "The snapshot's pools and classes are as the config says. It keeps no user data or tags.\n"
    : '';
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

/** All that is amiss in a cluster, each as a text that another cluster may share. */
export function troubles(status: Status, paint: Paint): string[] {
  const { controller, provisioner, releases, pools, differences } = status;
  const lines = (all: readonly string[]): string => all.map((line) => `${line}\n`).join('');
  return [
    controller?.healthy ? '' : healthLine('Controller', controller, paint),
    provisioner?.healthy ? '' : healthLine('Provisioner', provisioner, paint),
    ...(releases ?? []).map((each) =>
      each.status === 'deployed' ? '' : `The release ${each.name} is ${each.status}.\n`,
    ),
    notReady(status, paint),
    ...pools.map((pool) => lines(reasonLines(pool, paint))),
    pendingBlock(status, paint),
    ...differences.map((each) => {
      const [subject, ...values] = differenceLines(each, paint).map((line) => line.slice(2));
      return lines([`${subject}${values.length > 0 ? ' (- live, + config)' : ''}`, ...values]);
    }),
  ];
}

export function formatStatus(status: Status, paint: Paint): string {
  const { releases, differences } = status;
  const rows = releases?.map(({ name, status, revision, version }) => [
    name,
    status,
    String(revision ?? '-'),
    version ?? '-',
  ]);
  const edits = differences.flatMap((difference) => differenceLines(difference, paint));
  return [
    `${paint('bold', 'Cluster')}: ${title(status)}\n` +
      healthLine('Controller', status.controller, paint) +
      healthLine('Provisioner', status.provisioner, paint),
    rows ? formatTable([['RELEASE', 'STATUS', 'REVISION', 'CHART'], ...rows]) : '',
    poolTable(status),
    notReady(status, paint) +
      status.pools
        .flatMap((pool) => reasonLines(pool, paint))
        .map((line) => `${line}\n`)
        .join(''),
    pendingBlock(status, paint),
    edits.length > 0
      ? `${paint('bold', 'Differences')} (- live, + config):\n${edits.join('\n')}\n`
      : allAsWritten(status),
  ]
    .filter(Boolean)
    .join('\n');
}
