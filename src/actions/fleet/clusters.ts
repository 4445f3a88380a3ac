// What `plan`, `apply` and `destroy` settle for a whole set, before any of its clusters is touched.

import { isAbsolute, join } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { Config } from '../../compiler/config/config.js';
import { DEFAULT_NAMESPACE } from '../../compiler/config/terraform-settings.js';
import { codes } from '../../deploy/codes.js';
import { misuse } from '../codes.js';
import { eachEnvironment } from '../compiling.js';
import type { DeployOptions, EnvironmentOptions } from '../options.js';

/** The options of each environment. Like `render`, each gets a folder of its own below `output`. */
export async function deployRuns<O extends DeployOptions & EnvironmentOptions>(
  options: O,
): Promise<(O & { env: string })[]> {
  const runs = await eachEnvironment(options);
  if (runs.length > 1 && isAbsolute(process.env.TF_DATA_DIR ?? '')) {
    throw misuse(
      "TF_DATA_DIR names one folder, so these environments would overwrite each other's record of the backend.",
      'Unset it, or make it a relative path.',
    );
  }
  const { output } = options;
  return runs.map((run) => (output === undefined ? run : { ...run, output: join(output, run.env) }));
}

/** Environments can be variants of one cluster. Applied in a row, each would undo the one before it. */
export function checkDistinct(configs: readonly Config[]): void {
  const seen = new Map<string, Config>();
  for (const config of configs) {
    const { account, profile, assumeRole, namespace = DEFAULT_NAMESPACE } = config.terraform;
    const where = account ?? assumeRole?.split(':')[4] ?? profile;
    const key = JSON.stringify([config.name, config.region, where, namespace]);
    const twin = seen.get(key);
    if (twin) {
      throw failure(codes.wrongCluster, {
        ...config.locate(['name']),
        message: `The environments "${twin.environment}" and "${config.environment}" are both for the cluster "${config.name}", so one would undo the other.`,
        fix: 'Give each its own name, region or terraform.account, or choose one of them with --env.',
      });
    }
    seen.set(key, config);
  }
}
