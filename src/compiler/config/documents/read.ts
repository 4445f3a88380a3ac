import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Site } from '../../../base/diagnostics/origin.js';
import { displayPath, isFolder } from '../../../base/files/read.js';
import type { ValueMap } from '../../../base/tree.js';
import { isAutoModeClass, NOT_DEPLOYED } from '../../../karpenter/auto-mode.js';
import { codes } from '../codes.js';
import { readManifests } from '../../../sources/manifests.js';
import { documentId, type Document } from '../../../karpenter/document.js';
import { isForKarpenter, isWellFormed } from './identify.js';
import { convertDocuments } from '../../../karpenter/v1beta1/index.js';

export type { Document };

export interface DocumentSource {
  readonly path: string;
  readonly namedAt: Site;
  /** Whether the source is an environment's, whose documents take the place of the config's of the same kind and name. */
  readonly overlay: boolean;
}

/** Reads the documents under `resources`, with those of v1beta1 converted. */
export function readDocuments(sources: readonly DocumentSource[], report: Report): Document[] {
  const byId = new Map<string, { document: Document; overlay: boolean }>();
  for (const { path, namedAt, overlay } of sources) {
    const found = readManifests([path], report, namedAt);
    if (found.length === 0 && isFolder(path)) {
      const fix = 'Check the path. Only .yaml, .yml and .json files are read, and no link to a folder is followed.';
      report(codes.noDocuments, { ...namedAt, message: `No document was read from ${displayPath(path)}.`, fix });
    }
    for (const document of found) {
      if (!isForKarpenter(document.value)) {
        reportForeign(document, report);
        continue;
      }
      if (!isWellFormed(document, report)) continue;
      const id = documentId(document);
      const earlier = byId.get(id);
      if (earlier && earlier.overlay === overlay) reportDuplicate(document, earlier.document, report);
      else byId.set(id, { document, overlay });
    }
  }
  const documents = [...byId.values()].map(({ document }) => document);
  return convertDocuments(documents, 'resources', report);
}

export function reportDuplicate(document: Document, earlier: Document, report: Report): void {
  const { origin } = earlier.locate(['metadata', 'name']);
  report(codes.duplicateDocument, {
    ...document.locate(['metadata', 'name']),
    message: `${documentId(document)} is already defined${origin ? ` at ${describeOrigin(origin)}` : ''}.`,
    fix: 'Remove or rename one of them.',
  });
}

function reportForeign({ value, locate }: Located<ValueMap>, report: Report): void {
  if (isAutoModeClass(value)) {
    return report(codes.foreignDocument, {
      ...locate(['kind']),
      message: `${NOT_DEPLOYED}, so this class is left out.`,
    });
  }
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
