import { didYouMean, listed } from '../../base/diagnostics/wording.js';
import { ALIAS_FAMILIES, AMI_FAMILIES } from '../ami.js';
import { has, type MinorFeature } from '../features.js';
import type { AmiFamily, EC2NodeClassSpec } from '../types.js';
import { choice, rule } from './build.js';
import { codes } from './codes.js';
import { matches } from './patterns.js';
import type { SchemaRule, RuleResult } from './schema.js';
import { tooNew } from './versions.js';

const LATER_FAMILIES: Readonly<Record<string, MinorFeature>> = { Windows2025: 'windows2025' };

export const amiFamily = choice(
  'Decides the format of the user data and the default volumes. An alias implies it.',
  AMI_FAMILIES,
  { laterValues: LATER_FAMILIES },
);

function familyOf(alias: string): AmiFamily | undefined {
  return ALIAS_FAMILIES.get(alias.split('@', 1)[0] ?? '');
}

function checkAlias(alias: string, minor: number): RuleResult {
  if (!matches('^[a-zA-Z0-9]+@.+$', alias)) {
    return {
      message: (shown) => `The alias ${shown} does not have the form FAMILY@VERSION.`,
      fix: 'Write it like "al2023@v20250519" or "bottlerocket@latest".',
    };
  }
  const [name = '', version] = alias.split('@');
  const family = familyOf(alias);
  if (!family) {
    const names = [...ALIAS_FAMILIES.keys()];
    return {
      message: (shown) => `The alias ${shown} names no AMI family that Karpenter knows.`,
      fix: didYouMean(name, names) ?? `Start it with ${listed(names, 'or')}.`,
    };
  }
  const since = LATER_FAMILIES[family] ?? 'v1';
  if (!has(minor, since)) return tooNew(`The AMI family ${name}`, since);
  return (
    family.startsWith('Windows') &&
    version !== 'latest' && {
      message: 'A Windows alias cannot be pinned to a version.',
      fix: `Use "${name}@latest", or select the image by "id" or "name".`,
    }
  );
}

export const aliasRules: readonly SchemaRule[] = [rule('alias', checkAlias)];

const reads = ['amiFamily', 'amiSelectorTerms'];

const familyIsKnown = rule<EC2NodeClassSpec>(
  'family-or-alias',
  (spec) =>
    spec.amiFamily === undefined &&
    !spec.amiSelectorTerms.some(({ alias }) => alias !== undefined) && {
      code: codes.missingField,
      at: ['amiSelectorTerms'],
      part: 'key',
      message: 'Without an alias among the AMI terms, "amiFamily" must be set.',
      fix: 'Set "amiFamily" to the family of the images, such as AL2023, or to Custom.',
    },
  { reads },
);

const familyFitsAlias = rule<EC2NodeClassSpec>(
  'family-fits-alias',
  (spec) => {
    // Custom fits any alias, and a misspelt family is reported as such.
    if (![...ALIAS_FAMILIES.values()].some((family) => family === spec.amiFamily)) return false;
    const implied = spec.amiSelectorTerms
      .map(({ alias }) => (alias === undefined ? undefined : familyOf(alias)))
      .find((family) => family && family !== spec.amiFamily);
    return (
      implied && {
        code: codes.conflictingFields,
        at: ['amiFamily'],
        message: (shown) => `"amiFamily" is ${shown}, but the alias selects an image of ${implied}.`,
        fix: `Change the alias, or remove "amiFamily", or set it to ${implied} or Custom.`,
      }
    );
  },
  { reads },
);

export const familyRules: readonly SchemaRule[] = [familyIsKnown, familyFitsAlias];
