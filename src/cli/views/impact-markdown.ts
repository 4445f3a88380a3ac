import { count } from '../../base/diagnostics/wording.js';
import { renderTemplate } from '../../base/template.js';
import type { Cause, FleetImpact } from '../../analysis/impact/types.js';
import {
  headline,
  place,
  poolsToShow,
  printable,
  subject,
  valueLines,
  verdict,
  whereOf,
  type SharedPool,
} from './impact-words.js';
import { isRehearsed, rehearsalFooter, rehearsalLines } from './rehearsal.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MOST_ROWS = 100;

/** A run of backticks that is longer than any in the text, so that the text cannot end it. */
function fenceFor(text: string, least: number): string {
  return '`'.repeat(Math.max(least, ...[...text.matchAll(/`+/g)].map(([run]) => run.length + 1)));
}

function code(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${printable(text)} ${fence}` : `${fence}${printable(text)}${fence}`;
}

/** A sentence as plain text. It may quote what users wrote, which must not become a link, a mention or markup. */
function plain(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>|~&#$]/g, '\\$&')
    .replaceAll('@', '@<!-- -->');
}

function named(name: string, where: string | undefined): string {
  return where === undefined ? code(name) : `${code(name)} in ${plain(where)}`;
}

function editData(edit: Omit<Cause, 'impact'> & { fix?: string }, where?: string): object {
  const lines = valueLines(edit);
  const at = place(edit);
  return {
    subject: named(subject(edit), where),
    place: at && code(at),
    reason: plain(edit.reason),
    caution: edit.caution,
    fix: edit.fix && plain(edit.fix),
    lines,
    fence: fenceFor(lines.join('\n'), 3),
  };
}

interface Section {
  readonly edits: readonly object[];
  readonly rehearsal?: readonly object[];
  readonly [key: string]: unknown;
}

function poolData(pool: SharedPool, where: string | undefined, verbose: boolean): Section {
  const { source, impact, causes, harmless, pace, advice } = pool;
  const name = named(pool.name, where) + (source ? ` in ${code(source)}` : '');
  return {
    name,
    title: `${name}: ${headline(pool)}`,
    impact: impact === 'none' || impact === 'created' ? impact : `**${impact}**`,
    pace: pace && plain(pace.summary),
    advice,
    rehearsal: rehearsalLines(pool, verbose)
      .filter(({ isWarning }) => !isWarning)
      .map(({ label, text }) => ({ label, text: plain(text) })),
    edits: [...causes, ...harmless].map((edit) => editData(edit)),
  };
}

/** What a change does to nodes, as a comment for a pull request. Details that would not fit are left out, and counted. */
export function impactMarkdown(impact: FleetImpact, verbose = false): string {
  const environment = impact.environments?.length === 1 && impact.environments[0];
  const editOf = (edit: Omit<Cause, 'impact'>): object => editData(edit, whereOf(edit, impact));
  const pools = poolsToShow(impact);
  const detailed = pools.filter((pool) => pool.impact !== 'created' || isRehearsed(pool));
  for (let most = MOST_ROWS; ; most = Math.floor(most / 2)) {
    // The lists of nodes and pods are the first to give way.
    const isFull = verbose && most === MOST_ROWS;
    const poolOf = (pool: SharedPool): Section => poolData(pool, whereOf(pool, impact), isFull);
    const warnings = pools.flatMap((pool) =>
      rehearsalLines(pool, isFull)
        .filter(({ isWarning }) => isWarning)
        .map(({ text }) => `${named(pool.name, whereOf(pool, impact))}: ${plain(text)}`),
    );
    const hidden = [detailed, warnings, impact.refusals, impact.others, impact.unread ?? []].reduce(
      (sum, list) => sum + Math.max(0, list.length - most),
      0,
    );
    const text = renderTemplate('diff.md.hbs', {
      environment: environment && code(environment),
      warnings: warnings.slice(0, most),
      footer: rehearsalFooter(impact).map((line) => plain(line).replaceAll('\\`', '`')),
      verdict: plain(verdict(impact)),
      rows: pools.slice(0, MOST_ROWS).map(poolOf),
      moreRows: pools.length > MOST_ROWS && count(pools.length - MOST_ROWS, 'more pool'),
      sections: [
        { title: 'Refused by the API server', edits: impact.refusals.slice(0, most).map(editOf) },
        ...detailed.slice(0, most).map(poolOf),
        { title: 'Other changes', edits: impact.others.slice(0, most).map(editOf) },
      ].map(({ rehearsal = [], ...section }: Section) => ({
        advice: undefined,
        ...section,
        rehearsal,
        isShown: section.edits.length + rehearsal.length > 0,
      })),
      unread: (impact.unread ?? [])
        .slice(0, most)
        .map(({ file, reason }) => ({ file: code(file), reason: plain(reason) })),
      hidden: hidden > 0 && count(hidden, 'change'),
    });
    if (text.length <= MOST_CHARACTERS || most === 0) return text;
  }
}
