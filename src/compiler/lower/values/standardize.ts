import type { Problem, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import type { Schema } from '../../../karpenter/schema/schema.js';
import { getKey, isMap, setKey, type Value, type ValueMap } from '../../../base/tree.js';
import { codes } from '../codes.js';
import { objectAt } from './entries.js';

function parseList(text: string): Value[] | undefined {
  try {
    const parsed: unknown = JSON.parse(text);
    return Array.isArray(parsed) ? (parsed as Value[]) : undefined;
  } catch {
    return undefined;
  }
}

function reportJsonList(list: Value[], site: Site, report: Report): void {
  const items = list.every((item): item is string => typeof item === 'string' && /^[^,{}\\]+$/.test(item))
    ? list.join(',')
    : undefined;
  report(codes.jsonList, {
    ...site,
    message: 'This is text, where a list belongs. It is read as the JSON list that it holds.',
    fix: items
      ? `Write {${items}} in a set entry or flag, or ${JSON.stringify(list)} without quotes around it in YAML.`
      : 'Write it as a list in a values file, or use --set-json.',
  });
}

function reportNumber(text: string, schema: Schema, site: Site, report: Report): void {
  const typed = site.origin?.spelling ?? text;
  const quoting =
    site.origin?.kind === 'flag'
      ? 'Use --set-string.'
      : `Write "${typed}" in quotes; in a set entry, add type: string.`;
  const isExact = /^-?\d{1,15}$/.test(text) || site.origin?.spelling !== undefined || !/^-?\d+$|e/.test(text);
  if (schema.type === 'int-or-string' || (typed === text && isExact)) {
    report(codes.numberForText, {
      ...site,
      message: `${text} is a number, where text belongs. It is read as "${text}".`,
      fix: quoting,
    });
    return;
  }
  report(codes.numberForText, {
    ...site,
    severity: 'error',
    message: `YAML reads ${typed} as the number ${text}, where text belongs, so it is not certain which text is meant.`,
    fix: quoting,
  });
}

/**
 * Drops the nulls that Helm leaves in maps, and with `repair` reads a number as text and a JSON list in a string as a
 * list, wherever the schema wants those. What the schema does not describe, such as an entry's `spec`, stays as written.
 */
export function standardize(
  { value: root, locate }: Located<ValueMap>,
  schema: Schema,
  repair: boolean,
  report: Report,
): ValueMap {
  const path: (string | number)[] = [];
  const site = (): Site & Pick<Problem, 'object'> => ({ ...locate([...path]), object: objectAt(path) });

  function visit(step: string | number, value: Value, expected: Schema | undefined): Value {
    if (!expected) return value;
    path.push(step);
    const result = read(value, expected);
    path.pop();
    return result;
  }

  function read(value: Value, expected: Schema): Value {
    if (Array.isArray(value)) return value.map((item, index) => visit(index, item, expected.items));
    if (isMap(value)) return readMap(value, expected);
    if (!repair) return value;
    const list = typeof value === 'string' && expected.type === 'array' ? parseList(value) : undefined;
    if (list) {
      reportJsonList(list, site(), report);
      return read(list, expected);
    }
    const isFraction = expected.type === 'int-or-string' && typeof value === 'number' && !Number.isInteger(value);
    if (isFraction || (expected.type === 'string' && (typeof value === 'number' || typeof value === 'bigint'))) {
      const text = String(value);
      // Kubernetes takes a workload's `cpu: 0.5` as it is.
      if (!isFraction || path[0] !== 'workloads') reportNumber(text, expected, site(), report);
      return text;
    }
    return value;
  }

  function readMap(map: ValueMap, { properties, additionalProperties }: Schema): ValueMap {
    if (!properties && !additionalProperties) return map;
    const result: ValueMap = {};
    for (const key of Object.keys(map)) {
      const value = map[key] as Value;
      if (value !== null)
        setKey(result, key, visit(key, value, (properties && getKey(properties, key)) ?? additionalProperties));
    }
    return result;
  }

  return readMap(root, schema);
}
