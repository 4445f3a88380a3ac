// The comment on a change to a fleet, cut down to one screen.

import { whichEnvironments } from '../../actions/environments.js';
import { sharing } from '../../analysis/impact/environments.js';
import type { Cause, Environment, FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { place, subject, valueLines, WORST_FIRST } from './impact-words.js';
import { code, plain } from './markdown.js';

const MOST = { alerts: 4, rows: 8, edits: 5, names: 4, valueWidth: 60 };

type Placed<T> = readonly [Environment, T];

function distinct<T>(items: readonly T[]): T[] {
  return [...new Set(items)];
}

/** Those that were compared. The configs below a path have no list in common, but each has its pools. */
export function environmentsIn({ environments, pools }: FleetImpact): Environment[] {
  return distinct([...(environments ?? []), ...pools.map(({ environment = null }) => environment)]);
}

function where(some: readonly Environment[], all: readonly Environment[]): string {
  const names = plain(whichEnvironments(some, all, MOST.names));
  return some.length > MOST.names && some.length < all.length ? `${names} (${some.length} of ${all.length})` : names;
}

function firstOf(lines: readonly string[], most: number, noun: string): string[] {
  return lines.length > most
    ? [...lines.slice(0, most - 1), count(lines.length - most + 1, `more ${noun}`)]
    : [...lines];
}

/** One row for the pools that have the same impact in the same environments, the worst first. */
function rows({ pools }: FleetImpact, all: readonly Environment[]): string[] {
  const changed = pools.filter(({ impact, harmless }) => impact !== 'none' || harmless.length > 0);
  const keyOf = ({ source, name, impact }: PoolImpact): string => JSON.stringify([source, name, impact]);
  const named = sharing(
    changed.map((pool) => [pool.environment ?? null, pool] as const),
    keyOf,
  );
  const groups = new Map<string, typeof named>();
  for (const pool of WORST_FIRST.flatMap((impact) => named.filter((each) => each.impact === impact))) {
    const key = JSON.stringify([pool.source, pool.impact, pool.environments]);
    groups.set(key, [...(groups.get(key) ?? []), pool]);
  }
  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];
    const { impact, source, environments } = first;
    const keys = new Set(group.map(keyOf));
    const paces = distinct(changed.filter((pool) => keys.has(keyOf(pool))).flatMap(({ pace }) => pace?.summary ?? []));
    const names = group.map(({ name }) => code(name));
    return [
      listed(names, 'and', MOST.names) + (source ? ` in ${code(source)}` : ''),
      impact === 'none' || impact === 'created' ? impact : `**${impact}**`,
      where(environments, all),
      paces.length > 1 ? 'varies' : plain(paces[0] ?? ''),
    ].join(' | ');
  });
}

/** The old and the new value, where each is one short line and all environments agree. */
function values(edits: readonly Cause[]): string {
  const side = (index: number): string | undefined => {
    const lines = edits.map(valueLines);
    if (lines.some(([was, is, more]) => !was?.startsWith('-') || !is?.startsWith('+') || more)) return undefined;
    const [text = '', ...others] = distinct(lines.map((each) => each[index]?.slice(2)));
    if (others.length > 0) return `${others.length + 1} different values`;
    return text.length <= MOST.valueWidth ? code(text) : undefined;
  };
  const [was, is] = [side(0), side(1)];
  return was && is ? `, from ${was} to ${is}` : '';
}

/** Each edited line once, however many pools it reaches. Those that cost nodes come first. */
function edits({ pools, others }: FleetImpact, all: readonly Environment[]): string[] {
  const placed: Placed<Cause>[] = [
    ...pools.flatMap(({ environment = null, causes, harmless }) =>
      [...causes, ...harmless].map((edit) => [environment, edit] as const),
    ),
    ...others.flatMap((edit) => (edit.environments ?? [null]).map((name) => [name, edit] as const)),
  ];
  const keyOf = (edit: Cause): string => JSON.stringify([subject(edit), place(edit), edit.impact, edit.reason]);
  const rank = ({ impact, caution }: Cause): number => WORST_FIRST.indexOf(impact) - (caution ? 1.5 : 0);
  const groups = new Map<string, Cause[]>();
  for (const [, edit] of placed) groups.set(keyOf(edit), [...(groups.get(keyOf(edit)) ?? []), edit]);
  return sharing(placed, keyOf)
    .sort((a, b) => rank(a) - rank(b))
    .map((edit) => {
      const at = place({ site: { origin: edit.site.origin } });
      const what = `${code(subject(edit))}${at ? ` at ${code(at)}` : ''}${values(groups.get(keyOf(edit)) ?? [])}`;
      return `${what}, in ${where(edit.environments, all)}. ${edit.caution ? '**Caution:** ' : ''}${plain(edit.reason)}`;
    });
}

/** The data of `diff-digest.md.hbs`. Whatever it leaves out, it counts. */
export function digestOf(impact: FleetImpact, warnings: readonly string[]): object {
  const all = environmentsIn(impact);
  const alerts = [
    ...impact.refusals.map(
      (edit) =>
        `The API server refuses ${code(subject(edit))} in ${where(edit.environments ?? all, all)}. ${plain(edit.reason)}`,
    ),
    ...(impact.unread ?? []).map(({ file }) => `${code(file)} has changed, and was not read.`),
    ...warnings,
  ];
  return {
    alerts: firstOf(alerts, MOST.alerts, 'warning'),
    rows: firstOf(rows(impact, all), MOST.rows, 'row'),
    edits: firstOf(edits(impact, all), MOST.edits, 'edit'),
  };
}
