import { distance } from 'fastest-levenshtein';
import { labelIndex } from '../../../catalog/match.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { stockLabel } from '../../../karpenter/auto-mode.js';
import {
  HOSTNAME_LABEL,
  isWellKnownLabel,
  LABEL,
  NODE_CLASS_LABEL,
  wellKnownLabels,
} from '../../../karpenter/labels.js';
import { LABELS, REQUIREMENTS } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  misspeltLabel: {
    name: 'misspelt-label',
    severity: 'warning',
    summary:
      "A requirement's key is nearly a well-known label. Karpenter takes it for a label of your own, which filters no instance type.",
  },
} as const satisfies Record<string, Code>;

/** Under a domain of their own, users may call a label what they like. */
const SHARED_DOMAIN = /(^|\.)(kubernetes\.io|k8s\.io|k8s\.aws|amazonaws\.com|karpenter(\.[a-z\d]+)*)$/;

/** Other words for a label, which count only under a shared domain. */
const SYNONYMS = new Map<string, string>([
  ['architecture', LABEL.arch],
  ['availabilityzone', LABEL.zone],
  ['family', LABEL.family],
  ['generation', LABEL.generation],
  ['instancegen', LABEL.generation],
]);
/** In a template's labels, most look-alikes are meant as plain labels. These, with a type's value, are meant to choose. */
const CHOOSING_LABEL = /(^|\.)kubernetes\.io\/instance-/;

function nameOf(key: string): string {
  return key.slice(key.indexOf('/') + 1);
}

/** The well-known label that a key was meant to be. */
function meant(key: string, minor: number): string | undefined {
  const labels = wellKnownLabels(minor);
  const name = nameOf(key);
  const domain = key.slice(0, Math.max(0, key.indexOf('/')));
  const slip = labels.find((label) => distance(label, key.toLowerCase()) <= (nameOf(label).length > 4 ? 2 : 1));
  if (slip || (domain !== '' && !SHARED_DOMAIN.test(domain))) return slip;
  const fold = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  // Short names such as "zone" and "os" are everyday words, and so is "nodepool".
  const isDistinct = (label: string): boolean => nameOf(label).includes('-');
  const same = labels.find((label) => fold(nameOf(label)) === fold(name) && (domain !== '' || isDistinct(label)));
  if (same || domain === '') return same;
  if (SYNONYMS.has(fold(name))) return SYNONYMS.get(fold(name));
  const near = closest(name, labels.filter(isDistinct).map(nameOf));
  return near && distance(near, name) <= 2 ? labels.find((label) => nameOf(label) === near) : undefined;
}

export const nearLabels: Rule = {
  codes,
  pool(pool, { catalog, version, settingsOf }, report) {
    const settings = settingsOf(pool.value);
    const check = (written: string, site: () => Site, value?: string): void => {
      const key = stockLabel(written, settings);
      if (isWellKnownLabel(key) || key === HOSTNAME_LABEL || key === NODE_CLASS_LABEL) return;
      const near = catalog.remember(`meant ${version.minor} ${key}`, () => meant(key, version.minor));
      if (near === undefined) return;
      const label = stockLabel(near, settings);
      if (value !== undefined && !labelIndex(catalog, label, settings)?.has(value)) return;
      report(codes.misspeltLabel, {
        ...site(),
        message: `${settings.isAutoMode ? 'EKS Auto Mode' : 'Karpenter'} does not know "${written}". It takes it for a label of your own, which filters no instance type.`,
        fix: `Did you mean "${label}"?`,
      });
    };
    const { spec, metadata } = pool.value.spec.template;
    spec.requirements.forEach(({ key }, index) => check(key, () => pool.locate([...REQUIREMENTS, index, 'key'])));
    for (const [key, value] of Object.entries(metadata?.labels ?? {})) {
      if (CHOOSING_LABEL.test(key)) check(key, () => pool.locate([...LABELS, key], 'key'), value);
    }
  },
};
