// `kubectl_manifest`, `kubernetes_manifest`, and a `local_file` that is written for kubectl to apply.

import { attempt, diagnostic, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../base/diagnostics/origin.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { argument, type BlockInstance } from '../../formats/hcl/blocks.js';
import { digestOf } from '../../formats/hcl/language/digest.js';
import { identityOf } from '../../formats/hcl/language/identity.js';
import { isOpaque, outlined } from '../../formats/hcl/language/outline.js';
import { gapsOf, isKnown, isMapping, type HclString, type HclValue } from '../../formats/hcl/language/value.js';
import { toLocated } from '../../formats/hcl/needed.js';
import type { Block } from '../../formats/hcl/syntax/ast.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { codes } from '../../formats/hcl/codes.js';
import { objectsIn } from '../manifests.js';
import { concernsNodes } from '../plain.js';
import { passesSchema } from '../refusals.js';
import { holdsFields, holdsObjects, holdsValues } from '../signs.js';
import { explain, type Yield } from './finding.js';
import { sentObject } from './sent-object.js';

const MANIFEST_ARGUMENTS = new Map([
  ['kubectl_manifest', 'yaml_body'],
  ['kubernetes_manifest', 'manifest'],
  ['local_file', 'content'],
]);

export function isManifestResource(address: string): boolean {
  return MANIFEST_ARGUMENTS.has(address.split('.')[0] ?? '');
}

function documentsOfText(
  text: HclString,
  { origin: fallback, labels: [type] }: Block,
  diagnostics: Diagnostic[],
): Located<ValueMap>[] | undefined {
  const report = reportTo(diagnostics);
  const originAt = (offset: number): Origin => text.within?.(offset) ?? text.origin ?? fallback;
  const file = { path: 'yaml_body', text: text.value };
  const documents = attempt(report, () => readYaml(file, { report, exactIntegers: true, originAt }));
  const [, second] = documents ?? [];
  if (second && type !== 'local_file') {
    const fix = 'Give each document a resource of its own, or split them with kubectl_file_documents.';
    const message = 'The kubectl provider applies only the first document of yaml_body, and so drops this one.';
    diagnostics.push(diagnostic(codes.documentDropped, { origin: second.locate([]).origin, message, fix }));
  }
  return documents?.flatMap(objectsIn);
}

function notRead(value: HclValue, seemsOurs: boolean, why = explain(gapsOf([value]))): Yield {
  return { unread: why, onlyIfChanged: !seemsOurs, digest: identityOf(value) };
}

/** Rather than a script or a guide that quotes some. */
function holdsManifests(text: string): boolean {
  return holdsObjects(text) && /^(\s*(#(?!!).*|---)\n)*\s*(\{|["']?(apiVersion|kind|metadata)["']?:)/.test(text);
}

/** An item that was only assumed could hide what an edit to another item of these lists does. */
function selectorsOf({ value }: Located<ValueMap>): unknown[] {
  const terms = Object.entries(isMap(value.spec) ? value.spec : {}).filter(([key]) => key.endsWith('SelectorTerms'));
  return [terms, getPath(value, ['spec', 'template', 'spec', 'requirements'])];
}

/** `seemsOurs` says whether the block's own text names Karpenter, which is all there is where its value is unknown. */
export function readManifest({ block, scope }: BlockInstance, seemsOurs: boolean): Yield {
  const value = argument(block, MANIFEST_ARGUMENTS.get(block.labels[0] ?? '') ?? '', scope);
  if (!value) return {};
  const outline = outlined(value);
  const isFile = block.labels[0] === 'local_file';
  if (isFile && outline.kind === 'string' && !isOpaque(value) && !holdsManifests(outline.value)) {
    const why = 'It writes a file that may give Karpenter its objects or its values.';
    return holdsObjects(outline.value) || holdsValues(outline.value)
      ? notRead(value, holdsFields(outline.value), why)
      : {};
  }
  const diagnostics: Diagnostic[] = [];
  const read = (): Located<ValueMap>[] | undefined => {
    if (outline.kind === 'string') return documentsOfText(outline, block, diagnostics);
    const located = isMapping(outline) ? toLocated(outline) : undefined;
    return (
      located && objectsIn({ ...located, value: isMap(located.value) ? sentObject(located.value) : located.value })
    );
  };
  const documents = scope.host.budget.unclocked(read);
  if (!documents) {
    if (outline.kind !== 'string' || !holdsObjects(outline.value)) return {};
    if (!isKnown(value)) return notRead(value, true);
    return {
      ...notRead(value, true, `Its ${isFile ? 'content' : 'yaml_body'} is not valid YAML.`),
      errors: diagnostics,
    };
  }
  const isUnnamed = ({ value: { kind } }: Located<ValueMap>): boolean => typeof kind !== 'string' || holdsUnknown(kind);
  if (!isKnown(value) && documents.every(isUnnamed)) return isFile && !seemsOurs ? {} : notRead(value, seemsOurs);
  if (!documents.some(concernsNodes)) return { documents: documents.filter((each) => !holdsUnknown(each.value)) };
  const problems = gapsOf([value]).filter((gap) => gap.kind === 'problem');
  if (problems.length === 0) return { documents, diagnostics };
  // What stands in for a part that was not evaluated must raise no error of its own.
  const whole = scope.host.budget.unclocked(() => documents.filter(passesSchema));
  if (whole.length < documents.length || !problems.every(({ assumed }) => assumed))
    return { ...notRead(value, true), documents: whole };
  const notes = problems.map(({ diagnostic: { origin } }) =>
    diagnostic(codes.assumed, {
      origin,
      message:
        'The files do not say whether this condition holds, so the object was checked with the text that it adds.',
    }),
  );
  const assumptions = problems.map(({ assumed = [] }) => assumed.map(identityOf));
  const digest = digestOf(assumptions, documents.map(selectorsOf));
  return { ...notRead(value, false), digest, documents, diagnostics: [...diagnostics, ...notes] };
}
