import { count } from '../../base/diagnostics/wording.js';
import { renderTemplate } from '../../base/template.js';
import type { Cause, FleetImpact } from '../../analysis/impact/types.js';
import { digestOf, environmentsIn } from './impact-digest.js';
import {
  headline,
  place,
  poolsToShow,
  subject,
  valueLines,
  verdict,
  whereOf,
  type SharedPool,
} from './impact-words.js';
import { code, fenceFor, plain } from './markdown.js';
import { isRehearsed, rehearsalFooter, rehearsalLines } from './rehearsal.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MOST_ROWS = 100;
const SCREEN_LINES = 40;
/** Up to this many, each environment's pools are few enough to read one by one. */
const FEW_ENVIRONMENTS = 4;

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

function warningsOf(pools: readonly SharedPool[], impact: FleetImpact, verbose: boolean): string[] {
  return pools.flatMap((pool) =>
    rehearsalLines(pool, verbose)
      .filter(({ isWarning }) => isWarning)
      .map(({ text }) => `${named(pool.name, whereOf(pool, impact))}: ${plain(text)}`),
  );
}

/** Details that would not fit in `characters` are left out, and counted. */
function inFull(impact: FleetImpact, verbose: boolean, characters: number): string {
  const environment = impact.environments?.length === 1 && impact.environments[0];
  const editOf = (edit: Omit<Cause, 'impact'>): object => editData(edit, whereOf(edit, impact));
  const pools = poolsToShow(impact);
  const detailed = pools.filter((pool) => pool.impact !== 'created' || isRehearsed(pool));
  for (let most = MOST_ROWS; ; most = Math.floor(most / 2)) {
    // The lists of nodes and pods are the first to give way.
    const isFull = verbose && most === MOST_ROWS;
    const poolOf = (pool: SharedPool): Section => poolData(pool, whereOf(pool, impact), isFull);
    const warnings = warningsOf(pools, impact, isFull);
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
    if (text.length <= characters || most === 0) return text;
  }
}

/** What a change does to nodes, as a comment for a pull request. A fleet's gets one screen, with the rest folded away. */
export function impactMarkdown(impact: FleetImpact, verbose = false): string {
  const full = inFull(impact, verbose, MOST_CHARACTERS);
  if (verbose || environmentsIn(impact).length <= FEW_ENVIRONMENTS || full.split('\n').length <= SCREEN_LINES)
    return full;
  const digest = {
    ...digestOf(impact, warningsOf(poolsToShow(impact), impact, false)),
    verdict: plain(verdict(impact)),
  };
  const around = (details: string): string => renderTemplate('diff-digest.md.hbs', { ...digest, details });
  const withoutHeading = inFull(impact, false, MOST_CHARACTERS - around('').length).replace(/^.*\n\n/, '');
  return around(withoutHeading);
}
