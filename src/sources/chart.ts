// A chart of the user's own, in a folder. Whatever its name, it is rendered by Helm and never taken for another.

import { basename, dirname, join, relative } from 'node:path';
import { reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../base/diagnostics/origin.js';
import { startsWith, type Path } from '../base/diagnostics/path.js';
import { getPath, isMap, type Value, type ValueMap } from '../base/tree.js';
import { unknownValue } from '../base/unknown.js';
import { digestOf } from '../formats/hcl/language/digest.js';
import { flagLayers } from '../formats/helm-values/flags.js';
import type { HelmFlags, Layer } from '../formats/helm-values/layer.js';
import { mergeValues } from '../formats/helm-values/merge.js';
import type { ControllerRelease, FileTree, Form, FormContext, FormResult, Source, Unread } from './form.js';
import { dependenciesOf, renderChart, type ChartRelease, type RenderedChart } from './helm.js';
import { readFirstMap, textAt } from './manifests.js';
import { concernsNodes } from './plain.js';
import { passesSchema, refusedPaths } from './refusals.js';
import { holdsObjects, PIPE_IN } from './signs.js';
import { DATA_ENDING, filesNamed, glance, isWithin } from './tree.js';

/** `values-prod.yaml`, `prod.values.yaml`, `values/prod.yaml`, `envs/prod/values.yaml`. */
const VARIANT = /^(?!(charts|templates|ci|tests?)[/\\]|values\.yaml$)(.*values|env).*\.ya?ml$/i;
const NO_VALUES: Located<ValueMap> = { value: {}, locate: () => ({}) };

export function isVariant(folder: string, file: string): boolean {
  return VARIANT.test(relative(folder, file));
}

/** The user's layers as one map, in which a null still deletes a default. */
export function merged(layers: readonly Layer[], diagnostics: Diagnostic[] = []): Located<ValueMap> {
  const { supplied, locate } = mergeValues(layers, NO_VALUES, 3, reportTo(diagnostics));
  return { value: supplied, locate };
}

export function layersOf(...maps: (Located<ValueMap> | undefined)[]): Layer[] {
  return maps.flatMap((values) => (values ? [{ kind: 'map', name: 'values', values } as const] : []));
}

/** A chart that wraps Karpenter's states its version, and gives it the values under its name. */
function wrappedController({ folder, values }: ChartRelease): ControllerRelease | undefined {
  const chart = readFirstMap(join(folder, 'Chart.yaml'));
  const dependencies = dependenciesOf(chart?.value ?? {});
  const at = dependencies.findIndex(({ name }) => name === 'karpenter');
  if (!chart || at < 0) return undefined;
  const key = textAt(chart, ['dependencies', at, 'alias'])?.value ?? 'karpenter';
  const all = merged(layersOf(readFirstMap(join(folder, 'values.yaml')), values));
  const { enabled, ...own } = isMap(getPath(all.value, [key])) ? (getPath(all.value, [key]) as ValueMap) : {};
  return {
    version: textAt(chart, ['dependencies', at, 'version']),
    values: { value: own, locate: locateUnder(all.locate, [key]) },
  };
}

/** A dependency that may make pools, and that would have to be downloaded. */
function absentDependency(folder: string, files: readonly string[]): string | undefined {
  return dependenciesOf(readFirstMap(join(folder, 'Chart.yaml'))?.value ?? {})
    .filter(({ repository }) => typeof repository !== 'string' || !repository.startsWith('file:'))
    .flatMap(({ name }) => (typeof name === 'string' ? name : []))
    .filter((name) => /karpenter.|node-?(pool|class)/i.test(name) && name !== 'karpenter-crd')
    .find((name) => !files.some((file) => file.startsWith(join(folder, 'charts', name))));
}

export function chartFiles({ files }: FileTree, folder: string): string[] {
  return files.filter((file) => isWithin(folder, file));
}

/** What one release of a chart in the tree gives. Helm is asked only where a template may make an object. */
export async function readChart(
  tree: FileTree,
  release: ChartRelease,
): Promise<{ source: Omit<Source, 'path'>; unread: Unread[] }> {
  const { folder } = release;
  const inputs = chartFiles(tree, folder);
  const absent = absentDependency(folder, inputs);
  const unreadFor = (reason: string): Unread[] => [{ file: join(folder, 'Chart.yaml'), reason, inputs }];
  const controller = wrappedController(release);
  if (absent !== undefined) {
    const reason = `Its dependency ${absent} is not in charts/. Run "helm dependency build", or pipe its manifests ${PIPE_IN}.`;
    return { source: { documents: [], controller }, unread: unreadFor(reason) };
  }
  const needsHelm = inputs.some(
    (file) => holdsObjects(glance(file) ?? '') || /karpenter-(?!crd|\d)[^/\\]*\.tgz$/.test(file),
  );
  const rendered: RenderedChart = needsHelm ? await renderChart(release) : { documents: [] };
  if ('reason' in rendered) return { source: { documents: [], controller }, unread: unreadFor(rendered.reason) };
  const isIdle = needsHelm && !controller && !rendered.documents.some(concernsNodes);
  const idle =
    'With the values that karpctl found, it makes no Karpenter object. Name its folder, and give yours with -f.';
  const untaken = [...(rendered.untaken ?? [])].map(([file, branches]) => untakenOf(folder, file, branches));
  const unread = isIdle ? unreadFor(idle) : untaken;
  return { source: { documents: rendered.documents, controller }, unread };
}

/** The branches that a chart's defaults do not take, with the defaults that they use, count only where they change. */
function untakenOf(folder: string, template: string, branches: readonly string[]): Unread {
  const defaults = readFirstMap(join(folder, 'values.yaml'))?.value;
  const used = branches.join().match(/(?<=\.Values\.)[\w.]+/g) ?? [];
  const digest = digestOf(
    branches,
    used.map((name) => getPath(defaults, name.split('.'))),
  );
  const reason =
    "The change is in a branch that the chart's defaults do not take, or in a value that such a branch uses. Name the chart's folder, and give your values with -f.";
  return { file: join(folder, template), reason, digest, onlyIfChanged: true, isHarmlessIfNew: true };
}

/** The templates that may make an object, and the helpers that those may call. */
function templatesOf(tree: FileTree, folder: string): string[] {
  const counts = (file: string): boolean => basename(file).startsWith('_') || holdsObjects(glance(file) ?? '');
  return chartFiles(tree, join(folder, 'templates'))
    .filter(counts)
    .map((file) => relative(folder, file));
}

/** A chart's defaults may leave blank what every release gives it, such as the role. That is no mistake in it. */
function withBlanksUnknown(document: Located<ValueMap>): Located<ValueMap> {
  const refused = refusedPaths(document);
  const filled = (value: Value, path: Path): Value => {
    if (Array.isArray(value)) return value.map((item, index) => filled(item, [...path, index]));
    if (isMap(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filled(item, [...path, key])]));
    const isBlank = (value === null || value === '') && refused.some((each) => startsWith(path, each));
    return isBlank ? unknownValue(`values.${path.findLast((step) => typeof step === 'string')}`) : value;
  };
  return refused.length > 0 ? { ...document, value: filled(document.value, []) as ValueMap } : document;
}

