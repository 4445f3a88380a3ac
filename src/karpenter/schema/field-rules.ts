// Rules about which fields of a map go together.

import { listed } from '../../base/diagnostics/wording.js';
import type { ValueMap } from '../../base/tree.js';
import { rule } from './build.js';
import { codes } from './codes.js';
import type { SchemaRule } from './schema.js';

export function quotedList(names: readonly string[], conjunction: 'and' | 'or'): string {
  return listed(
    names.map((name) => `"${name}"`),
    conjunction,
  );
}

export function needsOneOf(
  id: string,
  subject: string,
  fields: readonly string[],
  fix = 'Set one of them.',
): SchemaRule {
  return rule<ValueMap>(
    id,
    (map) =>
      !fields.some((field) => field in map) && {
        code: codes.missingField,
        part: 'key',
        message: `${subject} needs ${quotedList(fields, 'or')}.`,
        fix,
      },
    { reads: fields },
  );
}

export function notBoth(id: string, first: string, second: string): SchemaRule {
  return rule<ValueMap>(
    id,
    (map) =>
      first in map &&
      second in map && {
        code: codes.conflictingFields,
        at: [second],
        part: 'key',
        message: `"${first}" and "${second}" cannot both be set.`,
        fix: 'Remove one of the two.',
      },
    { reads: [first, second] },
  );
}
