// The import's check of its own work: the text is compiled like any config, and must give back the objects.

import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { analyze, type Analysis, type Compiled } from '../compile.js';
import { documentId, type Document } from '../../karpenter/document.js';
import { SETTING_KIND } from '../config/documents/identify.js';
import { CONFIG_NAMES } from '../config/find.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { cannotWrite } from '../../base/files/write.js';
import { PLACEMENT_ANNOTATION } from '../../karpenter/placement.js';
import { objectId } from '../../karpenter/types.js';
import { asMap, CHART_NAME, NAME_LABEL } from '../lower/objects/build.js';
import { equal, getKey, getPath, isMap, withPath, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import { entryKindOf, stockPart } from './objects.js';

/** Compiles a config's text in a private folder, so that nothing is written where the user would find it. */
export async function analyzeText(text: string): Promise<Analysis> {
  let folder: string | undefined;
  try {
    try {
      folder = mkdtempSync(join(tmpdir(), 'karpctl-import-'));
      writeFileSync(join(folder, CONFIG_NAMES[0]), text);
    } catch (error) {
      throw cannotWrite(tmpdir(), error);
    }
    return await analyze({ config: folder });
  } finally {
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  }
}

function firstDifference(a: unknown, b: unknown): Path | undefined {
  if (equal(a, b)) return undefined;
  if (!isMap(a) || !isMap(b)) return [];
  const key = Object.keys({ ...a, ...b }).find((each) => !equal(getKey(a, each), getKey(b, each))) ?? '';
  return [key, ...(firstDifference(getKey(a, key), getKey(b, key)) ?? [])];
}

/** The object, with the label that the chart gives every pool and class, and what a placement strategy lowers to. */
function expectedOf(object: Document, rendered: ValueMap): ValueMap {
  if (!entryKindOf(object)) return object.value;
  const labels = { [NAME_LABEL]: CHART_NAME, ...asMap(object.value.metadata.labels) };
  const labelled: ValueMap = withPath(stockPart(object).value, ['metadata', 'labels'], labels);
  if (getPath(object.value, ['spec', 'placementStrategy']) === undefined) return labelled;
  const lowered = [
    ['spec', 'placementGroupSelector'],
    ['metadata', 'annotations', PLACEMENT_ANNOTATION],
  ].filter((path) => getPath(rendered, path) !== undefined);
  return lowered.reduce((each, path) => withPath(each, path, getPath(rendered, path)), labelled);
}

export function reportDifferences(objects: readonly Document[], compilation: Compiled, report: Report): void {
  const stock = objects.filter(({ value }) => value.kind !== SETTING_KIND);
  // Settings and retirement are meant to change what is rendered, so then the comparison is with what they start from.
  const isPlain = stock.length === objects.length && stock.every((object) => stockPart(object) === object);
  const { nodePools, nodeClasses, extras } = isPlain ? compilation.fleet : compilation.declared;
  const rendered = new Map([...nodePools, ...nodeClasses, ...extras].map(({ value }) => [objectId(value), value]));
  const fix = 'List its manifest under "resources" in a config instead, and report this as a bug in karpctl.';
  for (const object of stock) {
    const id = documentId(object);
    const found = asMap(rendered.get(id));
    rendered.delete(id);
    const path = firstDifference(expectedOf(object, found), found);
    if (!path) continue;
    const message = `The config would not give ${formatPath(path)} of ${id} back exactly.`;
    const isHuge = typeof getPath(object.value, path) === 'bigint';
    const remedy = isHuge ? 'Helm rounds a number this large. Put it in quotes.' : fix;
    report(codes.inexact, { ...object.locate(path), object: id, message, fix: remedy });
  }
  for (const id of rendered.keys()) report(codes.inexact, { object: id, message: `The config would add ${id}.`, fix });
}
