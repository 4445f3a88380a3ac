// Checks what was found under paths that are no configs: each cluster on its own.

import { dirname, resolve } from 'node:path';
import { asWarning, diagnostic, hasErrors, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Origin } from '../../base/diagnostics/origin.js';
import { displayPath } from '../../base/files/read.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { isIgnored } from '../../compiler/check/present.js';
import { WORKLOAD_CODES } from '../../compiler/check/topology/index.js';
import { analyze } from '../../compiler/compile.js';
import { codes as configCodes } from '../../compiler/config/codes.js';
import { clustersOf } from '../../sources/clusters.js';
import { codes as sourceCodes } from '../../sources/codes.js';
import type { Found } from '../../sources/find.js';
import type { ControllerRelease, Source } from '../../sources/form.js';
import { concernsNodes, identityOf } from '../../sources/plain.js';
import { chosenEnvironments } from '../environments.js';
import { diagnosticsOf, environmentsOf, lacksInput, unreadReport } from '../finding.js';
import { validateConfig } from './config.js';
import { labelled, validationOf, type Checking, type Validation } from './result.js';

const NEED_ALL_OBJECTS = ['workload-no-pool', 'missing-node-class'];

/** Files of one folder that define the same object may be for several clusters, or a mistake. */
function twinWarnings(sources: readonly Source[]): Diagnostic[] {
  const first = new Map<string, { path: string; document: Located<ValueMap> }>();
  const nameOf = ({ locate }: Located<ValueMap>): Origin | undefined => locate(['metadata', 'name']).origin;
  return sources.flatMap(({ path, documents, isPlain }) =>
    (isPlain ? documents : []).flatMap((document) => {
      const object = identityOf(document);
      // A pool of EKS Auto Mode and its namesake for Karpenter's own controller are alternatives.
      const isAutoMode = getPath(document.value, ['spec', 'template', 'spec', 'nodeClassRef', 'kind']) === 'NodeClass';
      const key = `${dirname(path)}\n${object}\n${isAutoMode}`;
      const earlier = first.get(key);
      if (!earlier) first.set(key, { path, document });
      const origin =
        object !== undefined && !holdsUnknown(object) && earlier && earlier.path !== path && nameOf(earlier.document);
      if (!origin) return [];
      return diagnostic(configCodes.duplicateDocument, {
        ...document.locate(['metadata', 'name']),
        severity: 'warning',
        object,
        message: `${object} is also defined at ${describeOrigin(origin)}. In one cluster, the later one wins.`,
        fix: "Remove one, or give karpctl one cluster's manifests at a time.",
      });
    }),
  );
}

/** What reading gave: its problems, and the files that it had to leave though they may be right. */
export function validateReading(all: readonly Found[], { ignore = [], schemaOnly }: Checking): Validation {
  const unread = all.flatMap((found) => found.unread).filter(({ onlyIfChanged }) => !onlyIfChanged);
  const twins = schemaOnly ? [] : twinWarnings(all.flatMap(({ sources }) => sources));
  const diagnostics = [...all.flatMap(diagnosticsOf), ...unread.flatMap(({ errors }) => errors ?? []), ...twins];
  return {
    diagnostics: diagnostics.filter((each) => !isIgnored(each, { ignore })),
    checked: [],
    unread: unread.filter(({ errors }) => !errors).map(unreadReport),
  };
}

function olderControllerNotes(controller: ControllerRelease | undefined): Diagnostic[] {
  const { version } = controller ?? {};
  if (!version || !/^v?0\./.test(version.value)) return [];
  const message = `karpctl knows Karpenter 1, and this is ${version.value}. Its pools and classes were checked as for 1.0.`;
  return [diagnostic(sourceCodes.olderController, { origin: version.locate([]).origin, message })];
}

/** Workloads that an argument of their own names are checked against every cluster. Beside a config, it judges them. */
export async function validateClusters(
  all: readonly Found[],
  besideConfig: boolean,
  options: Checking,
): Promise<[name: string, validation: Validation][]> {
  const { karpenterVersion, ignore = [], strict, schemaOnly, policies } = options;
  const left = besideConfig ? [...WORKLOAD_CODES].map((code) => ({ code })) : [];
  // What was not read may hold the pool that a workload needs, or the class that a pool does.
  const isPartial = all.some(({ unread }) => unread.some(({ onlyIfChanged }) => !onlyIfChanged));
  const unsure = isPartial ? NEED_ALL_OBJECTS.map((code) => ({ code })) : [];
  const shared = { karpenterVersion, ignore: [...ignore, ...left, ...unsure], strict, schemaOnly, policies };
  const hasObjects = ({ sources }: Found): boolean =>
    sources.some(({ documents, controller }) => controller !== undefined || documents.some(concernsNodes));
  const loose = all
    .filter((found) => !hasObjects(found))
    .flatMap(({ sources }) => sources.flatMap(({ documents }) => documents));
  const clusters = clustersOf([{ root: resolve(), sources: all.filter(hasObjects).flatMap(({ sources }) => sources) }]);
  const runs: [string, Validation][] = [];
  for (const { label, revisions } of clusters.length > 0 ? clusters : [{ label: undefined, revisions: [] }]) {
    const [found] = revisions;
    const cluster = { ...found, documents: [...(found?.documents ?? []), ...loose] };
    const notes = karpenterVersion === undefined ? olderControllerNotes(found?.controller) : [];
    // The charts before 1.0 read other values.
    const controller = notes.length > 0 ? { version: found?.controller?.version } : found?.controller;
    const validation = validationOf(
      await analyze({ ...shared, found: { ...cluster, controller }, advises: true }),
      options,
    );
    const checked = validation.checked.filter(({ objects }) => objects.length > 0);
    // As the repository stands, nothing applies what is switched off.
    const own = found?.isAssumed && !strict ? validation.diagnostics.map(asWarning) : validation.diagnostics;
    const diagnostics = [...notes.filter((each) => !isIgnored(each, { ignore })), ...own];
    runs.push([label ?? 'manifests', { diagnostics, checked }]);
  }
  return runs;
}

/** A config below the path. Nobody chose an environment for it, or gave it the variables that it may need. */
export async function validateFound({ path, config }: Source, options: Checking): Promise<Validation> {
  const own = { ...options, config: path, block: config?.block };
  const environments = await environmentsOf(own);
  const envs = chosenEnvironments(options, environments).filter((name) => environments.includes(name));
  const allEnvs = envs.length === 0 && environments.length > 0;
  const validation = await validateConfig({ ...own, env: undefined, envs, allEnvs });
  const reason = hasErrors(validation.diagnostics) ? lacksInput(validation.diagnostics) : undefined;
  if (reason !== undefined) return { diagnostics: [], checked: [], unread: [unreadReport({ file: path, reason })] };
  return labelled(validation, displayPath(path));
}
