import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { withKubeletNulls } from '../../analysis/impact/by-version.js';
import { hasPlaceholder } from '../../analysis/impact/spelling.js';
import {
  diagnostic,
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Code,
  type Diagnostic,
  type Problem,
} from '../../base/diagnostics/diagnostic.js';
import { locateUnder, type Located, type Site } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { OUTPUT_RECORD } from '../../base/files/output-folder.js';
import { displayPath, readSource } from '../../base/files/read.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import type { CompileOptions } from '../../compiler/compile.js';
import { asV1, controllerVersion } from '../../compiler/config/cluster.js';
import { codes as configCodes } from '../../compiler/config/codes.js';
import { fleetOf, reportTwins, withoutNulls } from '../../compiler/lower/manifests.js';
import { coalesce } from '../../formats/helm-values/coalesce.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { codes as schemaCodes } from '../../karpenter/schema/codes.js';
import { checkObject, isCheckable } from '../../karpenter/schema/index.js';
import { versionOfManifests } from '../../karpenter/schema/unstated-version.js';
import type { KubeObject } from '../../karpenter/types.js';
import { resolveVersion } from '../../karpenter/version.js';
import type { ClusterSources } from '../../sources/clusters.js';
import type { Found } from '../../sources/find.js';
import { readManifests } from '../../sources/manifests.js';
import { diagnosticsOf, onlyCluster } from '../finding.js';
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

/** An object that the API server would refuse. */
export interface InvalidObject {
  readonly object: Located<ValueMap>;
  readonly errors: readonly Diagnostic[];
}

export interface ReadObjects extends Input {
  /** They are not in `side`, and their errors are not in `diagnostics`. */
  readonly invalid: readonly InvalidObject[];
}

function readObjects(
  documents: readonly Located<ValueMap>[],
  stated: { text: string; site: Site } | undefined,
): ReadObjects {
  const diagnostics: Diagnostic[] = [];
  const report = reportTo(diagnostics);
  const version = stated && resolveVersion(stated.text, stated.site, report);
  const objects = asV1(documents, version, report).filter(
    ({ value }) => isCheckable(value) || hasPlaceholder(value.kind),
  );
  const checkedAs = version ?? versionOfManifests(objects, report);
  const invalid: InvalidObject[] = [];
  const valid = objects.filter((object) => {
    const errors: Diagnostic[] = [];
    checkObject(object, checkedAs, (code, problem) => {
      if (isAboutPlaceholder(object, code, problem)) return;
      const severity = isEmptyTaintValue(object, problem) ? 'warning' : (problem.severity ?? code.severity);
      (severity === 'error' ? reportTo(errors) : report)(code, { ...problem, severity });
    });
    if (errors.length > 0) invalid.push({ object, errors });
    return errors.length === 0;
  });
  const fleet = fleetOf(
    valid.map(({ value, locate }) => ({ value: withKubeletNulls(withoutNulls(value), value), locate })),
    () => true,
  );
  // Of two objects with one name, the comparison would see only one.
  reportTwins(fleet, (code, problem) => report(code, { ...problem, severity: 'error' }));
  const { nodePools, nodeClasses, extras } = fleet;
  return { side: { nodePools, nodeClasses, extras, version, versionSite: stated?.site }, diagnostics, invalid };
}

/** The flag says which Karpenter runs the manifests, or else the controller's release, if one was found. */
export function readCluster(
  { documents, controller }: ClusterSources,
  { karpenterVersion: text }: CompileOptions,
): ReadObjects {
  const found = controllerVersion(controller);
  const site: Site = { origin: { kind: 'flag', flag: `--karpenter-version ${text}` } };
  const read = readObjects(
    documents,
    text === undefined ? found && { text: found.value, site: found.locate([]) } : { text, site },
  );
  return { ...read, side: { ...read.side, controller: controller?.values } };
}

function allValid({ side, invalid, diagnostics }: ReadObjects, earlier: readonly Diagnostic[]): Input {
  const all = [...earlier, ...diagnostics, ...invalid.flatMap(({ errors }) => errors)];
  if (hasErrors(all)) throw new KarpctlError(all);
  return { side, diagnostics: all };
}

