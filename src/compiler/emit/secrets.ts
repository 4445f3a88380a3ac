import { createHash } from 'node:crypto';
import { hasSecrets, type Config } from '../config/config.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { maskSensitive, sensitiveLeaves } from '../../formats/helm-values/sensitive.js';
import type { ValueMap } from '../../base/tree.js';
import type { Secret } from './output.js';

/** A Terraform variable's name that reads like the path. A hash keeps apart the paths that would read alike. */
export function secretVariable(release: Secret['release'], path: Path): string {
  const isPlain = path.every((step) => typeof step === 'number' || /^[A-Za-z][A-Za-z0-9]*$/.test(step));
  const words = [release, ...path].join('_').replace(/[^A-Za-z0-9]+/g, '_');
  return isPlain ? words : `${words}_${createHash('sha256').update(formatPath(path)).digest('hex').slice(0, 6)}`;
}

/** Splits a release's final values into what may be written and what only Terraform's variables may hold. */
export function separateSecrets(
  release: Secret['release'],
  values: Located<ValueMap>,
  config: Config,
): { values: ValueMap; secrets: Secret[] } {
  if (!hasSecrets(config)) return { values: values.value, secrets: [] };
  return {
    values: maskSensitive(values),
    secrets: sensitiveLeaves(values).map(({ path, value }) => ({
      release,
      path,
      value,
      variable: secretVariable(release, path),
    })),
  };
}
