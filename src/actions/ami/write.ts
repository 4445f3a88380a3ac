// Which pins `--write` changes, and to what.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, originAt, type FileOrigin } from '../../base/diagnostics/origin.js';
import { editFiles, type TextEdit } from '../../base/files/edit.js';
import { readSource } from '../../base/files/read.js';
import type { Config } from '../../compiler/config/config.js';
import { LATEST, type Pin } from '../../deploy/ami/pins.js';
import { isLater, type AmiReleases } from '../../deploy/ami/releases.js';
import { listEnvironments } from '../environments.js';
import { codes } from './codes.js';
import { APPEND, insertion, pathOfKey } from './insert.js';
import { fileObstacle, replacement, type Obstacle } from './place.js';
import type { ClassTerm } from './terms.js';

/** The same config in another environment, or without one. */
export interface OtherEnvironment {
  readonly name: string | null;
  readonly kubernetes: string | undefined;
  /** Absent where it does not compile. */
  readonly terms: readonly ClassTerm[] | undefined;
}

export interface Writing {
  readonly config: Config;
  readonly kubernetes: string;
  readonly releases: AmiReleases;
  readonly others: readonly OtherEnvironment[];
}

export interface WrittenPin {
  readonly terms: readonly ClassTerm[];
  readonly text: string;
  readonly release: string;
  readonly origin: FileOrigin;
  /** The other environments that get the pin too. */
  readonly environments: readonly (string | null)[];
}

/** Terms with one key are one text of the user's, as through an anchor. A default is overridden class by class. */
function keyOf({ site: { origin }, nodeClass, text }: ClassTerm): string {
  return `${origin?.kind === 'file' ? describeOrigin(origin) : nodeClass} ${text}`;
}

/** Overrides a default of the chart: in the user's own entry of the class, or else in the config's `values`. */
function override({ nodeClass, entry }: ClassTerm, alias: string, config: Config): TextEdit | Obstacle {
  const terms = [{ alias }];
  const isData = entry?.kind === 'file' && /\.(ya?ml|json)$/.test(entry.file.path) && !fileObstacle(entry);
  const path = isData && config.environment === undefined ? pathOfKey(entry) : undefined;
  const inEntry = isData && path?.at(-1) === nodeClass && insertion(entry.file, [...path, 'amiSelectorTerms'], terms);
  if (inEntry) return inEntry;
  const values = ['karpenter', 'karpenter_resources', 'values', APPEND];
  const inConfig =
    config.syntax === 'yaml' &&
    config.path !== undefined &&
    config.environment === undefined &&
    insertion(readSource(config.path), values, { ec2NodeClasses: { [nodeClass]: { amiSelectorTerms: terms } } });
  return inConfig || "it is the chart's default";
}

async function sharingObstacle(
  { config, releases }: Writing,
  sharers: readonly OtherEnvironment[],
  pin: Pin,
  release: string,
): Promise<Obstacle | undefined> {
  if (config.environment !== undefined && sharers.length > 0) {
    return `the same line also sets it in ${listEnvironments(sharers.map(({ name }) => name))}`;
  }
  for (const { name, kubernetes } of pin.kubernetes === undefined ? sharers : []) {
    if (kubernetes === undefined || (await releases.availability(pin, release, kubernetes)).exists) continue;
    return `the same line also sets it in ${name}, and ${release} has no image for that cluster's Kubernetes ${kubernetes}`;
  }
  return undefined;
}

async function planWrite(
  terms: readonly ClassTerm[],
  writing: Writing,
  report: Report,
): Promise<[TextEdit, WrittenPin] | undefined> {
  const [term] = terms;
  if (!term?.pin) return undefined;
  const { config, releases, others } = writing;
  const sharers = others.filter((other) => other.terms?.some((each) => keyOf(each) === keyOf(term)) ?? true);
  const alike = [
    ...terms,
    ...sharers.flatMap((other) => other.terms?.filter((each) => keyOf(each) === keyOf(term)) ?? []),
  ];
  const pin = { ...term.pin, variants: alike.flatMap((each) => each.pin?.variants ?? []) };
  const kubernetes = pin.kubernetes ?? writing.kubernetes;
  const newest = await releases.newest(pin, kubernetes);
  if (newest === undefined) return undefined;
  const works = pin.release !== LATEST && (await releases.availability(pin, pin.release, kubernetes)).exists;
  if (works && !isLater(newest, pin.release)) return undefined;

  const text = pin.spell(newest);
  const isDefault = term.site.origin?.kind === 'built-in';
  const shared = await sharingObstacle(writing, sharers, pin, newest);
  const edit = shared ?? (isDefault ? override(term, text, config) : replacement(term.site.origin, term.text, text));
  if (typeof edit !== 'string') {
    const start = edit.start + Math.max(0, edit.text.search(/\S/));
    const origin = originAt({ ...edit.file, text: edit.file.text.slice(0, edit.start) + edit.text }, start);
    return [edit, { terms, text, release: newest, origin, environments: sharers.map(({ name }) => name) }];
  }
  const value = `ec2NodeClasses: {${term.nodeClass}: {amiSelectorTerms: [{alias: ${text}}]}}`;
  const where = shared ? `the values of ${config.environment ?? 'each environment that can take it'}` : 'your values';
  report(codes.pinNotWritten, {
    ...term.site,
    message: `The pin of the class "${term.nodeClass}" was not changed, since ${isDefault && shared ? edit.replace('the same line also sets it', 'it is the default') : edit}.`,
    fix: isDefault
      ? `Add this to ${where}: ${value}`
      : `Set it to ${text} ${shared ? `in ${where}` : 'yourself, where it gets its value'}.`,
  });
  return undefined;
}

/** Moves each pin to the newest release, and never back from one that works. It reports those that it cannot edit. */
export async function writePins(terms: readonly ClassTerm[], writing: Writing, report: Report): Promise<WrittenPin[]> {
  const planned: [TextEdit, WrittenPin][] = [];
  for (const key of new Set(terms.map(keyOf))) {
    const group = terms.filter((term) => keyOf(term) === key);
    const write = await planWrite(group, writing, report);
    if (write) planned.push(write);
  }
  editFiles(planned.map(([edit]) => edit));
  return planned.map(([, written]) => written);
}
