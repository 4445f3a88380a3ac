import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasPlaceholder } from '../../analysis/impact/spelling.js';
import {
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Code,
  type Diagnostic,
  type Problem,
  type Report,
} from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { displayPath, readSource } from '../../base/files/read.js';
import { getPath, type ValueMap } from '../../base/tree.js';
import type { CompileOptions } from '../../compiler/compile.js';
import { codes as configCodes } from '../../compiler/config/codes.js';
import { fleetOf, reportTwins, withoutNulls } from '../../compiler/lower/manifests.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import { checkObject, isKarpenterObject } from '../../karpenter/schema/index.js';
import { versionOfManifests } from '../../karpenter/schema/unstated-version.js';
import type { KubeObject } from '../../karpenter/types.js';
import { resolveVersion, type KarpenterVersion } from '../../karpenter/version.js';
import { readManifests } from '../../sources/manifests.js';
import type { Input } from './input.js';

/** Whether a problem is only that a placeholder stands where the API server wants a number or a pattern. */
function isAboutPlaceholder({ value }: Located<ValueMap>, code: Code, { path = [] }: Problem): boolean {
  const namesObject = path[0] !== 'spec' && path[1] !== 'labels' && path[1] !== 'annotations';
  return !namesObject && code !== schemaCodes.missingField && hasPlaceholder(getPath(value, path));
}

/** The CRDs refuse a taint's empty value, but Karpenter would take it for none, so the comparison can go on. */
function isEmptyTaintValue({ value }: Located<ValueMap>, { path = [] }: Problem): boolean {
  return /^(startupT|t)aints$/.test(String(path[3])) && path[5] === 'value' && getPath(value, path) === '';
}

function readObjects(paths: readonly string[], stated: KarpenterVersion | undefined, report: Report): Input['side'] {
  const documents = readManifests(paths, report);
  const version = stated ?? versionOfManifests(documents, report);
  // A values file would otherwise read as a cluster without pools.
  if (documents.length > 0 && documents.every(({ value }) => value.kind === undefined)) {
    report(schemaCodes.noKarpenterObjects, {
      ...documents[0]?.locate([]),
      severity: 'error',
      message: 'This is neither a config nor a Kubernetes manifest.',
      fix: 'Name a config, an output folder or manifests. For a values file, name the config that lists it.',
    });
  }
  const objects = documents.filter(({ value }) => isKarpenterObject(value) || hasPlaceholder(value.kind));
  const valid = objects.filter((object) => {
    let isValid = true;
    checkObject(object, version, (code, problem) => {
      if (isAboutPlaceholder(object, code, problem)) return;
      const severity = isEmptyTaintValue(object, problem) ? 'warning' : (problem.severity ?? code.severity);
      isValid &&= severity !== 'error';
      report(code, { ...problem, severity });
    });
    return isValid;
  });
  const fleet = fleetOf(
    valid.map(({ value, locate }) => ({ value: withoutNulls(value), locate })),
    () => true,
  );
  // Of two objects with one name, the comparison would see only one.
  reportTwins(fleet, (code, problem) => report(code, { ...problem, severity: 'error' }));
  return fleet;
}

function inputOf(paths: readonly string[], stated: { text: string; site: Site } | undefined): Input {
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  const version = stated && resolveVersion(stated.text, stated.site, report);
  const { nodePools, nodeClasses, extras } = readObjects(paths, version, report);
  if (hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return { side: { nodePools, nodeClasses, extras, version, versionSite: stated?.site }, diagnostics };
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
