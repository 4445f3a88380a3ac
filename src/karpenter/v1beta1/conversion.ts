import type { Report } from '../../base/diagnostics/diagnostic.js';

/** Under `resources`, values can still complete a document. An import has nothing but the documents. */
export type Purpose = 'resources' | 'import';

/** The conversion of one document. */
export interface Conversion {
  readonly purpose: Purpose;
  /** What has changed so far, each as a clause of the note. */
  readonly changes: string[];
  readonly report: Report;
}
