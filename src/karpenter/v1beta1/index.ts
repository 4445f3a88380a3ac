// v1beta1 documents as v1, by Karpenter's migration guide and the conversion webhooks of its release 1.0.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { CLASS, POOL } from '../fields.js';
import { codes } from './codes.js';
import { documentId, edited, type Document } from '../document.js';
import { reportCompatibility } from './annotations.js';
import { moveKubelets } from './kubelet.js';
import { convertClass } from './node-class.js';
import { convertPool } from './node-pool.js';
import type { Conversion, Purpose } from './conversion.js';

const CONVERTERS = [
  { ...POOL, convert: convertPool },
  { ...CLASS, convert: convertClass },
];

/** The same documents with each v1beta1 pool and class as v1, and any class that their kubelet settings need. */
export function convertDocuments(documents: readonly Document[], purpose: Purpose, report: Report): Document[] {
  const betaPools = new Set<Document>();
  const converted = documents.map((document) => {
    const { value, locate } = document;
    const converter = CONVERTERS.find(
      ({ kind, apiVersion }) => value.kind === kind && value.apiVersion === `${apiVersion}beta1`,
    );
    const reportOn: Report = (code, problem) => report(code, { object: documentId(document), ...problem });
    if (!converter) {
      reportCompatibility(document, reportOn);
      return document;
    }
    const conversion: Conversion = { purpose, changes: [], report: reportOn };
    const result = converter.convert(edited(document, ['apiVersion'], converter.apiVersion), conversion);
    const { changes } = conversion;
    reportOn(codes.converted, {
      ...locate(['apiVersion']),
      message: `${documentId(document)} is read as v1${changes.length > 0 ? `: ${listed(changes)}` : ''}.`,
      fix: purpose === 'resources' ? 'To convert it for good, run "karpctl import" on these files.' : undefined,
    });
    if (value.kind === POOL.kind) betaPools.add(result);
    return result;
  });
  return betaPools.size > 0 ? moveKubelets(converted, betaPools, purpose, report) : converted;
}
