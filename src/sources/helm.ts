// Renders a chart of the user's own with `helm template`, and traces what it gives back to the chart's files.

import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Locate, Located, Origin, SourceFile } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';
import { displayPath, isFolder } from '../base/files/read.js';
import { writeJson } from '../base/json.js';
import { findProgram } from '../base/program.js';
import { equal, getPath, isMap, type Value, type ValueMap } from '../base/tree.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import { reportingBranches, untakenBranches } from './chart-branches.js';
import { objectsIn, readFirstMap } from './manifests.js';
import { build } from './program.js';
import { PIPE_IN } from './signs.js';
import { escaped, findScalar, followKeys } from './trace.js';
import { textOf } from './tree.js';

export interface ChartRelease {
  /** The absolute folder that holds Chart.yaml. */
  readonly folder: string;
  readonly name?: string | undefined;
  readonly namespace?: string | undefined;
  /** The user's values, merged, without the chart's defaults. Unknown values pass through as text. */
  readonly values: Located<ValueMap>;
  /** The templates, from the folder, whose untaken branches are wanted. */
  readonly watched?: readonly string[] | undefined;
}

/** `reason` is for `Unread`. `untaken` holds, for each watched template, the branches that Helm did not take. */
export type RenderedChart =
  | { readonly documents: Located<ValueMap>[]; readonly untaken?: ReadonlyMap<string, readonly string[]> }
  | { readonly reason: string };

const API_VERSIONS = 'karpenter.sh/v1,karpenter.k8s.aws/v1,karpenter.sh/v1/NodePool,karpenter.k8s.aws/v1/EC2NodeClass';

export function dependenciesOf(chart: ValueMap): ValueMap[] {
  return Array.isArray(chart.dependencies) ? chart.dependencies.filter(isMap) : [];
}

/** Whether a dependency can be had with no download. One in another folder is put into the copy. */
function supply({ name, repository }: ValueMap, folder: string, copy: string): boolean {
  if (typeof name !== 'string' || basename(name) !== name) return false;
  const charts = join(copy, 'charts');
  const vendored = isFolder(charts) ? readdirSync(charts) : [];
  if (vendored.some((each) => each.replace(/-v?\d[^/]*\.tgz$/, '') === name)) return true;
  const local = typeof repository === 'string' ? /^file:\/\/(.*)/.exec(repository)?.[1] : undefined;
  if (local === undefined || !existsSync(resolve(folder, local, 'Chart.yaml'))) return false;
  copyChart(resolve(folder, local), join(charts, name));
  return true;
}

/** A values schema may refer to a URL, which Helm would fetch, and it would refuse an unknown value. */
function copyChart(folder: string, copy: string): void {
  const parts = new Set(['values.schema.json', 'node_modules', '.git', '.terraform', 'Chart.lock']);
  const filter = (path: string): boolean => !parts.has(basename(path)) && existsSync(path);
  cpSync(folder, copy, { recursive: true, dereference: true, filter });
}

/** Helm refuses a chart that lacks a dependency, so the copy does not ask for those that need a download. */
function prepare(folder: string, copy: string): void {
  copyChart(folder, copy);
  const written = readFirstMap(join(folder, 'Chart.yaml'));
  if (!written) return;
  const { kubeVersion, ...chart } = written.value;
  const dependencies = dependenciesOf(chart).filter((each) => supply(each, folder, copy));
  writeFileSync(join(copy, 'Chart.yaml'), writeJson({ ...chart, dependencies }));
}

/** The paths in values whose last key is `key`. */
function pathsOfKey(value: Value, key: string, above: Path = []): Path[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => pathsOfKey(item, key, [...above, index]));
  if (!isMap(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => [
    ...(name === key ? [[...above, name]] : []),
    ...pathsOfKey(item, key, [...above, name]),
  ]);
}

/** The place in the values that holds the same thing under the same last key. One under the object's name is best. */
function inValues(
  object: ValueMap,
  path: Path,
  layers: readonly Located<ValueMap>[],
  part?: 'key' | 'value',
): Origin | undefined {
  const at = path.findLastIndex((step) => typeof step === 'string');
  const wanted = getPath(object, path);
  const name = getPath(object, ['metadata', 'name']);
  for (const { value, locate } of wanted === undefined ? [] : layers) {
    const paths = pathsOfKey(value, String(path[at]))
      .map((each) => [...each, ...path.slice(at + 1)])
      .filter((each) => equal(getPath(value, each), wanted));
    const best = paths.find((each) => each.some((step) => step === name)) ?? paths[0];
    if (best) return locate(best, part).origin;
  }
  return undefined;
}

