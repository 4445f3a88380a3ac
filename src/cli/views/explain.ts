import { describeOrigin } from '../../base/diagnostics/origin.js';
import { formatPath } from '../../base/diagnostics/path.js';
import { oneLine } from '../../base/diagnostics/printable.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { inlineJson } from '../../base/json.js';
import type { Value } from '../../base/tree.js';
import type { ExplainedStep, Explanation } from '../../formats/helm-values/explain.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { formatTable } from '../table.js';

const WIDEST_VALUE = 60;

export function formatExplanation({ path, value, steps }: Explanation, paint: Paint): string {
  const rows = steps.map((step) => [sourceOf(step), step.action, shortValue(step), step.winner ? '<- wins' : '']);
  const table = formatTable([['SOURCE', 'ACTION', 'VALUE'], ...rows]);
  return `${paint('bold', oneLine(formatPath(path)))}${result(value)}\n${table}`;
}

function result(value: Value | undefined): string {
  if (value === undefined) return ' is not set.\n';
  // As the value of a key, it is laid out as it would be in a values file.
  return writeYaml({ key: value }, { sortKeys: true }).slice('key'.length);
}

function sourceOf({ layer, origin }: ExplainedStep): string {
  return origin ? describeOrigin(origin) : layer;
}

function shortValue({ value, origin }: ExplainedStep): string {
  if (value === undefined) return '(a parent was replaced)';
  const text = inlineJson(value);
  // `0644` and `no` are worth showing beside what they became.
  const spelling = typeof value === 'string' ? undefined : origin?.spelling;
  if (spelling && spelling !== text) return `${text} (written ${spelling})`;
  return text.length > WIDEST_VALUE ? `${text.slice(0, WIDEST_VALUE - 3)}...` : text;
}