/** Beside values for each cluster, the chart's defaults count only if they give whole objects by themselves. */
async function readVariants(tree: FileTree, folder: string, flags: HelmFlags): Promise<Omit<FormResult, 'accounted'>> {
  const files = flags.values?.length ? [] : chartFiles(tree, folder).filter((file) => isVariant(folder, file));
  const sources: Source[] = [];
  const unread: Unread[] = [];
  for (const file of [undefined, ...files]) {
    const diagnostics: Diagnostic[] = [];
    const own = file === undefined ? flags : { ...flags, values: [`"${file.replaceAll('"', '""')}"`] };
    const values = merged(await flagLayers(own, { helm: 3, vars: {} }, reportTo(diagnostics)), diagnostics);
    const isBare = files.length === 0 && Object.keys(values.value).length === 0;
    const read = await readChart(tree, { folder, values, watched: isBare ? templatesOf(tree, folder) : undefined });
    const isPartial =
      read.unread.length > 0 ||
      !read.source.documents.some(concernsNodes) ||
      !read.source.documents.every(passesSchema);
    if (file === undefined && files.length > 0 && isPartial) continue;
    const variant = file && relative(folder, file).replaceAll('\\', '/');
    const documents =
      Object.keys(values.value).length > 0 ? read.source.documents : read.source.documents.map(withBlanksUnknown);
    sources.push({ ...read.source, documents, path: folder, variant, diagnostics, takesValues: true });
    unread.push(...read.unread.filter(({ reason }) => !unread.some((each) => each.reason === reason)));
  }
  return { sources, unread };
}

function concernsKarpenter(tree: FileTree, folder: string, { accounted }: FormContext): boolean {
  const chart = join(folder, 'Chart.yaml');
  if (accounted.has(chart)) return false;
  const candidates = tree.candidates.filter((file) => isWithin(folder, file));
  const isWrapper =
    candidates.includes(chart) && /dependencies:[^]*(karpenter|node-?(pool|class))/i.test(glance(chart) ?? '');
  const isPart = (file: string): boolean => /^(templates|charts)[/\\]|^values/.test(relative(folder, file));
  return isWrapper || candidates.some((file) => isPart(file) && holdsObjects(glance(file) ?? ''));
}

export const chartForm: Form = async (tree, context) => {
  const all = tree.isFile ? [] : filesNamed(tree, ['Chart.yaml']).map((file) => dirname(file));
  const isChart = new Set(all);
  const folders = all.filter((folder) => !(isChart.has(dirname(dirname(folder))) && /charts$/.test(dirname(folder))));
  const own = folders.filter((folder) => concernsKarpenter(tree, folder, context));
  const results = [];
  for (const folder of own) results.push(await readVariants(tree, folder, context));
  const isChartsOwn = (file: string): boolean =>
    DATA_ENDING.test(file) &&
    own.some((folder) => isWithin(folder, file)) &&
    !/^["']?kind["']?:/m.test(glance(file) ?? '');
  // The templates of any chart are no manifests.
  const isTemplate = (file: string): boolean => {
    const at = file.search(/[/\\]templates[/\\](?!.*[/\\]templates[/\\])/);
    return at >= 0 && isChart.has(file.slice(0, at));
  };
  return {
    sources: results.flatMap(({ sources }) => sources),
    accounted: all.length > 0 ? tree.files.filter((file) => isTemplate(file) || isChartsOwn(file)) : [],
    unread: results.flatMap(({ unread }) => unread),
  };
};