/** Where a template starts the document of an object: of those of its kind, the one that spells out its name, or else the first. */
function startOf(object: ValueMap, text: string): number {
  const [kind, name] = [object.kind, getPath(object, ['metadata', 'name'])].map((each) =>
    typeof each === 'string' ? escaped(each) : '',
  );
  const isOfKind = new RegExp(`^kind: *["']?${kind}\\b`, 'm');
  const isNamed = new RegExp(`^ {1,4}name: *["']?${name}["']? *(#.*)?$`, 'm');
  const documents = [...text.matchAll(/[^]+?(?=\n---|$)/g)].filter(([each]) => isOfKind.test(each));
  return (documents.find(([each]) => isNamed.test(each)) ?? documents[0])?.index ?? 0;
}

function tracer(object: ValueMap, template: SourceFile, layers: readonly Located<ValueMap>[]): Locate {
  const from = startOf(object, template.text);
  return (path, part) => {
    const { origin, missing } = followKeys(template, path, from);
    if (missing === 0 && part === 'key') return { origin, path };
    const literal = missing === 0 ? findScalar(template, getPath(object, path), from) : undefined;
    const isOnKeysLine = literal?.line === origin.line;
    return { origin: (isOnKeysLine ? literal : inValues(object, path, layers, part)) ?? literal ?? origin, path };
  };
}

function documentsOf(output: string, { folder, values }: ChartRelease): Located<ValueMap>[] {
  const defaults = readFirstMap(join(folder, 'values.yaml'));
  const layers = defaults ? [values, defaults] : [values];
  return output.split(/^---\n(?=# Source: )/m).flatMap((text) => {
    const written = join(folder, /^# Source: [^/]+\/(.*)/.exec(text)?.[1] ?? '');
    const path = existsSync(written) && dirname(written) !== dirname(folder) ? written : join(folder, 'Chart.yaml');
    const template = { path: displayPath(path), text: textOf(path) };
    return readYaml({ path: `the output of ${template.path}`, text, confidential: true }, { exactIntegers: true })
      .flatMap(objectsIn)
      .map(({ value }) => ({ value, locate: tracer(value, template, layers) }));
  });
}

/** It never reaches the network or a cluster, and writes nothing into the chart. */
export async function renderChart(release: ChartRelease): Promise<RenderedChart> {
  const { folder, name = 'karpenter', namespace = 'kube-system', values, watched = [] } = release;
  const helm = findProgram('helm');
  if (!helm)
    return {
      reason: `Rendering this chart needs helm, which is not on PATH. Install it, or pipe the chart's manifests ${PIPE_IN}.`,
    };
  const failed = (why: string): RenderedChart => ({
    reason: `"helm template" cannot render this chart: ${why}. Run it with the values that you deploy, and pipe its output ${PIPE_IN}.`,
  });
  const scratch = mkdtempSync(join(tmpdir(), 'karpctl-'));
  try {
    prepare(folder, join(scratch, 'chart'));
    const templates = watched.map((file) => [file, textOf(join(folder, file))] as const);
    for (const [file, text] of templates) {
      const copy = join(scratch, 'chart', file);
      // The copy of a read-only file is read-only too.
      rmSync(copy, { force: true });
      writeFileSync(copy, reportingBranches(file, text));
    }
    writeFileSync(join(scratch, 'values.json'), writeJson(values.value));
    const releaseName = /^[a-z\d]([a-z\d.-]{0,51}[a-z\d])?$/.test(name) ? name : 'karpenter';
    const flags = [`--namespace=${namespace}`, '--values=values.json', `--api-versions=${API_VERSIONS}`];
    const built = await build(helm, ['template', releaseName, './chart', ...flags], scratch);
    const output = 'text' in built ? built.text : '';
    const untaken = new Map(templates.map(([file, text]) => [file, untakenBranches(file, text, output)]));
    // A complaint must give the columns of the user's own text.
    if ('complaint' in built && watched.length > 0)
      return { ...(await renderChart({ ...release, watched: [] })), untaken };
    if ('complaint' in built) return failed(built.complaint);
    const problems: Diagnostic[] = [];
    const documents = attempt(reportTo(problems), () => documentsOf(built.text, release));
    return documents ? { documents, untaken } : failed('what it prints is not YAML');
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    return failed(`its files cannot be copied (${code})`);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
