// Provisioners and AWSNodeTemplates are no mistake beside a controller that still serves them.

import { resolve } from 'node:path';
import type { Located } from '../base/diagnostics/origin.js';
import type { ValueMap } from '../base/tree.js';
import { digestOf } from '../formats/hcl/language/digest.js';
import type { Source, Unread } from './form.js';

const SERVES_ALPHA = /^v?0\.([12]?\d|3[0-2])\./;
const REASON =
  "It is in the alpha API of Karpenter 0.32 and earlier, which karpctl does not read. Karpenter's karpenter-convert turns it into v1beta1.";

function isAlpha({ value: { apiVersion } }: Located<ValueMap>): boolean {
  return typeof apiVersion === 'string' && /^karpenter\.(sh\/v1alpha5|k8s\.aws\/v1alpha1)$/.test(apiVersion);
}

export function withoutAlpha(sources: readonly Source[]): { sources: readonly Source[]; unread: Unread[] } {
  if (!sources.some(({ controller }) => SERVES_ALPHA.test(controller?.version?.value ?? '')))
    return { sources, unread: [] };
  const unread = sources.flatMap(({ path, documents }) =>
    documents.filter(isAlpha).map(({ value, locate }): Unread => {
      const { origin } = locate([]);
      return {
        file: origin?.kind === 'file' ? resolve(origin.file.path) : path,
        reason: REASON,
        digest: digestOf(value),
      };
    }),
  );
  return {
    sources: sources.map((source) => ({ ...source, documents: source.documents.filter((each) => !isAlpha(each)) })),
    unread,
  };
}
