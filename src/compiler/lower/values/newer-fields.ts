// For a Karpenter that is newer than karpctl knows, whose objects may have fields that the values' schema lacks.

import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { isMap, withPath } from '../../../base/tree.js';
import { CLASS, ENTRY_KINDS } from '../../../karpenter/fields.js';
import { codes } from '../../../karpenter/schema/codes.js';
import type { Schema } from '../../../karpenter/schema/index.js';
import type { EntryEdit } from './entries.js';

/** Moves a class's unknown keys under its `spec`, from where they reach the object. A near miss stays an error. */
export function passUnknownKeys(schema: Schema): EntryEdit {
  const known = Object.keys(schema.properties?.[CLASS.section]?.additionalProperties?.properties ?? {});
  return ({ kind, entry }) => {
    const keys = Object.keys(entry.value).filter((key) => !known.includes(key) && closest(key, known) === undefined);
    if (kind !== CLASS || keys.length === 0 || !isMap(entry.value.spec ?? {})) return entry;
    const value = keys.reduce(
      (each, key) => withPath(withPath(each, [key], undefined), ['spec', key], entry.value[key]),
      entry.value,
    );
    const isMoved = ([first, key]: readonly unknown[]): boolean => first === 'spec' && keys.includes(String(key));
    return { value, locate: (path, part) => entry.locate(isMoved(path) ? path.slice(1) : path, part) };
  };
}

/**
 * What a fault against the values' schema comes to. Nothing for an unknown field inside one of Karpenter's, of which
 * the check of the object warns. A pool has several places for a new field, so the user must say which.
 */
export function forNewerVersion(code: Code, problem: Problem): Problem | undefined {
  const [section, , key, inner] = problem.path ?? [];
  const kind = ENTRY_KINDS.find((each) => each.section === section);
  if (code !== codes.unknownField || !kind) return problem;
  if (inner !== undefined) return kind.fields.has(String(key)) ? undefined : problem;
  const advice = 'If it is a new field of Karpenter\'s, write it under "spec", at its place in a manifest.';
  return { ...problem, fix: `${problem.fix} ${advice}` };
}
