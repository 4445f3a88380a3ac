// A saved plan is one line that marks it, one line of JSON, and then Terraform's own plan file. That is a ZIP
// archive, which is read from its end, so `terraform show` takes the whole file too.

import { closeSync, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { KubeObject } from '../../karpenter/types.js';
import { writeCause, writeFiles } from '../../base/files/write.js';
import { packageVersion } from '../../base/package-files.js';
import { codes } from '../codes.js';
import type { Target } from '../target.js';
import { sha256 } from './folder.js';
import type { Proposal } from './propose.js';

const MARK = 'karpctl-plan ';
const ZIP_MARK = 'PK\u0003\u0004';

/** It rises only where an earlier karpctl would misjudge a plan. A plan that states none has the first. */
export const PLAN_FORMAT = 2;

export interface SavedPlan {
  readonly format: number;
  readonly target: Target;
  readonly proposal: Proposal;
  /** The output folder. */
  readonly folder: string;
  /** The command of the engine that made it. No other can apply it. */
  readonly engine: string;
  /** Whether it undoes hand edits. */
  readonly revertEdits: boolean;
  readonly file: Buffer;
}

type Header = Omit<SavedPlan, 'file' | 'format'> & { format?: number; relativeFolder: string };

/** Writes the plan whole or not at all, and for its owner alone, since it holds sensitive values. */
export function savePlan(path: string, { file, ...plan }: Omit<SavedPlan, 'format'>): void {
  const header: Header = {
    ...plan,
    format: PLAN_FORMAT,
    folder: resolve(plan.folder),
    relativeFolder: relative('.', plan.folder),
  };
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), file]);
  const mark = Buffer.from(`${MARK}${packageVersion()} ${sha256(body)}\n`);
  writeFiles(new Map([[path, Buffer.concat([mark, body])]]), {
    mode: 0o600,
    makeFolders: false,
    fault: (_, error) =>
      failure(codes.invalidPlan, {
        message: `The plan cannot be written to ${path}: ${writeCause(error)}.`,
        fix: 'Give --out a file in a folder that exists, has room, and that you may write to.',
      }),
  });
}

/** Whether a path is a plan, ours or Terraform's, and so not a config. */
export function isPlanFile(path: string): boolean {
  const start = Buffer.alloc(MARK.length);
  try {
    const descriptor = openSync(path, 'r');
    try {
      readSync(descriptor, start, 0, start.length, 0);
    } finally {
      closeSync(descriptor);
    }
  } catch {
    return false;
  }
  return [MARK, ZIP_MARK].some((mark) => start.toString('latin1').startsWith(mark));
}

function unusable(path: string, fault: string): KarpctlError {
  return failure(codes.invalidPlan, { message: `${path} ${fault}.`, fix: 'Make a new one with "karpctl plan --out".' });
}

/** The config's lines are not saved, so nothing can be located in a saved plan. */
function unlocated(objects: readonly Located<KubeObject>[]): Located<KubeObject>[] {
  return objects.map(({ value }) => ({ value, locate: () => ({}) }));
}

export function loadPlan(path: string): SavedPlan {
  const bytes = readFileSync(path);
  const markEnd = bytes.indexOf('\n') + 1;
  const mark = bytes.subarray(0, markEnd).toString();
  if (!mark.startsWith(MARK)) throw unusable(path, 'was not saved by karpctl, so its effect on nodes cannot be judged');
  const [version, hash] = mark.slice(MARK.length).trim().split(' ');
  const body = bytes.subarray(markEnd);
  if (hash !== sha256(body)) throw unusable(path, 'is damaged');

  const headerEnd = body.indexOf('\n') + 1;
  const header = JSON.parse(body.subarray(0, headerEnd).toString()) as Header;
  const { format = 1, relativeFolder, folder, target, ...plan } = header;
  if (format > PLAN_FORMAT)
    throw unusable(path, `was saved by karpctl ${version}, in a format that ${packageVersion()} does not read`);
  return {
    ...plan,
    format,
    target: { ...target, objects: unlocated(target.objects), workloads: unlocated(target.workloads) },
    // A later CI job has the same checkout, but maybe at another path.
    folder: existsSync(resolve(relativeFolder, 'terraform')) || !existsSync(folder) ? resolve(relativeFolder) : folder,
    file: body.subarray(headerEnd),
  };
}
