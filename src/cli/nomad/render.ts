import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { codes } from '../../actions/codes.js';
import { diagnostic, failure } from '../../base/diagnostics/diagnostic.js';
import { count } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { CONFIG_NAMES, defaultOutputFolder } from '../../compiler/config/find.js';
import { scalerPolicyFiles } from '../../compiler/emit/terraform/scaler-policy.js';
import { writeOutputs } from '../../compiler/emit/write-output.js';
import { resolveVersion } from '../../karpenter/version.js';
import { policyInputs } from '../../nomad/policy.js';
import { compileOptions, printDiagnostics, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { checkCluster, loadPools, refuseConfigOptions } from './load.js';

interface Flags extends CompileFlags {
  readonly cluster?: string;
  readonly output?: string;
  readonly stdout?: boolean;
  readonly allEnvs?: boolean;
}

/** In a cluster's folder the policy would replace the cluster's files, and the next apply would destroy Karpenter. */
function outputFolder(path: string, flag: string | undefined): string {
  const beside = dirname(resolve(path));
  const folder = flag === undefined ? defaultOutputFolder({ folder: beside, environment: undefined }) : resolve(flag);
  const isClaimed = flag === undefined && CONFIG_NAMES.some((name) => existsSync(join(beside, name)));
  if (!isClaimed && !existsSync(join(folder, 'chart'))) return folder;
  throw failure(codes.usage, {
    message: `${displayPath(folder)} is the output folder of a cluster's config, whose Terraform the policy would replace.`,
    fix: 'Choose another folder with -o.',
  });
}

/** `render` for a pool file: the IAM policy of the scaler's host. */
export function renderPools(path: string, flags: Flags, io: Io): void {
  const { cluster, allEnvs } = flags;
  const options = compileOptions(path, flags);
  refuseConfigOptions({ ...options, allEnvs });
  if (cluster === undefined) {
    throw failure(codes.usage, {
      message: "The policy for a Nomad pool file is tied to the cluster's name.",
      fix: "Add --cluster with the id of the scaler's Nomad job.",
    });
  }
  checkCluster(cluster, io);
  const pools = loadPools(path, options, io);
  const files = scalerPolicyFiles(policyInputs(cluster, pools));
  if (flags.stdout) return io.out.write(files.map(({ text }) => text).join('\n'));

  const folder = outputFolder(path, flags.output);
  const karpenterVersion = resolveVersion(undefined, {}, () => undefined).release;
  writeOutputs(new Map([[folder, { files, secrets: [], karpenterVersion }]]), (code, problem) =>
    printDiagnostics([diagnostic(code, problem)], io),
  );
  io.out.write(`Rendered the IAM policy for ${count(pools.length, 'pool')} into ${displayPath(folder)}\n`);
}
