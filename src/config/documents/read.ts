import type { Report } from '../../diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Site } from '../../diagnostics/origin.js';
import { didYouMean } from '../../diagnostics/wording.js';
import { describeValue, getPath, isMap, type ValueMap } from '../../values/value.js';
import { codes } from '../codes.js';
import { readManifests } from '../manifests.js';

/** A Kubernetes-style document whose kind and name are known to be there. */
export type Document = Located<ValueMap & { apiVersion: string; kind: string; metadata: ValueMap & { name: string } }>;

export interface DocumentSource {
  readonly path: string;
  readonly namedAt: Site;
  /** It is an environment's, so its documents take the place of the config's of the same kind and name. */
  readonly overlay: boolean;
}

const KARPENTER_API = /^(karpenter\.sh|karpenter\.k8s\.aws)(\/|$)/;
const KARPENTER_KINDS = ['NodePool', 'EC2NodeClass', 'InstanceTypeSetting', 'CapacityBuffer'];
const FIELDS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

function isKarpenters({ apiVersion, kind }: ValueMap): boolean {
  if (typeof apiVersion !== 'string') return KARPENTER_KINDS.some((each) => each === kind);
  // Other projects have a NodePool too.
  return KARPENTER_API.test(apiVersion) || (kind !== 'NodePool' && KARPENTER_KINDS.some((each) => each === kind));
}

function isWellFormed(document: Located<ValueMap>, report: Report): document is Document {
  const { value, locate } = document;
  let wellFormed = true;
  for (const key of Object.keys(value).filter((each) => !FIELDS.includes(each))) {
    const fix = didYouMean(key, FIELDS) ?? 'Indent it under "spec" or "metadata", or remove it.';
    report(codes.invalidDocument, { ...locate([key], 'key'), message: `A document has no field "${key}".`, fix });
    wellFormed = false;
  }
  for (const path of [['apiVersion'], ['kind'], ['metadata', 'name'], ['spec']]) {
    const [field, found] = [path.join('.'), getPath(value, path)];
    if (field === 'spec' ? isMap(found) : typeof found === 'string') continue;
    report(codes.invalidDocument, {
      ...locate(path),
      message: found == null ? `This document has no ${field}.` : `${field} cannot be ${describeValue(found)}.`,
      fix: found == null ? `Add ${field}.` : field === 'spec' ? 'Write it as a map.' : 'Put it in quotes.',
    });
    wellFormed = false;
  }
  return wellFormed;
}

/** Reads the documents under `resources`. */
export function readDocuments(sources: readonly DocumentSource[], report: Report): Document[] {
  const byId = new Map<string, { document: Document; overlay: boolean }>();
  for (const { path, namedAt, overlay } of sources) {
    for (const document of readManifests([path], report, namedAt)) {
      if (!isKarpenters(document.value)) {
        reportForeign(document, report);
        continue;
      }
      if (!isWellFormed(document, report)) continue;
      const id = `${document.value.kind}/${document.value.metadata.name}`;
      const earlier = byId.get(id);
      if (earlier && earlier.overlay === overlay) {
        const { origin } = earlier.document.locate(['metadata', 'name']);
        report(codes.duplicateDocument, {
          ...document.locate(['metadata', 'name']),
          message: `${id} is already defined${origin ? ` at ${describeOrigin(origin)}` : ''}.`,
          fix: 'Remove or rename one of them.',
        });
      } else byId.set(id, { document, overlay });
    }
  }
  return [...byId.values()].map(({ document }) => document);
}

function reportForeign({ value, locate }: Located<ValueMap>, report: Report): void {
  const hasKind = typeof value.kind === 'string';
  report(hasKind ? codes.foreignDocument : codes.invalidDocument, {
    ...locate(['kind']),
    message: hasKind
      ? `This ${value.kind as string} is not one of Karpenter's objects, so it is left out.`
      : 'This document has no kind, so it is not a Kubernetes object.',
    fix: hasKind
      ? 'Check its apiVersion and kind, or deploy it by other means.'
      : 'If it holds chart values, list its file under karpenter.karpenter_resources.values.',
  });
}
