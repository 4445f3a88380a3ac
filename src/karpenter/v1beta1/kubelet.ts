// In v1beta1 each pool has its own kubelet settings. In v1 they belong to the class, which pools share.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { inlineJson } from '../../base/json.js';
import { byText, equal, getPath, type Value } from '../../base/tree.js';
import { fitName } from '../../base/aws-names.js';
import { CLASS, isOmitted, POOL } from '../fields.js';
import { codes } from './codes.js';
import { copied, documentId, edited, type Document } from '../document.js';
import { KUBELET_ANNOTATION } from './annotations.js';
import type { Purpose } from './conversion.js';
import { CLASS_REF, classNameOf, POOL_KUBELET } from './node-pool.js';

const CLASS_KUBELET = ['spec', 'kubelet'];
/** A class's name is also the value of a label on its nodes. */
const LONGEST_NAME = 63;

/** Pools of one class with equal settings, in the order of their names. */
interface Group {
  readonly kubelet: Value | undefined;
  readonly pools: [Document, ...Document[]];
}

function nameOf({ value }: Document): string {
  return value.metadata.name;
}

function settingsAt({ value }: Document, path: string[]): Value | undefined {
  const kubelet = getPath(value, path);
  return isOmitted('kubelet', kubelet) ? undefined : kubelet;
}

function groupsOf(pools: readonly Document[], kubeletOf: (pool: Document) => Value | undefined): Group[] {
  const groups: Group[] = [];
  for (const pool of pools.toSorted((a, b) => byText(nameOf(a), nameOf(b)))) {
    const kubelet = kubeletOf(pool);
    const group = groups.find((each) => equal(each.kubelet, kubelet));
    if (group) group.pools.push(pool);
    else groups.push({ kubelet, pools: [pool] });
  }
  return groups;
}

/** Who keeps the class: the pools that need no change to it, else the pool of its own name, else the first by name. */
function keeperOf(nodeClass: Document, groups: readonly Group[]): Group | undefined {
  const own = settingsAt(nodeClass, CLASS_KUBELET);
  const content = groups.find(({ kubelet }) => equal(kubelet, own));
  if (content || own !== undefined) return content;
  return groups.find(({ pools }) => pools.some((pool) => nameOf(pool) === nameOf(nodeClass))) ?? groups[0];
}

/** Clusters store this name, so the rule must never change. */
function copyName(nodeClass: Document, pool: Document, taken: Set<string>): string {
  const stem = `${nameOf(nodeClass)}-${nameOf(pool)}`.replaceAll('.', '-');
  let name = fitName(stem, LONGEST_NAME);
  for (let number = 2; taken.has(name); number++) name = fitName(`${stem}-${number}`, LONGEST_NAME);
  taken.add(name);
  return name;
}

function reportSplit(nodeClass: Document, name: string, { pools }: Group, purpose: Purpose, report: Report): void {
  const isPlaced = getPath(nodeClass.value, ['spec', 'placementStrategy']) != null;
  const caveats = [
    isPlaced && 'A placement strategy that creates a group gives the copy one of its own.',
    purpose === 'resources' &&
      `Values for the copy go under ${CLASS.section}.${name}. Run "karpctl import" to fix these names before you add pools.`,
  ];
  report(codes.classSplit, {
    ...pools[0].locate(POOL_KUBELET, 'key'),
    object: documentId(pools[0]),
    message:
      `In v1, kubelet belongs to the class, and "${nameOf(nodeClass)}" has other settings. ` +
      `Its copy "${name}" serves ${listed(pools.map(nameOf), 'and', 5)}, whose running nodes are then replaced.`,
    fix: ['This is the only way to keep the settings apart.', ...caveats].filter(Boolean).join(' '),
  });
}

/** An import keeps the settings where the webhook would. Under `resources` they would be lost without a word. */
function withoutClass(pool: Document, purpose: Purpose, report: Report): Document {
  const name = getPath(pool.value, [...CLASS_REF, 'name']);
  const shown = typeof name === 'string' ? name : 'NAME';
  const site = { ...pool.locate(POOL_KUBELET, 'key'), object: documentId(pool) };
  const cause = `In v1, kubelet belongs to the class, and no document is the EC2NodeClass "${shown}".`;
  if (purpose === 'resources') {
    report(codes.notConvertible, {
      ...site,
      message: cause,
      fix: `List the class under "resources" too, or move these settings to ${CLASS.section}.${shown}.kubelet in the values.`,
    });
    return pool;
  }
  report(codes.compatibilityAnnotation, {
    ...site,
    message: `${cause} The settings are kept in an annotation that only Karpenter 1.0 reads.`,
    fix: 'Import the class together with its pools.',
  });
  return edited(pool, KUBELET_ANNOTATION, inlineJson(getPath(pool.value, POOL_KUBELET)));
}

/** Moves the settings of `betaPools` to their classes, and copies a class whose pools disagree. */
export function moveKubelets(
  documents: readonly Document[],
  betaPools: ReadonlySet<Document>,
  purpose: Purpose,
  report: Report,
): Document[] {
  const settingsOf = (pool: Document): Value | undefined =>
    betaPools.has(pool) ? settingsAt(pool, POOL_KUBELET) : undefined;
  const poolsByClass = new Map<Value | undefined, Document[]>();
  for (const pool of documents.filter(({ value }) => value.kind === POOL.kind)) {
    const name = classNameOf(pool);
    poolsByClass.set(name, [...(poolsByClass.get(name) ?? []), pool]);
  }
  const classes = documents.filter(({ value }) => value.kind === CLASS.kind);
  const taken = new Set(classes.map(nameOf));
  const results = new Map<Document, Document>();
  const copies: Document[] = [];

  for (const nodeClass of classes.toSorted((a, b) => byText(nameOf(a), nameOf(b)))) {
    const own = settingsAt(nodeClass, CLASS_KUBELET);
    const groups = groupsOf(poolsByClass.get(nameOf(nodeClass)) ?? [], (pool) => settingsOf(pool) ?? own);
    const keeper = keeperOf(nodeClass, groups);
    for (const group of groups) {
      const [first] = group.pools;
      const tuned = equal(group.kubelet, own) ? nodeClass : copied(nodeClass, CLASS_KUBELET, first, POOL_KUBELET);
      const name = group === keeper ? nameOf(nodeClass) : copyName(nodeClass, first, taken);
      for (const pool of group.pools) results.set(pool, edited(pool, [...CLASS_REF, 'name'], name));
      if (group === keeper) results.set(nodeClass, tuned);
      else {
        copies.push(edited(tuned, ['metadata', 'name'], name));
        reportSplit(nodeClass, name, group, purpose, report);
      }
    }
  }

  return [...documents, ...copies].map((document) => {
    const result =
      results.get(document) ??
      (settingsOf(document) === undefined ? document : withoutClass(document, purpose, report));
    return betaPools.has(document) ? edited(result, POOL_KUBELET, undefined) : result;
  });
}
