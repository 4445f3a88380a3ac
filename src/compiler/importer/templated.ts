// Manifests that another tool completes on their way to the cluster. Applied as they stand, they would replace nodes.

import { documentId, type Document } from '../../karpenter/document.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isMap, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';

/** As envsubst, Flux, Terraform, Go templates and tutorials write one. */
const PLACEHOLDER = /\$\{[^{}]+\}|\$[A-Z][A-Z\d_]{2,}|\{\{[^{}]+\}\}|<<\w+>>/;
/** The keys of a kustomization that can change a pool's name or spec, or a class's. */
const EDITS = /^(patches\w*|replacements|transformers|components|name(Prefix|Suffix))$/;

/** User data has variables of its own. */
function firstPlaceholder(value: Value | undefined, path: Path): { path: Path; text: string } | undefined {
  if (typeof value === 'string') {
    const text = PLACEHOLDER.exec(value)?.[0];
    return text === undefined ? undefined : { path, text };
  }
  if (!Array.isArray(value) && !isMap(value)) return undefined;
  const parts = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return parts
    .filter(([step]) => step !== 'userData')
    .map(([step, part]) => firstPlaceholder(part, [...path, step]))
    .find((found) => found !== undefined);
}

export function reportPlaceholders(objects: readonly Document[], report: Report): void {
  for (const object of objects) {
    const found = firstPlaceholder(object.value.spec, ['spec']);
    if (!found) continue;
    report(codes.notFinal, {
      ...object.locate(found.path),
      object: documentId(object),
      message: `${found.text} in ${documentId(object)} looks like a placeholder, and is imported as text.`,
      fix: 'If envsubst, Flux or Terraform fills it in, import what that tool gives, or use --cluster.',
    });
  }
}

export function reportKustomizations(documents: readonly Located<ValueMap>[], report: Report): void {
  for (const { value, locate } of documents) {
    // A kustomization.yaml need not name its kind.
    const isKustomization = value.kind === undefined ? Array.isArray(value.resources) : value.kind === 'Kustomization';
    const key = isKustomization ? Object.keys(value).find((each) => EDITS.test(each)) : undefined;
    if (key === undefined) continue;
    return report(codes.notFinal, {
      ...locate([key], 'key'),
      message: `karpctl does not run Kustomize, so "${key}" is not applied to what it imports.`,
      fix: 'If a kustomization edits a pool or a class, run: kustomize build FOLDER | karpctl import -',
    });
  }
}