/** A values file would otherwise read as a cluster without pools. */
export function notManifests({ file, sources }: Found): Diagnostic[] {
  const documents = file === undefined ? [] : sources.flatMap((source) => source.documents);
  if (documents.length === 0 || documents.some(({ value }) => value.kind !== undefined)) return [];
  const problem = diagnostic(schemaCodes.noKarpenterObjects, {
    ...documents[0]?.locate([]),
    severity: 'error',
    message: 'This is neither a config nor a Kubernetes manifest.',
    fix: 'Name a config, an output folder or manifests. For a values file, name the config that lists it.',
  });
  return [problem];
}

/** A side with nothing in it may be right, but is more often a failed export or a wrong path. */
export function emptySides(isEmpty: { old: boolean; new: boolean }): Diagnostic[] {
  const empty = Object.entries(isEmpty).filter(([, isSo]) => isSo);
  const problem = { fix: 'Check the paths, and the command that wrote the files.' };
  if (empty.length === 2) {
    const message = 'Neither side has a NodePool or an EC2NodeClass.';
    throw failure(schemaCodes.noKarpenterObjects, { ...problem, severity: 'error', message });
  }
  return empty.map(([name]) =>
    diagnostic(schemaCodes.noKarpenterObjects, {
      ...problem,
      message: `The ${name} side has no NodePool or EC2NodeClass.`,
    }),
  );
}

/** Manifests to set against a config. A config's values for the controller are complete, and a release's are not. */
export function manifestsInput(found: Found, path: string, options: CompileOptions): Input {
  const read = readCluster(onlyCluster([found], [path]), options);
  const earlier = [
    ...notManifests(found),
    ...diagnosticsOf(found),
    ...found.unread.flatMap(({ errors }) => errors ?? []),
  ];
  return allValid({ ...read, side: { ...read.side, controller: undefined } }, earlier);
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

/** An output folder's settings and its controller's values. A record of an earlier karpctl holds no settings. */
function recordedSetup(folder: string, record: Located<Value>): Partial<Input['side']> {
  const value = getPath(record.value, ['settings']);
  if (!isMap(value)) return {};
  const settings = { value, locate: locateUnder(record.locate, ['settings']) };
  const cluster = { name: value.name as string | undefined, region: value.region as string | undefined };
  if (value.name === undefined || getPath(value, ['terraform', 'controller']) !== true) return { settings, cluster };
  const [own, derived] = ['controller-values.yaml', 'controller-derived-values.yaml'].map((name) => {
    const path = join(folder, 'terraform', name);
    return existsSync(path) ? readYaml(readSource(path))[0] : undefined;
  });
  const mapOf = (values: Value | undefined): ValueMap => (isMap(values) ? values : {});
  const values = coalesce(mapOf(own?.value), mapOf(derived?.value), 3);
  return { settings, cluster, controller: { value: values, locate: own?.locate ?? (() => ({})) } };
}

/** What `render` wrote. A file that its record lists must be there, or its pools would seem deleted. */
export function outputInput(folder: string): Input {
  const [record] = readYaml(readSource(join(folder, OUTPUT_RECORD)));
  const digests = (getPath(record?.value, ['files']) ?? {}) as ValueMap;
  const listedFiles = Object.keys(digests);
  const paths = (...names: string[]): string[] =>
    names
      .map((name) => `manifests/${name}.yaml`)
      .filter((file) => listedFiles.includes(file) || existsSync(join(folder, file)))
      .map((file) => join(folder, file));
  const text = getPath(record?.value, ['karpenterVersion']);
  const stated = typeof text === 'string' ? { text, site: record?.locate(['karpenterVersion']) ?? {} } : undefined;
  const problems: Diagnostic[] = [];
  const documents = readManifests(paths('ec2nodeclasses', 'nodepools', 'extras'), reportTo(problems));
  const input = allValid(readObjects(documents, stated), problems);
  const workloads = readManifests(paths('workloads'), () => undefined).filter(
    ({ value }) => typeof getPath(value, ['metadata', 'name']) === 'string',
  );
  const stack = Object.entries(digests).filter(([file]) => file.startsWith('terraform/'));
  return {
    ...input,
    side: { ...input.side, ...(record && recordedSetup(folder, record)) },
    workloads: workloads as Located<KubeObject>[],
    stack: Object.fromEntries(stack),
  };
}
