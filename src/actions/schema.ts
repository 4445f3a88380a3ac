import { configJsonSchema } from '../compiler/emit/config-schema.js';
import { valuesJsonSchema } from '../compiler/emit/values-schema.js';
import { NEWEST_MINOR } from '../karpenter/version.js';

export function schema({ of }: { of: 'config' | 'values' }): object {
  return of === 'config' ? configJsonSchema() : valuesJsonSchema(NEWEST_MINOR);
}
