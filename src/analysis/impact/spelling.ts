// Which spellings Karpenter takes for the same. It decodes a spec into Go structs and hashes those: a field that is a
// pointer, map or list keeps "empty" apart from "absent", and a plain field does not.

import type { Path } from '../../base/diagnostics/path.js';
import { parseDuration } from '../../karpenter/duration.js';
import { formatQuantity, parseQuantity } from '../../karpenter/quantity.js';
import { byText, isMap, SENSITIVE_PLACEHOLDER, type Scalar, type Value } from '../../base/tree.js';

const DURATION =
  /^spec\.(template\.spec\.(expireAfter|terminationGracePeriod)|disruption\.(consolidateAfter|budgets\.duration)|kubelet\.evictionSoftGracePeriod\..*)$/;
const TAINT_TIME = /^spec\.template\.spec\.(startupT|t)aints\.timeAdded$/;
const VOLUME_SIZE = 'spec.blockDeviceMappings.ebs.volumeSize';

/** The fields in which an empty value is the same as none. */
const EMPTY_IS_ABSENT =
  /^(metadata\.(labels|annotations)|spec\.(template\.(metadata|spec\.(startupT|t)aints\.value)|limits|role|blockDeviceMappings\.rootVolume|\w+SelectorTerms(\.\w+)?))$/;
const EMPTY = new Set(['""', 'false', '{}', '[]']);

/** The lists that are not hashed. */
const PLAIN_LIST = /^spec\.(disruption|\w+SelectorTerms)/;

function scalarId(value: Scalar, field: string): string {
  const text = typeof value === 'string' ? value : undefined;
  const written = text === undefined ? String(value) : JSON.stringify(text);
  if (field.startsWith('spec.limits.')) return parseQuantity(String(value))?.nanos.toString() ?? written;
  if (text === undefined) return written;
  if (DURATION.test(field)) return parseDuration(text)?.toString() ?? written;
  if (TAINT_TIME.test(field)) return String(Date.parse(text) || written);
  const size = field === VOLUME_SIZE ? parseQuantity(text) : undefined;
  return size ? formatQuantity(size) : written;
}

/** The hash of a list is the XOR of its items' hashes, so order does not count, and two equal items cancel out. */
function listId(items: readonly Value[], field: string): string {
  const ids = new Set<string>();
  for (const item of items) {
    const id = valueId(item, field);
    if (PLAIN_LIST.test(field) || !ids.delete(id)) ids.add(id);
  }
  return `[${[...ids].sort(byText).join()}]`;
}

function valueId(value: Value, field: string): string {
  if (Array.isArray(value)) return listId(value, field);
  if (!isMap(value)) return scalarId(value, field);
  const entries = Object.entries(value).flatMap(([key, item]) => {
    const id = fieldId(item, `${field}.${key}`);
    return id === undefined ? [] : [`${JSON.stringify(key)}:${id}`];
  });
  return `{${entries.sort(byText).join()}}`;
}

function fieldId(value: Value | undefined, field: string): string | undefined {
  if (value === undefined || value === null) return undefined;
  const id = valueId(value, field);
  return EMPTY.has(id) && EMPTY_IS_ABSENT.test(field) ? undefined : id;
}

/** A text that is the same for all spellings of the value at a path of an object. Nothing where it counts as absent. */
export function meaningOf(value: Value | undefined, path: Path): string | undefined {
  return fieldId(value, path.filter((step) => typeof step === 'string').join('.'));
}

/** Whether a value holds the placeholder that stands for a sensitive one in rendered files. */
export function hasPlaceholder(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(SENSITIVE_PLACEHOLDER);
  return typeof value === 'object' && value !== null && Object.values(value).some(hasPlaceholder);
}
