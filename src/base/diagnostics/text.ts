import type { Diagnostic, Severity } from './diagnostic.js';
import { describeOrigin, lineText, type FileOrigin } from './origin.js';
import { formatPath } from './path.js';
import { oneLine, printableLines } from './printable.js';
import { count } from './wording.js';

const ANSI = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 } as const;
export type Style = keyof typeof ANSI;

/** Styles a text for a terminal, or returns it as it is. */
export type Paint = (style: Style, text: string) => string;

export function painter(color: boolean): Paint {
  return (style, text) => (color ? `\u001b[${ANSI[style]}m${text}\u001b[0m` : text);
}

const SEVERITY_STYLE: Record<Severity, Style> = { error: 'red', warning: 'yellow', note: 'cyan' };
const EXCERPT_WIDTH = 120;

function excerpt({ file, line, column }: FileOrigin, paint: Paint): string[] {
  const whole = lineText(file, line);
  if (whole.trim() === '') return [];
  const start = whole.length > EXCERPT_WIDTH ? Math.max(0, column - EXCERPT_WIDTH / 2) : 0;
  const text = whole.slice(start, start + EXCERPT_WIDTH).replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, ' ');
  const gutter = ' '.repeat(String(line).length);
  return [
    `  ${paint('dim', `${line} |`)} ${text}`,
    `  ${paint('dim', `${gutter} |`)} ${' '.repeat(Math.max(0, column - 1 - start))}^`,
  ];
}

/** karpctl breaks a message only to quote a program or to list things, indented, and never one about a user's value. */
function hasUsersLineBreak({ message, origin, path }: Diagnostic): boolean {
  if (path && formatPath(path).includes('\n')) return true;
  return (origin || path ? /\n/ : /\n(?! {2}|\n|$)/).test(message);
}

export function formatDiagnostic(diagnostic: Diagnostic, paint: Paint): string {
  const { severity, code, message, origin, path, fix } = diagnostic;
  const visible = hasUsersLineBreak(diagnostic) ? oneLine : printableLines;
  const lines = [`${paint(SEVERITY_STYLE[severity], `${severity}[${code}]`)}: ${paint('bold', visible(message))}`];
  const valuePath = path?.length ? oneLine(formatPath(path)) : undefined;
  if (origin) lines.push(`  --> ${oneLine(describeOrigin(origin))}${valuePath ? ` (${valuePath})` : ''}`);
  else if (valuePath) lines.push(`  --> ${valuePath}`);
  if (origin?.kind === 'file' && !origin.sensitive && !origin.file.confidential) lines.push(...excerpt(origin, paint));
  if (fix) lines.push(`  ${paint('green', 'fix')}: ${visible(fix).replaceAll('\n', '\n       ')}`);
  return `${lines.join('\n')}\n`;
}

export function formatDiagnostics(diagnostics: readonly Diagnostic[], paint: Paint): string {
  return diagnostics.map((diagnostic) => `${formatDiagnostic(diagnostic, paint)}\n`).join('');
}

/** `2 errors, 1 note`, or an empty string where there is nothing to count. */
export function tally(diagnostics: readonly Diagnostic[]): string {
  return (['error', 'warning', 'note'] as const)
    .map((severity) => ({ severity, amount: diagnostics.filter((each) => each.severity === severity).length }))
    .filter(({ amount }) => amount > 0)
    .map(({ severity, amount }) => count(amount, severity))
    .join(', ');
}
