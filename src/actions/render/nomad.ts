import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { displayPath } from '../../base/files/read.js';
import { CONFIG_NAMES, defaultOutputFolder } from '../../compiler/config/find.js';
import { scalerPolicyFiles } from '../../compiler/emit/terraform/scaler-policy.js';
import { writeOutputs } from '../../compiler/emit/write-output.js';
import { resolveVersion } from '../../karpenter/version.js';
import { policyInputs } from '../../nomad/policy.js';
import { misuse } from '../codes.js';
import { reporter, type Host } from '../host.js';
import { checkCluster, loadPools, refuseConfigOptions } from '../pool/load.js';
import type { RenderOptions, RenderResult } from './index.js';

/** In a cluster's folder the policy would replace the cluster's files, and the next apply would destroy Karpenter. */
function outputFolder(path: string, flag: string | undefined): string {
  const beside = dirname(resolve(path));
  const folder = flag === undefined ? defaultOutputFolder({ folder: beside, environment: undefined }) : resolve(flag);
  const isClaimed = flag === undefined && CONFIG_NAMES.some((name) => existsSync(join(beside, name)));
  if (!isClaimed && !existsSync(join(folder, 'chart'))) return folder;
  throw misuse(
    `${displayPath(folder)} is the output folder of a cluster's config, whose Terraform the policy would replace.`,
    'Choose another folder with -o.',
  );
}

/** `render` for a pool file: the IAM policy of the scaler's host. */
export function renderPools(path: string, options: RenderOptions, host: Host): RenderResult {
  const { cluster } = options;
  refuseConfigOptions(options);
  if (cluster === undefined) {
    throw misuse(
      "The policy for a Nomad pool file is tied to the cluster's name.",
      "Add --cluster with the id of the scaler's Nomad job.",
    );
  }
  checkCluster(cluster, host);
  const pools = loadPools(path, options, host);
  const files = scalerPolicyFiles(policyInputs(cluster, pools));
  if (options.stdout) return { kind: 'text', text: files.map(({ text }) => text).join('\n') };

  const folder = outputFolder(path, options.output);
  const karpenterVersion = resolveVersion(undefined, {}, () => undefined).release;
  writeOutputs(new Map([[folder, { files, secrets: [], karpenterVersion }]]), reporter(host));
  return { kind: 'policy', folder, pools: pools.length };
}
