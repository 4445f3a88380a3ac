// The known parts of a value that is not all known. The other parts are marks, as base/unknown.ts makes them.

import { holdsUnknown, isUnknown, unknownValue } from '../../../base/unknown.js';
import { identityOf } from './identity.js';
import {
  gapsOf,
  isKnown,
  isMapping,
  isSequence,
  mapping,
  sequence,
  string,
  unknown,
  withMarks,
  type HclValue,
} from './value.js';

/** A mark is named for the first thing that `--var` could give. */
function markOf(value: HclValue): string {
  const name = gapsOf([value]).find((gap) => gap.kind === 'missing')?.name ?? '...';
  return unknownValue(name.includes('.') ? name : `var.${name}`, identityOf(value));
}

function withLeaves(value: HclValue, change: (leaf: HclValue) => HclValue): HclValue {
  const rebuilt = (): HclValue => {
    if (isSequence(value)) {
      const items = value.items.map((item) => withLeaves(item, change));
      return sequence(value.kind, items, value.element);
    }
    if (!isMapping(value)) return change(value);
    const entries = [...value.entries].map(([key, each]) => [key, withLeaves(each, change)] as const);
    return mapping(value.kind, entries, value.element);
  };
  return withMarks(rebuilt(), { origin: value.origin, keyOrigin: value.keyOrigin });
}

/** A known value, with a mark in place of each unknown part. */
export function outlined(value: HclValue): HclValue {
  if (isKnown(value)) return value;
  return withLeaves(value, (leaf) => (leaf.kind === 'unknown' ? (leaf.outline ?? string(markOf(leaf))) : leaf));
}

/** The reverse of `outlined`: each text with a mark in it is unknown again, so that nothing is computed from a mark. */
export function fromOutline(value: HclValue, causes: readonly HclValue[]): HclValue {
  return withLeaves(value, (leaf) =>
    leaf.kind === 'string' && holdsUnknown(leaf.value) ? unknown(causes, leaf) : leaf,
  );
}

/** Whether nothing at all is known of a value. */
export function isOpaque(value: HclValue): boolean {
  if (value.kind !== 'unknown') return false;
  return !value.outline || (value.outline.kind === 'string' && isUnknown(value.outline.value));
}

/** Stands for the keys or the values of a collection that is unknown. */
export function anyElement(collection: HclValue, part: 'key' | 'value'): HclValue {
  return { kind: 'unknown', causes: [collection], identity: () => part + identityOf(collection) };
}
