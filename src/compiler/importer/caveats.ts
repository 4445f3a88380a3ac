// What a user should know of objects that are imported all the same.

import { documentId, type Document } from '../../karpenter/document.js';
import { CLASS_REF, classNameOf } from '../../karpenter/v1beta1/node-pool.js';
import { CLASS, POOL } from '../../karpenter/fields.js';
import type { Code, Problem, Report } from '../../base/diagnostics/diagnostic.js';
import type { Path } from '../../base/diagnostics/path.js';
import { inlineJson } from '../../base/json.js';
import { ORIGIN_POOL_LABEL, RETIRED_ANNOTATION } from '../../karpenter/marks.js';
import { PLACEMENT_ANNOTATION } from '../../karpenter/placement.js';
import { getPath } from '../../base/tree.js';
import { codes } from './codes.js';

const TEMPLATE_METADATA = ['spec', 'template', 'metadata'];

/** The traces of karpctl's lowering, each with what the stock object no longer does. */
const LOWERED: readonly (readonly [Path, string])[] = [
  [
    ['metadata', 'annotations', PLACEMENT_ANNOTATION],
    'this config selects its placement group, but does not manage it',
  ],
  [[...TEMPLATE_METADATA, 'labels', ORIGIN_POOL_LABEL], 'it no longer follows the pool that it was split from'],
  [[...TEMPLATE_METADATA, 'annotations', RETIRED_ANNOTATION], 'it stays retired'],
];

export function reportCaveats(objects: readonly Document[], report: Report): void {
  const ofKind = (kind: string): Document[] => objects.filter(({ value }) => value.kind === kind);
  const about = (object: Document, code: Code, path: Path, problem: Problem): void =>
    report(code, { ...object.locate(path), object: documentId(object), ...problem });
  const imported = new Set<unknown>(ofKind(CLASS.kind).map(({ value }) => value.metadata.name));
  const used = new Set<unknown>(ofKind(POOL.kind).map(classNameOf));

  for (const pool of ofKind(POOL.kind).filter((each) => !imported.has(classNameOf(each)))) {
    const path = [...CLASS_REF, 'name'];
    about(pool, codes.withoutClass, path, {
      message: `${documentId(pool)} is imported without its class ${inlineJson(getPath(pool.value, path))}.`,
      fix: 'Import both together, or go on deploying the class by other means.',
    });
  }
  for (const nodeClass of ofKind(CLASS.kind).filter(({ value }) => !used.has(value.metadata.name))) {
    about(nodeClass, codes.withoutPool, ['metadata', 'name'], {
      message: `${documentId(nodeClass)} is imported without any pool that uses it.`,
      fix: 'If it has pools, import them with it: "diff" cannot see what a change to the class does to them.',
    });
  }
  for (const object of objects) {
    for (const [path, loss] of LOWERED.filter(([each]) => getPath(object.value, each) !== undefined)) {
      about(object, codes.ownOutput, path, {
        message: `karpctl made ${documentId(object)}. It is imported as the stock object that it is, so ${loss}.`,
        fix: 'If you still have the config that made it, use that one.',
      });
    }
  }
}
