import type { Problem } from '../../base/diagnostics/diagnostic.js';
import { existsIn, firstMinor, has, type MinorFeature } from '../features.js';
import { NEWEST_MINOR } from '../version.js';
import { codes } from './codes.js';
import type { Breach, Schema } from './schema.js';

function fieldsIn(properties: Readonly<Record<string, Schema>>, minor: number): Partial<Schema> {
  const present: Record<string, Schema> = {};
  const laterFields: Record<string, MinorFeature> = {};
  for (const [name, field] of Object.entries(properties)) {
    if (existsIn(field, minor)) present[name] = forMinor(field, minor);
    else if (field.since && !has(minor, field.since)) laterFields[name] = field.since;
  }
  return { properties: present, laterFields };
}

/** Narrows a schema that covers every version to what one minor version has. */
export function forMinor({ formerly, ...schema }: Schema, minor: number): Schema {
  if (formerly && !has(minor, formerly.until)) return forMinor({ ...schema, ...formerly, until: schema.until }, minor);
  const { properties, additionalProperties, items, rules, laterValues } = schema;
  return {
    ...schema,
    ...(properties && fieldsIn(properties, minor)),
    ...(additionalProperties && { additionalProperties: forMinor(additionalProperties, minor) }),
    ...(items && { items: forMinor(items, minor) }),
    ...(laterValues && { enum: schema.enum?.filter((value) => has(minor, laterValues[value] ?? 'v1')) }),
    ...(rules && {
      rules: rules
        .filter((rule) => existsIn(rule, minor))
        .map((rule) => ({ id: rule.id, reads: rule.reads, check: rule.check, minor })),
    }),
  };
}

/** The breach of using something before the version that brings it. */
export function tooNew(subject: string, feature: MinorFeature): Breach & { message: string } {
  const since = firstMinor(feature);
  return {
    code: codes.needsNewerKarpenter,
    message: `${subject} needs Karpenter 1.${since} or later.`,
    fix: `Do without it, or upgrade Karpenter and set karpenter.version (or --karpenter-version) to 1.${since} or later.`,
  };
}

/** The warning that an unknown field comes to under a Karpenter that is newer than karpctl knows. */
export function perhapsNewer({ message, fix, ...site }: Problem): Problem {
  return {
    ...site,
    severity: 'warning',
    message: `${message} That is so up to Karpenter 1.${NEWEST_MINOR}, and yours is newer, so it is passed on unchecked.`,
    fix: fix?.startsWith('Did you mean') ? fix : "Check its name and its place in your Karpenter's documentation.",
  };
}
