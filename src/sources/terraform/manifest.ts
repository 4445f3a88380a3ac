// `kubectl_manifest` and `kubernetes_manifest`.

import { attempt, diagnostic, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../base/diagnostics/origin.js';
import { isMap, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { argument, type BlockInstance } from '../../formats/hcl/blocks.js';
import { identityOf } from '../../formats/hcl/language/identity.js';
import { outlined } from '../../formats/hcl/language/outline.js';
import { gapsOf, isKnown, isMapping, type HclString, type HclValue } from '../../formats/hcl/language/value.js';
import { toLocated } from '../../formats/hcl/needed.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { checkObject, isKarpenterObject } from '../../karpenter/schema/index.js';
import { karpenterVersion } from '../../karpenter/version.js';
import { codes } from '../../formats/hcl/codes.js';
import { objectsIn } from '../manifests.js';
import { concernsNodes } from '../plain.js';
import { holdsObjects } from '../signs.js';
import { ignore } from '../tree.js';
import { explain, type Yield } from './finding.js';

const MANIFEST_ARGUMENTS = new Map([
  ['kubectl_manifest', 'yaml_body'],
  ['kubernetes_manifest', 'manifest'],
]);

export function isManifestResource(address: string): boolean {
  return MANIFEST_ARGUMENTS.has(address.split('.')[0] ?? '');
}

export function passesSchema(document: Located<ValueMap>): boolean {
  return !isKarpenterObject(document.value) || checkObject(document, karpenterVersion(), ignore);
}

/** Terraform leaves a null attribute out. */
export function withoutNulls(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).filter(([, each]) => each !== null);
  return Object.fromEntries(entries.map(([key, each]) => [key, withoutNulls(each)]));
}

function documentsOfText(
  text: HclString,
  fallback: Origin,
  diagnostics: Diagnostic[],
): Located<ValueMap>[] | undefined {
  const report = reportTo(diagnostics);
  const originAt = (offset: number): Origin => text.within?.(offset) ?? text.origin ?? fallback;
  const file = { path: 'yaml_body', text: text.value };
  const documents = attempt(report, () => readYaml(file, { report, exactIntegers: true, originAt }));
  const [, second] = documents ?? [];
  if (second) {
    const fix = 'Give each document a resource of its own, or split them with kubectl_file_documents.';
    const message = 'The kubectl provider applies only the first document of yaml_body, and so drops this one.';
    diagnostics.push(diagnostic(codes.documentDropped, { origin: second.locate([]).origin, message, fix }));
  }
  return documents?.flatMap(objectsIn);
}

function notRead(value: HclValue, seemsOurs: boolean, why = explain(gapsOf([value]))): Yield {
  return { unread: why, onlyIfChanged: !seemsOurs, digest: identityOf(value) };
}

/** `seemsOurs` says whether the block's own text names Karpenter, which is all there is where its value is unknown. */
export function readManifest({ block, scope }: BlockInstance, seemsOurs: boolean): Yield {
  const value = argument(block, MANIFEST_ARGUMENTS.get(block.labels[0] ?? '') ?? '', scope);
  if (!value) return {};
  const outline = outlined(value);
  const diagnostics: Diagnostic[] = [];
  const read = (): Located<ValueMap>[] | undefined => {
    if (outline.kind === 'string') return documentsOfText(outline, block.origin, diagnostics);
    const located = isMapping(outline) ? toLocated(outline) : undefined;
    return located && objectsIn({ ...located, value: withoutNulls(located.value) });
  };
  const documents = scope.host.budget.unclocked(read);
  if (!documents) {
    if (outline.kind !== 'string' || !holdsObjects(outline.value)) return {};
    if (!isKnown(value)) return notRead(value, true);
    return { ...notRead(value, true, 'Its yaml_body is not valid YAML.'), errors: diagnostics };
  }
  const isUnnamed = ({ value: { kind } }: Located<ValueMap>): boolean => typeof kind !== 'string' || holdsUnknown(kind);
  if (!isKnown(value) && documents.every(isUnnamed)) return notRead(value, seemsOurs);
  if (!documents.some(concernsNodes)) return { documents: documents.filter((each) => !holdsUnknown(each.value)) };
  if (!gapsOf([value]).some(({ kind }) => kind === 'problem')) return { documents, diagnostics };
  // What stands in for a part that was not evaluated must raise no error of its own.
  return { ...notRead(value, true), documents: scope.host.budget.unclocked(() => documents.filter(passesSchema)) };
}
