// The table always lags AWS. This file tells a name that is newer than the table from one that is misspelt.

import { closest } from '../base/diagnostics/wording.js';
import { stockLabel } from '../karpenter/auto-mode.js';
import { allows, isEmpty } from '../karpenter/constraint.js';
import { LABEL } from '../karpenter/labels.js';
import type { Requirements } from '../karpenter/requirements.js';
import type { Catalog } from './catalog.js';
import { nameParts } from './instance-type.js';
import { labelIndex, matchTypes } from './match.js';
import type { NodeSettings } from './settings.js';
import { NAME_LABELS } from './type-labels.js';

/**
 * - `known`: in the table.
 * - `not-offered`: in the shipped table, but not in the region's refreshed one.
 * - `unsupported`: a Mac, which Karpenter never launches.
 * - `unlisted`: the AWS SDK names it and the table does not, so it is new or retired.
 * - `plausible`: nobody names it yet, but it follows the pattern of AWS's coming names.
 * - `misspelt`: none of these.
 */
export type NameKind = 'known' | 'not-offered' | 'unsupported' | 'unlisted' | 'plausible' | 'misspelt';

export interface NameVerdict {
  readonly kind: NameKind;
  /** For a misspelt name: the nearest real one, if any is near. */
  readonly suggestion?: string | undefined;
}

/** How many generations past the newest one a name may be. */
const GENERATIONS_AHEAD = 4;
const SIZE = /^(nano|micro|small|medium|large|([2-9]|[1-9]\d{1,2})?xlarge|metal(-\d+xl)?)$/;
const BURSTABLE_SIZE = /^(nano|micro|small)$/;
/** A category, a generation, letters for its options, and perhaps a variant, as in `m7i-flex` and `p6-b200`. */
const FAMILY = /^([a-z]+)([1-9]\d*)([a-z]*)(-flex|-\d+tb|-[a-z]{1,2}\d{3})?$/;
/** The forms of the names of coming GPUs and accelerators. */
export const DEVICE_NAMES: ReadonlyMap<string, RegExp> = new Map([
  [LABEL.gpuName, /^([a-z]{1,2}[1-9]00|mi\d{3}[a-z]?|rtx-pro(-[a-z]+)?-\d{4})$/],
  [LABEL.acceleratorName, /^(trainium|inferentia)\d$/],
]);

/** Some names of types, and their families. */
interface Names {
  readonly type: ReadonlySet<string>;
  readonly family: ReadonlySet<string>;
}

function namesOf(types: readonly string[]): Names {
  return { type: new Set(types), family: new Set(types.map((name) => nameParts(name).family ?? name)) };
}

function tableNames(catalog: Catalog): Names {
  return catalog.remember('names', () => namesOf(catalog.types.map(({ name }) => name)));
}

function sdkNames({ shipped }: Catalog): Names {
  return shipped.remember('SDK names', () => namesOf(shipped.provenance.otherNames ?? []));
}

/** What the shipped table shows of how AWS names families. */
interface Scheme {
  readonly newest: number;
  readonly newestByCategory: ReadonlyMap<string, number>;
  readonly options: ReadonlySet<string>;
}

function scheme({ shipped }: Catalog): Scheme {
  return shipped.remember('scheme', () => {
    const newestByCategory = new Map<string, number>();
    const options = new Set<string>();
    for (const family of tableNames(shipped).family) {
      const [, category, generation, letters = ''] = FAMILY.exec(family) ?? [];
      if (category === undefined) continue;
      newestByCategory.set(category, Math.max(newestByCategory.get(category) ?? 0, Number(generation)));
      options.add(letters);
    }
    return { newest: Math.max(...newestByCategory.values()), newestByCategory, options };
  });
}

/** A coming generation of a known category, or a new option of its current one. */
function isPlausibleFamily(catalog: Catalog, family: string): boolean {
  const [, category = '', digits, letters = '', variant] = FAMILY.exec(family) ?? [];
  const { newest, newestByCategory, options } = scheme(catalog);
  const generation = Number(digits);
  const current = newestByCategory.get(category);
  if (current === undefined || !options.has(letters) || generation > newest + GENERATIONS_AHEAD) return false;
  return generation > current || (generation === current && (letters !== '' || variant !== undefined));
}

/** Families of the newest generation still gain sizes. Older ones have all that they will get. */
function isPlausibleType(catalog: Catalog, name: string): boolean {
  const { family = '', size = '', category, generation } = nameParts(name);
  if (!SIZE.test(size) || (BURSTABLE_SIZE.test(size) && category !== 't')) return false;
  const isComplete = tableNames(catalog.shipped).family.has(family) && Number(generation) < scheme(catalog).newest;
  return !isComplete && isPlausibleFamily(catalog, family);
}

