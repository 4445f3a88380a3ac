// The wording that the text and Markdown views of an impact share.

import { describeOrigin } from '../../base/diagnostics/origin.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { oneLine } from '../../base/diagnostics/printable.js';
import { count, listed, unicodeEscape } from '../../base/diagnostics/wording.js';
import { listEnvironments, whichEnvironments } from '../../actions/environments.js';
import { editKey, sharing } from '../../analysis/impact/environments.js';
import type { Cause, Environment, FleetImpact, Impact, Pace, PoolImpact } from '../../analysis/impact/types.js';
import { describeRequirement } from '../../karpenter/requirements.js';
import type { Requirement } from '../../karpenter/types.js';
import { isMap, type Value } from '../../base/tree.js';
import { hasWarnings, isRehearsed } from './rehearsal.js';

type Edit = Omit<Cause, 'impact'>;

const VALUE_WIDTH = 100;
const MOST_LINES = 12;
const WEEK_MS = 7 * 24 * 3600_000;

const HEADLINES: Record<Impact, string> = {
  deleted: 'pool deleted, with all its nodes at once',
  all: 'all nodes replaced',
  unknown: 'unknown, nodes may be replaced',
  some: 'some nodes replaced',
  created: 'new pool',
  none: 'no node replaced',
};
export const WORST_FIRST = Object.keys(HEADLINES) as Impact[];

/** A pool, for all the environments in which it reads alike. */
export type SharedPool = PoolImpact & { readonly environments: readonly Environment[] };

function poolKey({ environment, causes, harmless, rehearsal, ...rest }: PoolImpact): string {
  // A rehearsal is of one cluster.
  return JSON.stringify([rest, rehearsal && environment, causes.map(editKey), harmless.map(editKey)]);
}

/** The pools with something to say, the worst first. */
export function poolsToShow({ pools }: FleetImpact): SharedPool[] {
  const changed = pools.filter((pool) => pool.impact !== 'none' || pool.harmless.length > 0 || isRehearsed(pool));
  const shared = sharing(
    changed.map((pool) => [pool.environment ?? null, pool] as const),
    poolKey,
  );
  const sorted = WORST_FIRST.flatMap((impact) => shared.filter((pool) => pool.impact === impact));
  return [...sorted.filter(hasWarnings), ...sorted.filter((pool) => !hasWarnings(pool))];
}

/** `dev and prod`. Nothing where only one environment was compared, or no named one. */
export function whereOf({ environments = [] }: Pick<Cause, 'environments'>, impact: FleetImpact): string | undefined {
  const compared = impact.environments;
  if (compared?.length === 1 || environments.length === 0) return undefined;
  // The configs below a path have no list of environments in common.
  if (compared === undefined) return environments.some(Boolean) ? listEnvironments(environments) : undefined;
  return whichEnvironments(environments, compared);
}

/** `Mon 09:00 UTC`, with the date where it is a week or more away. */
function describeTime(time: Date, now: number): string {
  const [weekday = '', day, month, , clock = ''] = time.toUTCString().split(/,? /);
  return `${weekday}${time.getTime() - now >= WEEK_MS ? ` ${day} ${month}` : ''} ${clock.slice(0, 5)} UTC`;
}

function describeRate({ atATime, nextWindow }: NonNullable<Pace['now']>): string[] {
  if (nextWindow === 'never') return ['but the budgets let none go'];
  const rate = atATime === undefined ? 'with no budget to slow it' : `${atATime} at a time`;
  return nextWindow ? [rate, `next window ${describeTime(nextWindow, Date.now())}`] : [rate];
}

/** `all nodes replaced`, or with NodeClaims `12 of 40 nodes replaced, 4 at a time, next window Mon 09:00 UTC`. */
export function headline({ impact, nodes, pace, rehearsal }: PoolImpact): string {
  if (!nodes || impact === 'created' || impact === 'none') return HEADLINES[impact];
  const { total, affected, uncertain } = nodes;
  if (impact === 'deleted')
    return total > 0 ? `pool deleted, with its ${count(total, 'node')} at once` : 'empty pool deleted';
  if (total === 0) return 'no nodes to replace';
  const amount = uncertain === 0 ? affected : `${affected === 0 ? 'up' : affected} to ${affected + uncertain}`;
  const rate = pace?.now ? describeRate(pace.now) : [];
  const stuck =
    rehearsal?.stuck.length && pace?.now?.nextWindow !== 'never' ? [`but ${rehearsal.stuck.length} cannot go`] : [];
  return [`${amount} of ${count(total, 'node')} replaced`, ...rate, ...stuck].join(', ');
}

