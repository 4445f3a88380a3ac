import type { UnreadReport } from '../../actions/results.js';
import type { Checked, Validation } from '../../actions/validate/result.js';
import { formatDiagnostics, tally, type Paint } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { printable } from './impact-words.js';

function describeChecked({ label, objects, release }: Checked): string {
  const kinds = objects.map((id) => id.slice(0, id.indexOf('/')));
  const amounts = [...new Set(kinds)].map((kind) =>
    count(kinds.filter((each) => each === kind).length, kind, kind.endsWith('s') ? `${kind}es` : undefined),
  );
  return `${label ? `${printable(label)}: checked` : 'Checked'} ${listed(amounts) || 'no objects'}${release ? ` for Karpenter ${release}` : ''}.\n`;
}

/** The instances of one block have one reason, after their addresses. */
function reasonsByFile(unread: readonly UnreadReport[]): Map<string, string[]> {
  const byFile = new Map<string, string[]>();
  const cause = (reason: string): string => reason.replace(/^.*?, on line /, '');
  for (const { file, reason } of unread) {
    const reasons = byFile.get(file) ?? [];
    if (!reasons.some((each) => cause(each) === cause(reason))) byFile.set(file, [...reasons, reason]);
  }
  return byFile;
}

/** The diagnostics, what was checked, and the verdict. */
export function formatValidation(
  { diagnostics, checked, unread = [] }: Validation,
  passed: boolean,
  paint: Paint,
): string {
  const found = tally(diagnostics);
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  const reasons = reasonsByFile(unread);
  const unseen = reasons.size > 0 ? `, and ${count(reasons.size, 'file')} not read` : '';
  const isBlind = passed && reasons.size > 0 && checked.length === 0;
  return [
    formatDiagnostics(diagnostics, paint),
    ...[...reasons].map(
      ([file, own]) => `${paint('yellow', 'not read')}: ${[file, ...own].map(printable).join('\n  ')}\n\n`,
    ),
    ...checked.filter((each) => each.passed).map(describeChecked),
    isBlind
      ? `${paint('yellow', 'Nothing was checked')}: ${count(reasons.size, 'file')} not read.\n`
      : `${verdict} with ${found || 'no problems'}${unseen}.\n`,
  ].join('');
}
