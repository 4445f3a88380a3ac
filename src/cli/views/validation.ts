import type { Checked, Validation } from '../../actions/validate.js';
import { formatDiagnostics, tally, type Paint } from '../../base/diagnostics/text.js';
import { count, listed } from '../../base/diagnostics/wording.js';

function describeChecked({ label, kinds, release }: Checked): string {
  const amounts = [...new Set(kinds)].map((kind) =>
    count(kinds.filter((each) => each === kind).length, kind, kind.endsWith('s') ? `${kind}es` : undefined),
  );
  return `${label ? `${label}: checked` : 'Checked'} ${listed(amounts) || 'no objects'}${release ? ` for Karpenter ${release}` : ''}.\n`;
}

/** The diagnostics, what was checked, and the verdict. */
export function formatValidation({ diagnostics, checked }: Validation, passed: boolean, paint: Paint): string {
  const found = tally(diagnostics);
  const verdict = passed ? paint('green', 'Passed') : paint('red', 'Failed');
  const summary = `${verdict} with ${found || 'no problems'}.\n`;
  return formatDiagnostics(diagnostics, paint) + checked.map(describeChecked).join('') + summary;
}
