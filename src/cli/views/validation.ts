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

/** The diagnostics, what was checked, and the verdict. */
export function formatValidation(
  { diagnostics, checked, unread = [] }: Validation,
  passed: boolean,
  paint: Paint,
): string {
  const found = tally(diagnostics);
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  const unseen = unread.length > 0 ? `, and ${count(unread.length, 'file')} not read` : '';
  return [
    formatDiagnostics(diagnostics, paint),
    ...unread.map(
      ({ file, reason }) => `${paint('yellow', 'not read')}: ${printable(file)}\n  ${printable(reason)}\n\n`,
    ),
    ...checked.filter((each) => each.passed).map(describeChecked),
    `${verdict} with ${found || 'no problems'}${unseen}.\n`,
  ].join('');
}
