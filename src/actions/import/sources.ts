import { diagnostic, KarpctlError, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import type { Path } from '../../base/diagnostics/path.js';
import { isMap, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, unknownNames } from '../../base/unknown.js';
import { controllerVersion } from '../../compiler/config/cluster.js';
import { codes } from '../../compiler/importer/codes.js';
import { findSources, type Found } from '../../sources/find.js';
import { readManifests } from '../../sources/manifests.js';
import { concernsNodes } from '../../sources/plain.js';
import { diagnosticsOf, onlyCluster, unreadDiagnostics } from '../finding.js';
import type { ImportConfigOptions } from '../options.js';

function firstUnknown(value: Value | undefined): Path {
  if (!Array.isArray(value) && !isMap(value)) return [];
  const parts: [string | number, Value][] = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  const found = parts.find(([, part]) => holdsUnknown(part));
  return found ? [found[0], ...firstUnknown(found[1])] : [];
}

/** A config is applied as it stands, so a placeholder in it would reach the cluster. */
function unknownErrors({ value, locate }: Located<ValueMap>): Diagnostic[] {
  const names = unknownNames(value);
  if (names.length === 0) return [];
  const error = diagnostic(codes.notFinal, {
    ...locate(firstUnknown(value)),
    severity: 'error',
    message: `This object cannot be imported without the value of ${listed(names, 'and', 5)}.`,
    fix: 'Give each with --var NAME=VALUE, or import what the cluster runs with --cluster.',
  });
  return [error];
}

/** The objects under the sources, in whatever form, and the version of the controller if they state it. */
export async function readSources(
  { sources: paths = [], vars, varFiles }: ImportConfigOptions,
  report: Report,
): Promise<{ documents: Located<ValueMap>[]; version: string | undefined }> {
  const all: Found[] = [];
  const besideConfigs: Located<ValueMap>[] = [];
  for (const path of paths) {
    const found = await findSources(path, { vars, varFiles, allWorkloads: true });
    // A config that is to be replaced hides no manifest.
    const isConfig = found.sources.some((source) => source.config && source.path === found.root);
    if (isConfig && !found.sources.some(({ isPlain, config }) => !isPlain && !config))
      besideConfigs.push(...readManifests([path], report));
    else all.push(found);
  }
  for (const { code, ...problem } of all.flatMap((found) => [...diagnosticsOf(found), ...unreadDiagnostics(found)]))
    report({ name: code, severity: problem.severity, summary: '' }, problem);
  const sources = all.flatMap((found) => found.sources);
  // The importer takes an object that plain files give twice, as long as both say the same.
  const isPlain = sources.every((source) => source.isPlain && !source.controller);
  const { documents, controller } = isPlain
    ? { documents: sources.flatMap((source) => source.documents), controller: undefined }
    : onlyCluster(all, paths);
  const errors = documents.filter(concernsNodes).flatMap(unknownErrors);
  if (errors.length > 0) throw new KarpctlError(errors);
  return {
    documents: [...besideConfigs, ...documents],
    version: controllerVersion(controller)?.value,
  };
}
