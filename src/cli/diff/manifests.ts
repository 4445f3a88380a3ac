import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { CompileOptions } from '../../compile.js';
import { codes as configCodes } from '../../config/codes.js';
import { OUTPUT_RECORD } from '../../config/find.js';
import { readManifests } from '../../config/manifests.js';
import {
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../../diagnostics/diagnostic.js';
import type { Located, Site } from '../../diagnostics/origin.js';
import { listed } from '../../diagnostics/wording.js';
import { hasPlaceholder } from '../../impact/spelling.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import { checkObject, isKarpenterObject } from '../../karpenter/schema/index.js';
import type { KubeObject } from '../../karpenter/types.js';
import { karpenterVersion, resolveVersion, type KarpenterVersion } from '../../karpenter/version.js';
import { fleetFromManifests, fleetOf, withoutNulls } from '../../lower/manifests.js';
import { displayPath, readSource } from '../../values/source.js';
import { getPath, type ValueMap } from '../../values/value.js';
import { readYaml } from '../../values/yaml/read.js';
import type { Input } from './input.js';

/** A placeholder may stand where the API server wants a number or a pattern. That is no fault of the object's. */
function isValidBesidesPlaceholders(object: Located<ValueMap>, version: KarpenterVersion, report: Report): boolean {
  let isValid = true;
  checkObject(object, version, (code, problem) => {
    if (code !== schemaCodes.missingField && hasPlaceholder(getPath(object.value, problem.path ?? []))) return;
    if ((problem.severity ?? code.severity) === 'error') isValid = false;
    report(code, problem);
  });
  return isValid;
}

function readObjects(paths: readonly string[], version: KarpenterVersion, report: Report): Input['side'] {
  const documents = readManifests(paths, report);
  const isMasked = ({ value }: Located<ValueMap>): boolean => isKarpenterObject(value) && hasPlaceholder(value);
  const masked = documents.filter(isMasked).map(({ value, locate }) => ({ value: withoutNulls(value), locate }));
  const fleets = [
    fleetFromManifests(
      documents.filter((each) => !isMasked(each)),
      version,
      report,
    ),
    fleetOf(masked, (object) => isValidBesidesPlaceholders(object, version, report)),
  ];
  // A values file would otherwise read as a cluster without pools.
  if (documents.length > 0 && documents.every(({ value }) => value.kind === undefined)) {
    report(schemaCodes.noKarpenterObjects, {
      ...documents[0]?.locate([]),
      severity: 'error',
      message: 'This is neither a config nor a Kubernetes manifest.',
      fix: 'Name a config, an output folder or manifests. For a values file, name the config that lists it.',
    });
  }
  return {
    nodePools: fleets.flatMap(({ nodePools }) => nodePools),
    nodeClasses: fleets.flatMap(({ nodeClasses }) => nodeClasses),
    extras: fleets.flatMap(({ extras }) => extras),
  };
}

function inputOf(paths: readonly string[], stated: { text: string; site: Site } | undefined): Input {
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  const version = stated && resolveVersion(stated.text, stated.site, report);
  const objects = readObjects(paths, version ?? karpenterVersion(), report);
  // Of two objects with one name, the comparison would see only one.
  const judged = diagnostics.map((each): Diagnostic =>
    each.code === configCodes.duplicateDocument.name ? { ...each, severity: 'error' } : each,
  );
  if (hasErrors(judged)) throw new KarpctlError(judged);
  return { side: { ...objects, version, versionSite: stated?.site }, diagnostics };
}

/** Plain manifests do not say which Karpenter runs them, so only the flag can. */
export function manifestsInput(path: string, { karpenterVersion: text }: CompileOptions): Input {
  const site: Site = { origin: { kind: 'flag', flag: `--karpenter-version ${text}` } };
  return inputOf([path], text === undefined ? undefined : { text, site });
}

/** The output folder that a path means: its own, or that of an environment inside it. */
export function findOutput(folder: string, env: string | undefined): string | undefined {
  const isOutput = (...names: string[]): boolean => existsSync(join(folder, ...names, OUTPUT_RECORD));
  if (env !== undefined && isOutput(env)) return join(folder, env);
  if (isOutput()) return folder;
  const environments = readdirSync(folder).filter((name) => isOutput(name));
  if (environments.length === 0) return undefined;
  throw failure(configCodes.unknownEnvironment, {
    message: `${displayPath(folder)} holds the output of ${listed(environments)}${env === undefined ? '' : `, but not of ${env}`}.`,
    fix: 'Choose one with --env.',
  });
}

/** What `render` wrote. A file that its record lists must be there, or its pools would seem deleted. */
export function outputInput(folder: string): Input {
  const [record] = readYaml(readSource(join(folder, OUTPUT_RECORD)));
  const listedFiles = Object.keys(getPath(record?.value, ['files']) ?? {});
  const paths = (...names: string[]): string[] =>
    names
      .map((name) => `manifests/${name}.yaml`)
      .filter((file) => listedFiles.includes(file) || existsSync(join(folder, file)))
      .map((file) => join(folder, file));
  const text = getPath(record?.value, ['karpenterVersion']);
  const stated = typeof text === 'string' ? { text, site: record?.locate(['karpenterVersion']) ?? {} } : undefined;
  const input = inputOf(paths('ec2nodeclasses', 'nodepools', 'extras'), stated);
  const workloads = readManifests(paths('workloads'), () => undefined).filter(
    ({ value }) => typeof getPath(value, ['metadata', 'name']) === 'string',
  );
  return { ...input, workloads: workloads as Located<KubeObject>[] };
}
