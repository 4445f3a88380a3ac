import type { Config } from '../../config/config.js';
import { completeBetaImages } from '../../../karpenter/v1beta1/image.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { Schema } from '../../../karpenter/schema/index.js';
import type { ValueMap } from '../../../base/tree.js';
import { compatEdit } from './compat.js';
import { editEntries } from './entries.js';
import { readEntryForms } from './entry-forms.js';
import { standardize } from './standardize.js';

/** From the exact merge to values in their standard spelling. Without `repair`, only `compat` and nulls apply. */
export function readValues(
  merged: Located<ValueMap>,
  config: Config,
  schema: Schema,
  repair: boolean,
  report: Report,
): Located<ValueMap> {
  let values = merged;
  if (config.compat || config.syntax === 'hcl') values = editEntries(values, compatEdit(config), report);
  if (repair) values = editEntries(values, readEntryForms, report);
  if (config.documents.some(({ betaImage }) => betaImage)) {
    values = editEntries(values, completeBetaImages(config.documents), report);
  }
  return { value: standardize(values, schema, repair, report), locate: values.locate };
}
