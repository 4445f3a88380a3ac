import { createHash } from 'node:crypto';
import { existsSync, lstatSync, readFileSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { codes as baseCodes } from '../../base/codes.js';
import { diagnostic, failure, KarpctlError, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import { writeJson } from '../../base/json.js';
import { displayPath } from '../../base/files/read.js';
import { byText, isMap } from '../../base/tree.js';
import { codes } from './codes.js';
import type { Output } from './output.js';
import { cannotWrite, writeFiles } from '../../base/files/write.js';

const RECORD_FORMAT = 1;

/** The record is a file that anyone can edit, so a path in it counts only if a render could have written it. */
const OWN_PATH =
  /^(?!.*(\.tfstate|\.terraform))(chart|workloads|provisioner|manifests|terraform)(\/(?!\.\.?(\/|$))[\w.-]+)+$/;

/** Line ends do not count, since Git may have changed them. */
function digest(text: string): string {
  return createHash('sha256').update(text.replaceAll('\r\n', '\n')).digest('hex');
}

function readIfThere(path: string): string | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false }) && readFileSync(path, 'utf8');
  } catch (error) {
    throw cannotWrite(path, error);
  }
}

/** The digest of each file that the last render wrote, by its path in the folder, and the cluster that it was for. */
function readRecord(folder: string): { digests: Map<string, unknown>; cluster?: unknown } {
  const path = join(folder, OUTPUT_RECORD);
  const text = readIfThere(path);
  if (text === undefined) return { digests: new Map() };
  let record: unknown;
  try {
    record = JSON.parse(text);
  } catch {
    record = undefined;
  }
  if (isMap(record) && record.format === RECORD_FORMAT && isMap(record.files)) {
    return {
      digests: new Map(Object.entries(record.files).filter(([name]) => OWN_PATH.test(name))),
      cluster: record.cluster,
    };
  }
  throw failure(baseCodes.cannotWrite, {
    message: `${displayPath(path)} lists what karpctl wrote in this folder, but it is damaged or from a newer karpctl.`,
    fix: 'Restore it, upgrade karpctl, or delete it and the generated files. Keep any Terraform state.',
  });
}

interface Changes {
  readonly writes: Map<string, string>;
  readonly stale: string[];
  readonly conflicts: Diagnostic[];
}

/** A stale folder that is a link would be emptied somewhere else, where its files may be in use. */
function refuseStaleLink(folder: string, name: string, wanted: ReadonlyMap<string, string>): void {
  for (let part = posix.dirname(name); part !== '.'; part = posix.dirname(part)) {
    if (!lstatSync(join(folder, part)).isSymbolicLink()) continue;
    if ([...wanted.keys()].some((each) => each.startsWith(`${part}/`))) return;
    throw failure(baseCodes.cannotWrite, {
      message: `Cannot remove ${displayPath(join(folder, part))}, which is no longer generated: it is a symbolic link.`,
      fix: 'Remove the link yourself.',
    });
  }
}

function findChanges(
  folder: string,
  { files, karpenterVersion, cluster, settings }: Output,
  changes: Changes,
  report: Report,
): void {
  const { digests: recorded, cluster: earlier } = readRecord(folder);
  if (
    typeof earlier === 'string' &&
    earlier !== cluster &&
    existsSync(join(folder, 'terraform', 'terraform.tfstate'))
  ) {
    report(codes.otherCluster, {
      message: `${displayPath(folder)} holds the Terraform state of the cluster "${earlier}", and this output is not for that cluster.`,
      fix: 'Render each cluster into a folder of its own, with -o or --env. Applying here would remove what that state holds.',
    });
  }
  const digests = files
    .map(({ path, text }): [string, string] => [path, digest(text)])
    .sort(([a], [b]) => byText(a, b));
  const record = {
    path: OUTPUT_RECORD,
    text: writeJson({ format: RECORD_FORMAT, cluster, karpenterVersion, settings, files: Object.fromEntries(digests) }),
  };
  const wanted = new Map([...files, record].map(({ path, text }) => [path, text]));
  for (const name of new Set([...recorded.keys(), ...wanted.keys()])) {
    const path = join(folder, ...name.split('/'));
    const [before, after] = [readIfThere(path), wanted.get(name)];
    if (before === after) continue;
    const isOurs = before === undefined || name === OUTPUT_RECORD || digest(before) === recorded.get(name);
    if (after !== undefined) changes.writes.set(path, after);
    else if (isOurs) {
      refuseStaleLink(folder, name, wanted);
      changes.stale.push(path);
    }
    if (isOurs) continue;
    const shown = displayPath(path);
    if (!recorded.has(name)) {
      const fix = 'Rename or remove it, or choose another folder with -o.';
      changes.conflicts.push(
        diagnostic(codes.foreignFile, { message: `${shown} is in the way, and karpctl did not write it.`, fix }),
      );
    } else if (after === undefined) {
      report(codes.editedFile, {
        message: `${shown} is no longer generated, but it was edited, so it stays.`,
        fix: 'Remove it.',
      });
    } else {
      const fix = 'Make the change in the config, or in a file of your own beside it.';
      report(codes.editedFile, { message: `${shown} was edited by hand, so rendering undoes that.`, fix });
    }
  }
}

function removeEmptyFolders(path: string): void {
  try {
    for (let folder = dirname(path); ; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // The first folder that is not empty ends it: at the latest the output folder, which holds the record.
  }
}

/**
 * Finds how to bring output folders up to date, and returns the function that does it, to all of them or to none.
 * That removes only what an earlier render wrote, and never touches another file, such as Terraform's state.
 */
export function prepareOutputs(outputs: ReadonlyMap<string, Output>, report: Report): () => void {
  const changes: Changes = { writes: new Map(), stale: [], conflicts: [] };
  for (const [folder, output] of outputs) findChanges(folder, output, changes, report);
  if (changes.conflicts.length > 0) throw new KarpctlError(changes.conflicts);
  return () => {
    writeFiles(changes.writes, { remove: changes.stale });
    changes.stale.forEach(removeEmptyFolders);
  };
}

export function writeOutputs(outputs: ReadonlyMap<string, Output>, report: Report): void {
  prepareOutputs(outputs, report)();
}
