// From the documents of the sources to the valid v1 objects that the config must render.

import { isAutoModeClass, isAutoModePool, NOT_DEPLOYED } from '../../karpenter/auto-mode.js';
import { documentId, edited, type Document } from '../../karpenter/document.js';
import { isForKarpenter, isWellFormed, SETTING_KIND } from '../config/documents/identify.js';
import { authoredMetadata } from '../config/documents/metadata.js';
import { reportDuplicate } from '../config/documents/read.js';
import { convertDocuments } from '../../karpenter/v1beta1/index.js';
import { ENTRY_KINDS, LOWERED_KEYS, type EntryKind } from '../../karpenter/fields.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { checkObject } from '../../karpenter/schema/index.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { withoutNulls } from '../lower/manifests.js';
import { byText, equal, getPath, withPath, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';

const MANAGED_BY = ['metadata', 'labels', 'app.kubernetes.io/managed-by'];
/** With these still on an object, Argo CD or Flux would take it for its own and prune it. */
const GITOPS_MARKS = /^(argocd\.argoproj\.io\/(tracking-id|instance)|\w+\.toolkit\.fluxcd\.io\/(name|namespace))$/;
const RELEASE_MARKS = /^app\.kubernetes\.io\/(instance|version)$/;

export function entryKindOf({ value }: Document): EntryKind | undefined {
  return ENTRY_KINDS.find(({ kind }) => kind === value.kind);
}

/** The document without the keys that only karpctl knows, such as `placementStrategy`. */
export function stockPart(document: Document): Document {
  const kind = entryKindOf(document);
  const keys: readonly string[] = kind ? LOWERED_KEYS[kind.section] : [];
  return keys.reduce((each, key) => edited(each, ['spec', key], undefined), document);
}

function whyLeftOut({ value }: Document): string | undefined {
  if (value.metadata.deletionTimestamp != null) return 'it is being deleted, and an apply would create it again';
  return getPath(value, MANAGED_BY) === 'eks' ? 'EKS Auto Mode manages it' : undefined;
}

function isWanted(document: Document, report: Report): boolean {
  const id = documentId(document);
  const reason = whyLeftOut(document);
  if (reason === undefined) return true;
  report(codes.leftOut, {
    ...document.locate(['metadata', 'name']),
    object: id,
    message: `${id} is left out: ${reason}.`,
  });
  return false;
}

/** Says in one line that the pools and classes of Auto Mode stay out. It is an error where there are no others. */
export function withoutAutoMode(documents: readonly Located<ValueMap>[], report: Report): readonly Located<ValueMap>[] {
  const isAutoMode = ({ value }: Located<ValueMap>): boolean => isAutoModePool(value) || isAutoModeClass(value);
  const own = documents.filter(isAutoMode);
  const others = documents.filter((each) => !isAutoMode(each));
  const ids = own.map(({ value }) =>
    [value.kind, getPath(value, ['metadata', 'name'])].filter((each) => typeof each === 'string').join('/'),
  );
  const hasOthers = others.some(({ value }) => ENTRY_KINDS.some(({ kind }) => kind === value.kind));
  if (ids.length > 0) {
    report(hasOthers ? codes.leftOut : codes.nothing, {
      message: `${NOT_DEPLOYED}, so it ${hasOthers ? `leaves out ${listed(ids, 'and', 5)}` : 'has nothing to import'}. validate, diff, instances and simulate read these as they are.`,
    });
  }
  return others;
}

function asAuthored(document: Document): Document {
  const { apiVersion, kind, metadata, spec = null } = withoutNulls(document.value);
  const isHelms = getPath(document.value, MANAGED_BY) === 'Helm';
  const own = authoredMetadata(metadata, (key) => GITOPS_MARKS.test(key) || (isHelms && RELEASE_MARKS.test(key)));
  // The API server ignores a namespace on a pool or a class.
  const scoped = entryKindOf(document) ? withPath(own, ['namespace'], undefined) : own;
  return { ...document, value: { apiVersion, kind, metadata: { ...scoped, name: metadata.name }, spec } };
}

/** An object may be given twice, as long as both say the same. */
function distinct(documents: readonly Document[], report: Report): Document[] {
  const byId = new Map<string, Document>();
  for (const document of documents) {
    const earlier = byId.get(documentId(document));
    if (!earlier) byId.set(documentId(document), document);
    else if (!equal(earlier.value, document.value)) reportDuplicate(document, earlier, report);
  }
  return [...byId.values()];
}

function reportSkipped(skipped: readonly Located<ValueMap>[], report: Report): void {
  if (skipped.length === 0) return;
  const kinds = new Set(skipped.map(({ value: { kind } }) => (typeof kind === 'string' ? kind : 'no kind')));
  report(codes.skipped, {
    message: `Skipped ${count(skipped.length, 'document')} that a config does not declare (${listed([...kinds], 'and', 6)}).`,
  });
}

/** The objects to import, by kind and name. Whatever the API server would refuse is reported. */
export function importableObjects(
  documents: readonly Located<ValueMap>[],
  version: KarpenterVersion,
  report: Report,
): Document[] {
  const isDeclared = ({ value }: Located<ValueMap>): boolean => isForKarpenter(value) && value.kind !== 'NodeClaim';
  reportSkipped(
    documents.filter((document) => !isDeclared(document)),
    report,
  );
  const authored = documents
    .filter(isDeclared)
    .filter((document) => isWellFormed(document, report))
    .filter((document) => isWanted(document, report))
    .map(asAuthored);
  const objects = convertDocuments(distinct(authored, report), 'import', report).map(asAuthored);
  for (const object of objects) if (object.value.kind !== SETTING_KIND) checkObject(stockPart(object), version, report);
  return objects.sort((a, b) => byText(documentId(a), documentId(b)));
}
