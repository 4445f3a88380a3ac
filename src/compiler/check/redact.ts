import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { MergedValues } from '../../formats/helm-values/layer.js';
import { sensitiveLeaves } from '../../formats/helm-values/sensitive.js';
import { Redactor } from '../../base/secrets.js';

/**
 * A `Report` that shows no `set_sensitive` value, whatever a rule has put in its message. A message about such a value
 * could quote any part of it, so it gives way to its code's summary.
 */
export function redacting(report: Report, releases: readonly MergedValues[]): Report {
  const leaves = releases.flatMap((release) => sensitiveLeaves(release));
  if (leaves.length === 0) return report;
  const redactor = new Redactor({ insideWords: true }).add(leaves.map(({ value }) => String(value)));
  return (code, problem) => {
    const { origin, path, message, fix } = problem;
    if (origin?.sensitive || (path && releases.some(({ locate }) => locate(path).origin?.sensitive))) {
      report(code, {
        ...problem,
        message: `${code.summary} The value is sensitive, so it is not shown.`.trim(),
        fix: undefined,
      });
    } else report(code, { ...problem, message: redactor.hide(message), fix: fix && redactor.hide(fix) });
  };
}