/** Users' text must not steer the terminal. */
export function printable(text: string): string {
  return oneLine(text.replace(/[\p{Cc}\p{Cf}]/gu, unicodeEscape));
}

function clipped(text: string, width = VALUE_WIDTH): string {
  return text.length > width ? `${text.slice(0, width - 3)}...` : text;
}

function flow(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
  if (isMap(value))
    return `{${Object.entries(value)
      .map(([key, item]) => `${key}: ${flow(item)}`)
      .join(', ')}}`;
  return typeof value === 'string' && !/^[\w(][\w./@%:()-]*( [\w)]+)*$/.test(value)
    ? JSON.stringify(value)
    : String(value);
}

function describeValue(value: Value | undefined, field: string): string {
  if (value === undefined) return '(absent)';
  if (!field.startsWith('spec.template.spec.requirements') || typeof value !== 'object') return clipped(flow(value));
  const describe = (each: Requirement): string =>
    describeRequirement(each) + (each.minValues === undefined ? '' : `, minValues ${each.minValues}`);
  return ([value].flat() as Requirement[]).map(describe).join(' and ');
}

/** The lines of two texts from the first that differs to the last. A missing final newline is marked. */
function changedLines(was: string, is: string): string[] {
  const linesOf = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const [before, after] = [linesOf(was), linesOf(is)];
  const dropCommon = (at: 0 | -1): void => {
    while (before.length > 0 && before.at(at) === after.at(at)) [before, after].forEach((lines) => lines.splice(at, 1));
  };
  dropCommon(-1);
  dropCommon(0);
  const marksEnd = was !== '' && is !== '' && was.endsWith('\n') !== is.endsWith('\n');
  const show = (sign: string, lines: string[]): string[] => [
    ...lines.slice(0, MOST_LINES).map((line) => {
      const end = marksEnd && !line.endsWith('\n') ? ' (no final newline)' : '';
      return `${sign} ${clipped(line.replace(/\n$/, '').replaceAll('\t', '  '), 2 * VALUE_WIDTH)}${end}`;
    }),
    ...(lines.length > MOST_LINES ? [`${sign} ... ${count(lines.length - MOST_LINES, 'more line')}`] : []),
  ];
  return [...show('-', before), ...show('+', after)];
}

/** The old value after `-` and the new one after `+`. Nothing for an object as a whole. */
export function valueLines({ field, old, new: next }: Edit): string[] {
  if (field === '') return [];
  const [was, is] = [old ?? '', next ?? ''];
  if (typeof was === 'string' && typeof is === 'string' && was !== is && (was + is).includes('\n')) {
    return changedLines(was, is).map(printable);
  }
  return [`- ${describeValue(old, field)}`, `+ ${describeValue(next, field)}`].map(printable);
}

export function subject({ object, field }: Edit): string {
  return printable(field === '' ? object : `${object} ${field}`);
}

/** `pools.yaml:3:5 (nodePools.web.weight)`, or nothing where no line set it. */
export function place({ site: { origin, path } }: Pick<Edit, 'site'>): string | undefined {
  if (!origin || (origin.kind === 'flag' && origin.sensitive)) return undefined;
  return printable(describeOrigin(origin) + (path?.length ? ` (${formatPath(path)})` : ''));
}

/** One sentence on all the pools. */
export function verdict({ pools, changed, refusals, unread = [], environments = [] }: FleetImpact): string {
  const all = count(pools.length, 'pool') + (environments.length > 1 ? ` in ${listEnvironments(environments, 6)}` : '');
  if (!changed) return `No changes to ${all}.`;
  const words: Record<Impact, string> = {
    deleted: 'deleted',
    all: 'with all nodes replaced',
    unknown: 'unknown',
    some: 'with some nodes replaced',
    created: 'new',
    none: 'with no node replaced',
  };
  const parts = WORST_FIRST.flatMap((impact) => {
    const amount = pools.filter((pool) => pool.impact === impact).length;
    return amount > 0 ? [count(amount, words[impact], words[impact])] : [];
  });
  const refused = refusals.length > 0 ? ` The API server refuses ${count(refusals.length, 'edit')}.` : '';
  const unseen = unread.length > 0 ? ` What ${count(unread.length, 'changed file')} will do is unknown.` : '';
  return `${all}${parts.length > 0 ? `: ${listed(parts)}` : ''}.${refused}${unseen}`;
}
