import type { SimulatedNode, Simulation } from '../../analysis/simulate/index.js';
import { cached } from '../../base/cached.js';
import { oneLine } from '../../base/diagnostics/printable.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { describeCost, describeSources } from '../../catalog/prices.js';
import { formatTable } from '../table.js';

const BAR_WIDTH = 10;
const MOST_ROWS = 20;

function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) cached(groups, keyOf(item), () => []).push(item);
  return groups;
}

function gauge({ requested, allocatable }: SimulatedNode, resource: string): string {
  const total = allocatable[resource] ?? 0;
  const share = total > 0 ? Math.min(1, (requested.get(resource) ?? 0) / total) : 0;
  const bar = '#'.repeat(Math.round(share * BAR_WIDTH)).padEnd(BAR_WIDTH, '.');
  return `${resource} [${bar}]${`${Math.round(share * 100)}%`.padStart(5)}`;
}

function contents({ pods }: SimulatedNode): string {
  const names = [...groupBy(pods, ({ workload }) => workload)].map(([name, some]) => `${some.length} ${name}`);
  return listed(names, 'and', 4) || 'no pods';
}

function podCount(nodes: readonly SimulatedNode[]): number {
  return nodes.reduce((sum, { pods }) => sum + pods.length, 0);
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}

/** Nodes that look alike share a row. */
function picture({ zones, nodes }: Simulation, paint: Paint): string {
  const row = (node: SimulatedNode): string[] => [
    ...[node.instanceType, node.capacityType, `pool ${node.nodePool}`],
    ...[gauge(node, 'cpu'), gauge(node, 'memory'), contents(node)],
  ];
  const parts = zones.map((zone) => {
    const own = nodes.filter((node) => node.zone === zone);
    const alike = [...groupBy(own, (node) => row(node).join('\n'))];
    const rows = alike.slice(0, MOST_ROWS).map(([cells, { length }]) => [`${length} x`, ...cells.split('\n')]);
    const hidden = alike.slice(MOST_ROWS).flatMap(([, some]) => some).length;
    return { zone, own, rows, hidden };
  });
  // One table for all zones, so that their columns line up.
  const lines = indent(formatTable(parts.flatMap(({ rows }) => rows))).split(/(?<=\n)/);
  return parts
    .map(({ zone, own, rows, hidden }) => {
      const heading = `${paint('bold', oneLine(zone))}: ${own.length > 0 ? `${count(own.length, 'node')}, ${count(podCount(own), 'pod')}` : 'no nodes'}\n`;
      const more = hidden > 0 ? `  and ${count(hidden, 'more node')}, which --format json lists\n` : '';
      return heading + lines.splice(0, rows.length).join('') + more;
    })
    .join('');
}

/** Where there are many, those that lose the most to a zone come first. */
function outcomes({ workloads }: Simulation): string {
  const most = MOST_ROWS * 2;
  const share = ({ afterZoneLoss, replicas }: Simulation['workloads'][number]): number =>
    afterZoneLoss / (replicas || 1);
  const shown = workloads.length > most ? workloads.toSorted((a, b) => share(a) - share(b)).slice(0, most) : workloads;
  const rows = shown.map(({ name, replicas, running, afterZoneLoss, afterNodeLoss }) =>
    [name, `${running}/${replicas}`, afterZoneLoss, afterNodeLoss].map(String),
  );
  const more =
    workloads.length > most
      ? `and ${count(workloads.length - most, 'more workload')}, which --format json lists\n`
      : '';
  return formatTable([['WORKLOAD', 'RUNNING', 'AFTER LOSING A ZONE', 'AFTER LOSING A NODE'], ...rows]) + more;
}

function pending({ unschedulable }: Simulation, paint: Paint): string {
  return [...groupBy(unschedulable, ({ reason }) => reason)]
    .map(([reason, pods]) => {
      const names = listed([...new Set(pods.map(({ workload }) => workload))], 'and', 4);
      return `${paint('red', 'Unschedulable')}: ${count(pods.length, 'pod')} of ${oneLine(`${names}. ${reason}`)}\n`;
    })
    .join('');
}

function summary({ nodes, cost, onRunningNodes, unschedulable }: Simulation): string {
  const parts = [
    ...(onRunningNodes ? [`${count(onRunningNodes.length, 'pod')} on nodes that already run`] : []),
    `${count(podCount(nodes), 'pod')} on ${count(nodes.length, onRunningNodes ? 'new node' : 'node')}`,
    ...(unschedulable.length > 0 ? [`and ${count(unschedulable.length, 'pod')} unschedulable`] : []),
  ];
  const estimate = `This is an estimate for ${onRunningNodes ? "the snapshot's" : 'an empty'} cluster.`;
  const lacksSpot = nodes.some(({ capacityType, hourlyPrice }) => capacityType === 'spot' && hourlyPrice === undefined);
  const bill = `${onRunningNodes ? 'Added cost' : 'Cost'}: ${describeCost(cost)}.\n${describeSources(cost.sources, lacksSpot)}`;
  return `${parts.join(', ')}. ${estimate}\n${nodes.length > 0 ? `${bill.trim()}\n` : ''}`;
}

export function formatSimulation(simulation: Simulation, paint: Paint): string {
  const { nodes, workloads, onRunningNodes } = simulation;
  const zones = onRunningNodes && nodes.length === 0 ? '' : picture(simulation, paint);
  return [zones, workloads.length > 0 && outcomes(simulation), pending(simulation, paint), summary(simulation)]
    .filter(Boolean)
    .join('\n');
}