function judge(catalog: Catalog, what: keyof Names, name: string): NameVerdict {
  if (tableNames(catalog)[what].has(name)) return { kind: 'known' };
  const shipped = tableNames(catalog.shipped)[what];
  if (shipped.has(name)) return { kind: 'not-offered' };
  if (sdkNames(catalog)[what].has(name)) return { kind: name.startsWith('mac') ? 'unsupported' : 'unlisted' };
  if (what === 'type' ? isPlausibleType(catalog, name) : isPlausibleFamily(catalog, name)) return { kind: 'plausible' };
  const real = [...tableNames(catalog)[what], ...shipped];
  // Where the family is right, the slip is in the size.
  const kin = real.filter((each) => each.startsWith(`${name.split('.')[0]}.`));
  return { kind: 'misspelt', suggestion: closest(name, kin) ?? closest(name, real) };
}

/** Judges a value of the label for an instance type (`m5.large`) or for a family (`m5`). */
export function judgeName(catalog: Catalog, what: 'type' | 'family', name: string): NameVerdict {
  return catalog.remember(`verdict ${what} ${name}`, () => judge(catalog, what, name));
}

/** Whether a name may be of a type that is real and that the table lacks. */
export function mayBeNewer({ kind }: NameVerdict): boolean {
  return kind === 'unlisted' || kind === 'plausible';
}

/** Whether a name passes the requirements on the given labels, which it must decide. */
function namePasses(requirements: Requirements, name: string, keys: Iterable<string>): boolean {
  return [...keys].every((key) => {
    const constraint = requirements.get(key);
    return !constraint || allows(constraint, NAME_LABELS.get(key)?.(name));
  });
}

function listedValues(requirements: Requirements, key: string): string[] | undefined {
  const constraint = requirements.get(key);
  return constraint && !constraint.complement ? [...constraint.values] : undefined;
}

/** The first coming generation that the requirements ask for, where they leave no room for the older ones. */
function comingGeneration(catalog: Catalog, requirements: Requirements, settings: NodeSettings): number | undefined {
  const generation = requirements.get(LABEL.generation);
  if (!generation) return undefined;
  const others = new Map([...requirements].filter(([key]) => key !== LABEL.generation));
  const kin = catalog.list(matchTypes(catalog, others, settings));
  if (kin.length === 0) return undefined;
  const generations = [...new Set(kin.map(({ name }) => nameParts(name).generation))];
  if (generations.some((each) => allows(generation, each))) return undefined;
  const current = Math.max(...generations.map((each) => Number(each ?? 0)));
  // A kind of type that ended generations ago, such as those on Xen, is not coming back.
  const isCurrent = kin.some(({ name }) => {
    const { category = '', generation: own } = nameParts(name);
    return (
      Number(own) >= (scheme(catalog).newestByCategory.get(category) ?? 0) - 1 &&
      catalog.find(name)?.hypervisor !== 'xen'
    );
  });
  for (let next = current + 1; isCurrent && next <= scheme(catalog).newest + GENERATIONS_AHEAD; next++) {
    if (allows(generation, String(next))) return next;
  }
  return undefined;
}

/**
 * What the requirements ask for that may be newer than the table, such as `m9i.large` or `generation 9`. Where there is
 * any, a pool that matches too few types in the table may still work, so that is a note and not an error.
 */
export function newerThanTable(catalog: Catalog, requirements: Requirements, settings: NodeSettings): string[] {
  if (settings.isAutoMode) {
    const stock = new Map([...requirements].map(([key, each]) => [stockLabel(key, settings), each]));
    return newerThanTable(catalog, stock, { ...settings, isAutoMode: false });
  }
  const required = [LABEL.arch, LABEL.os, LABEL.cpu, LABEL.memory, LABEL.capacityType, LABEL.zone];
  if (required.map((key) => requirements.get(key)).some((each) => each && isEmpty(each))) return [];

  const types = listedValues(requirements, LABEL.instanceType);
  if (types) {
    return types.filter(
      (name) => mayBeNewer(judgeName(catalog, 'type', name)) && namePasses(requirements, name, NAME_LABELS.keys()),
    );
  }
  const families = listedValues(requirements, LABEL.family);
  if (families) {
    const keys = [LABEL.category, LABEL.generation, LABEL.flex];
    return families.filter(
      (name) => mayBeNewer(judgeName(catalog, 'family', name)) && namePasses(requirements, `${name}.large`, keys),
    );
  }
  const devices = [...DEVICE_NAMES].flatMap(([key, form]) =>
    (listedValues(requirements, key) ?? []).filter(
      (name) => form.test(name) && !labelIndex(catalog.shipped, key, settings)?.has(name),
    ),
  );
  const generation = comingGeneration(catalog, requirements, settings);
  return generation === undefined ? devices : [...devices, `generation ${generation}`];
}
