import { analyzePools } from '../../nomad/index.js';
import type { ValidateOptions, Validation } from '../validation.js';
import { refuseConfigOptions } from './load.js';

/** `validate` for a pool file. Beside a config, the flags for a config are that one's. */
export function validatePools(path: string, options: ValidateOptions, besideConfig: boolean): Validation {
  if (!besideConfig) refuseConfigOptions(options);
  const { diagnostics, pools } = analyzePools(path, { ...options, checks: !options.schemaOnly });
  return { diagnostics, checked: pools ? [{ kinds: pools.map(() => 'Nomad pool') }] : [] };
}
