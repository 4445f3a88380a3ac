import type { Cause, FleetImpact, Impact, PoolImpact } from '../../analysis/impact/types.js';
import type { Paint, Style } from '../../base/diagnostics/text.js';
import { headline, place, poolsToShow, printable, subject, valueLines, verdict, whereOf } from './impact-words.js';
import { rehearsalFooter, rehearsalLines } from './rehearsal.js';

const STYLES: Record<Impact, Style> = {
  deleted: 'red',
  all: 'red',
  unknown: 'yellow',
  some: 'yellow',
  created: 'green',
  none: 'green',
};

function within(where: string | undefined): string {
  return where === undefined ? '' : ` in ${where}`;
}

function editLines(edit: Omit<Cause, 'impact'>, paint: Paint, where?: string): string[] {
  const at = place(edit);
  return [
    `  ${subject(edit)}${within(where)}`,
    ...valueLines(edit).map((line) => `    ${paint(line.startsWith('-') ? 'red' : 'green', line)}`),
    ...(at ? [`    ${paint('dim', `${edit.side === 'old' ? 'was in' : 'set in'} ${at}`)}`] : []),
    `    ${edit.caution ? `${paint('yellow', 'caution')}: ` : ''}${printable(edit.reason)}`,
  ];
}

/** An edit that replaces nothing takes one line, unless it needs a word of caution. */
function harmlessLines(edit: Cause, paint: Paint, where?: string): string[] {
  if (edit.caution) return editLines(edit, paint, where);
  const values = valueLines(edit).map((line) => line.slice(2));
  const summary = edit.field === '' ? edit.reason : 'changed';
  const change = values.length === 2 ? values.join(' -> ') : summary;
  return [paint('dim', `  ${subject(edit)}${within(where)}: ${change}`)];
}

function poolLines(pool: PoolImpact, paint: Paint, where: string | undefined, verbose: boolean): string[] {
  const { name, impact, causes, harmless, pace, advice } = pool;
  return [
    `${paint('bold', printable(name))}${within(where)}${within(pool.source && printable(pool.source))}: ${paint(STYLES[impact], headline(pool))}`,
    ...rehearsalLines(pool, verbose).map(
      ({ label, text, isWarning }) => `  ${isWarning ? paint('red', label) : label}: ${printable(text)}`,
    ),
    ...causes.flatMap((cause) => editLines(cause, paint)),
    ...harmless.flatMap((edit) => harmlessLines(edit, paint)),
    ...(pace ? [`  pace: ${printable(pace.summary)}`] : []),
    ...(advice ? [`  ${paint('green', 'safe way')}: ${printable(advice)}`] : []),
  ];
}

/** What a change does to nodes, for a terminal: the pools that it touches, the worst first, and a summary. */
export function formatImpact(impact: FleetImpact, paint: Paint, verbose = false): string {
  const { refusals, others } = impact;
  const refused = refusals.flatMap((edit) => [
    ...editLines(edit, paint, whereOf(edit, impact)),
    `    ${paint('green', 'fix')}: ${edit.fix}`,
  ]);
  const unread = (impact.unread ?? []).flatMap(({ file, reason }) => [
    `  ${printable(file)}`,
    `    ${printable(reason)}`,
  ]);
  const blocks = [
    ...poolsToShow(impact).map((pool) => poolLines(pool, paint, whereOf(pool, impact), verbose)),
    ...(others.length > 0
      ? [['Other changes', ...others.flatMap((edit) => harmlessLines(edit, paint, whereOf(edit, impact)))]]
      : []),
    ...(refused.length > 0 ? [[paint('red', 'Refused by the API server'), ...refused]] : []),
    ...(unread.length > 0 ? [[paint('yellow', 'Changed, and not read'), ...unread]] : []),
    [verdict(impact), ...rehearsalFooter(impact).map((line) => paint('dim', line))],
  ];
  return blocks.map((lines) => `${lines.join('\n')}\n`).join('\n');
}
