// The wording of a rehearsal, which the text and Markdown views share.

import type { FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
import { grouped } from '../../analysis/rehearse/tenants.js';
import type { PoolRehearsal } from '../../analysis/rehearse/types.js';
import {
  describeLost,
  describeStranded,
  otherBlockers,
  ownRehearsal,
  strandedGroups,
} from '../../analysis/rehearse/warnings.js';
import { count, listed, roughly } from '../../base/diagnostics/wording.js';
import { describeSources, formatMoney, type Cost } from '../../catalog/prices.js';

export interface RehearsalLine {
  readonly label: string;
  readonly text: string;
  readonly isWarning?: boolean;
}

/** Of the stranded pods' reasons, and of the blockers. */
const MOST_SHOWN = 2;

function some(label: string, texts: readonly string[], noun: string, verbose: boolean): RehearsalLine[] {
  const rest = verbose ? 0 : texts.length - MOST_SHOWN;
  const shown =
    rest > 1 ? [...texts.slice(0, MOST_SHOWN), `and ${count(rest, `more ${noun}`)}, which --verbose lists`] : texts;
  return shown.map((text) => ({ label, text, isWarning: true }));
}

function warningLines(rehearsal: PoolRehearsal, verbose: boolean): RehearsalLine[] {
  const most = verbose ? Infinity : undefined;
  const { lost = [] } = rehearsal.pods ?? {};
  const blocked = otherBlockers(rehearsal).map(
    ({ nodes, reason }) => `${count(nodes.length, 'node')} cannot go. ${reason}`,
  );
  return [
    ...some(
      'stranded',
      strandedGroups(rehearsal).map((pods) => describeStranded(pods, most)),
      'reason',
      verbose,
    ),
    ...(lost.length > 0 ? [{ label: 'lost', text: describeLost(lost, most), isWarning: true }] : []),
    ...some('blocked', blocked, 'blocker', verbose),
  ];
}

function timeText({ time, going, stuck }: PoolRehearsal): string | undefined {
  if (!time) return stuck.length > 0 ? 'the roll never starts' : undefined;
  const { waves, seconds, waitingSeconds } = time;
  const waiting = waitingSeconds > 0 ? `, ${roughly(waitingSeconds)} of it waiting` : '';
  const length =
    seconds === undefined
      ? ', of unknown duration, since no NodeClaim shows a launch time'
      : `, about ${roughly(seconds)}${waiting}`;
  const end = stuck.length > 0 ? `, for ${count(going.length, 'node')}; the roll never ends` : '';
  return `${count(waves, 'wave')}${length}${end}`;
}

function amount({ monthly, monthlyAtMost, currency }: Cost): string {
  if (monthlyAtMost === undefined) return 'unknown';
  return `${monthly === undefined ? 'at most ' : ''}${formatMoney(monthlyAtMost, currency)}`;
}

function costText({ before, after }: PoolRehearsal['cost']): string {
  const now = before.monthlyAtMost === undefined ? 'unknown' : `${amount(before)} a month`;
  return `${now} now, ${after ? amount(after) : 'unknown'} afterwards`;
}

function launchText({ launched }: PoolRehearsal): string {
  const kinds = grouped(
    launched,
    ({ instanceType, capacityType }) => `${instanceType}${capacityType === 'on-demand' ? '' : ` (${capacityType})`}`,
  );
  const largestFirst = [...kinds].sort(([, a], [, b]) => b.length - a.length);
  return listed(
    largestFirst.map(([kind, { length }]) => `${length} ${kind}`),
    'and',
    3,
  );
}

function detailLines({ going, stuck, pods }: PoolRehearsal): RehearsalLine[] {
  return [
    ...going.map((text) => ({ label: 'goes', text })),
    ...stuck.map((text) => ({ label: 'stays', text })),
    ...(pods?.moves ?? []).map(({ pod, from, to }) => ({ label: 'moves', text: `${pod}, from ${from} to ${to}` })),
  ];
}

/** A pool is worth a word where nodes go or come, by this change. */
export function isRehearsed(pool: PoolImpact): boolean {
  const { going = [], stuck = [] } = ownRehearsal(pool) ?? {};
  return going.length + stuck.length > 0 || Boolean(pool.rehearsal?.launched.length);
}

export function hasWarnings(pool: PoolImpact): boolean {
  const rehearsal = ownRehearsal(pool);
  return rehearsal !== undefined && warningLines(rehearsal, false).length > 0;
}

/** The warnings first. */
export function rehearsalLines(pool: PoolImpact, verbose: boolean): RehearsalLine[] {
  const { rehearsal } = pool;
  if (!rehearsal || !isRehearsed(pool)) return [];
  const { pods, going, stuck, assumed, unknown } = rehearsal;
  const isOwn = ownRehearsal(pool) !== undefined && going.length + stuck.length > 0;
  const line = (label: string, text: string | undefined | false): RehearsalLine[] => (text ? [{ label, text }] : []);
  const moved = pods?.moves.length ?? 0;
  return [
    ...(isOwn ? warningLines(rehearsal, verbose) : []),
    ...line(
      'assumed',
      isOwn && assumed > 0 && `This estimate counts ${count(assumed, 'node')} as replaced that may in fact stay.`,
    ),
    ...line('pods', isOwn && pods && (moved === 0 ? 'no pod moves' : count(moved, 'moves', 'move'))),
    ...line('new nodes', launchText(rehearsal)),
    ...line('time', isOwn && timeText(rehearsal)),
    ...line('cost', costText(rehearsal.cost)),
    ...(isOwn ? unknown.flatMap((text) => line('unknown', text)) : []),
    ...(verbose ? detailLines(rehearsal) : []),
  ];
}

function sum(costs: readonly Cost[]): Cost {
  const total = (key: 'monthly' | 'monthlyAtMost'): number | undefined => {
    const all = costs.reduce((each, cost) => each + (cost[key] ?? NaN), 0);
    return Number.isNaN(all) ? undefined : all;
  };
  return {
    monthly: total('monthly'),
    monthlyAtMost: total('monthlyAtMost'),
    unpriced: costs.reduce((each, { unpriced }) => each + unpriced, 0),
    currency: costs[0]?.currency ?? '',
    sources: [...new Map(costs.flatMap(({ sources }) => sources).map((each) => [JSON.stringify(each), each])).values()],
  };
}

/** What stands under all the pools: their cost together, where the prices are from, and how old a snapshot is. */
export function rehearsalFooter({ pools, snapshot }: FleetImpact): string[] {
  const costs = pools.filter(isRehearsed).flatMap(({ rehearsal }) => rehearsal?.cost ?? []);
  const taken = snapshot?.takenAt
    ? [`The snapshot is of ${snapshot.takenAt.toISOString().slice(0, 16).replace('T', ' ')} UTC.`]
    : [];
  if (costs.length === 0) return taken;
  const before = sum(costs.map((each) => each.before));
  const afters = costs.flatMap((each) => each.after ?? []);
  const after = afters.length === costs.length ? sum(afters) : undefined;
  const { sources, unpriced } = sum([before, ...afters]);
  const isTotalKnown = costs.length > 1 && before.monthlyAtMost !== undefined;
  const together = isTotalKnown ? [`Together these pools cost ${costText({ before, after })}.`] : [];
  return [[...together, describeSources(sources, unpriced > 0), ...taken].join(' ').trim()].filter(Boolean);
}
