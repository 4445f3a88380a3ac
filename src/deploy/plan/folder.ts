import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { codes } from '../../clients/terraform/codes.js';
import { IMPORTS_FILE } from '../../clients/terraform/terraform.js';
import type { Rendered } from './rendered.js';

/** The hash of each file, by its path in the output folder. */
export type Fingerprint = Readonly<Record<string, string>>;

const CHARTS = ['chart', 'workloads', 'provisioner', 'manifests'];

/** What Terraform reads in its folder, as against its state, its lock file and its providers. */
const TERRAFORM_INPUT = /\.((tf|tofu|tfvars)(\.json)?|ya?ml)$/;

function filesIn(folder: string, part: string, recursive: boolean): string[] {
  if (!existsSync(join(folder, part))) return [];
  return readdirSync(join(folder, part), { recursive, encoding: 'utf8' })
    .map((name) => `${part}/${name.replaceAll('\\', '/')}`)
    .filter((path) => statSync(join(folder, path), { throwIfNoEntry: false })?.isFile());
}

export function sha256(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex');
}

export function fingerprint(folder: string): Fingerprint {
  const inputs = filesIn(folder, 'terraform', false).filter((path) => TERRAFORM_INPUT.test(path));
  const paths = [...CHARTS.flatMap((part) => filesIn(folder, part, true)), ...inputs];
  const hash = (path: string): string => sha256(readFileSync(join(folder, path)));
  return Object.fromEntries(paths.filter((path) => !path.endsWith(IMPORTS_FILE)).map((path) => [path, hash(path)]));
}

/** The paths of the files that karpctl did not render. It fails where one that it did is no longer as it was written. */
export function foreignFiles(found: Fingerprint, { files }: Rendered): string[] {
  const changed = [...files].filter(([path, text]) => found[path] !== sha256(text)).map(([path]) => path);
  if (changed.length === 0) return Object.keys(found).filter((path) => !files.has(path));
  throw failure(codes.stalePlan, {
    message: `The output folder has changed since this run rendered it: ${listed(changed.sort(), 'and', 4)}.`,
    fix: 'Run the command again, and let nothing write to its output folder meanwhile.',
  });
}

/** Helm reads a chart when the plan is applied, not when it is made, so an edit in between would go in unseen. */
export function checkUnchanged(folder: string, planned: Fingerprint): void {
  const now = fingerprint(folder);
  const changed = Object.keys({ ...planned, ...now }).filter((path) => planned[path] !== now[path]);
  if (changed.length === 0) return;
  throw failure(
    codes.stalePlan,
    Object.keys(now).length === 0
      ? {
          message: `The plan's output folder, ${displayPath(folder)}, is not there.`,
          fix: 'Run "karpctl render" with the flags that the plan was made with, or name the folder with --output.',
        }
      : {
          message: `The output folder has changed since the plan was made: ${listed(changed.sort(), 'and', 4)}.`,
          fix: 'Make a new plan.',
        },
  );
}
