import { getPath, SENSITIVE_PLACEHOLDER, type Value } from '../base/tree.js';
import type { Release } from '../clients/helm/records.js';

function overPlaceholders(chart: Value | undefined, user: Value | undefined): string[] {
  if (user === undefined || user === null) return [];
  if (typeof user !== 'object') return chart === SENSITIVE_PLACEHOLDER ? [String(user)] : [];
  const entries = Array.isArray(user) ? [...user.entries()] : Object.entries(user);
  return entries.flatMap(([key, item]) => overPlaceholders(getPath(chart, [key]), item));
}

/** The sensitive values that are deployed now. One that the config has since changed or dropped is still a secret. */
export function secretsOfReleases(releases: readonly Release[]): string[] {
  return releases.flatMap(({ values }) => values.flatMap(({ chart, user }) => overPlaceholders(chart, user)));
}
