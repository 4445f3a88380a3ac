// v1beta1 chose an image by `amiFamily` alone. v1 needs `amiSelectorTerms`, and a family unless they hold an alias.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isOmitted } from '../fields.js';
import { codes } from './codes.js';
import { derived, documentId, edited, type BetaImage, type Document } from '../document.js';

const ALIASED = /^(al2|al2023|bottlerocket|windows20\d\d)$/i;

/** Completes the image fields that lie under `at`: a document's `spec`, or an entry itself. */
export function completeImage<T extends Located<ValueMap>>(holder: T, at: Path, image: BetaImage, report: Report): T {
  const familyPath = [...at, 'amiFamily'];
  const termsPath = [...at, 'amiSelectorTerms'];
  const family = getPath(holder.value, familyPath);
  const terms = getPath(holder.value, termsPath);
  if (isOmitted('amiSelectorTerms', terms)) {
    if (typeof family !== 'string' || !(ALIASED.test(family) || holdsUnknown(family))) return holder;
    const alias = `${holdsUnknown(family) ? family : family.toLowerCase()}@${image.version}`;
    return edited(derived(holder, termsPath, [{ alias }], familyPath), familyPath, undefined);
  }
  if (family != null || !Array.isArray(terms) || terms.some((term) => isMap(term) && term.alias)) return holder;
  if (image.family === undefined) {
    report(codes.behaviourChanges, {
      ...holder.locate(termsPath, 'key'),
      message: 'This v1beta1 class has no amiFamily, so it is read as Custom: Karpenter adds nothing to its user data.',
      fix: 'Set amiFamily to the family of these images, such as AL2023.',
    });
  }
  return derived(holder, familyPath, image.family ?? 'Custom', termsPath);
}

type EntryEdit = (named: { id: string; entry: Located<ValueMap> }, report: Report) => Located<ValueMap>;

/** Completes the entries of v1beta1 classes after the merge, since values may give either field. */
export function completeBetaImages(documents: readonly Document[]): EntryEdit {
  const images = new Map(documents.map((document) => [documentId(document), document.betaImage]));
  return ({ id, entry }, report) => {
    const image = images.get(id);
    const isInSpec = ['amiFamily', 'amiSelectorTerms'].some((key) => getPath(entry.value, ['spec', key]) !== undefined);
    return image && !isInSpec ? completeImage(entry, [], image, report) : entry;
  };
}
