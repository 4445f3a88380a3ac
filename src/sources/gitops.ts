// A Flux HelmRelease or an Argo CD Application: the controller's, or that of a chart of pools.

import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../base/diagnostics/diagnostic.js';
import { locateUnder, type Located } from '../base/diagnostics/origin.js';
import type { Path } from '../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../base/tree.js';
import { digestOf } from '../formats/hcl/language/digest.js';
import type { Layer } from '../formats/helm-values/layer.js';
import { readYaml } from '../formats/helm-values/yaml/read.js';
import { chartFiles, isVariant, layersOf, merged, readChart } from './chart.js';
import type { ControllerRelease, FileTree, Form, Source, Unread } from './form.js';
import { readFirstMap, textAt } from './manifests.js';
import { concernsNodes, readManifestFile } from './plain.js';
import { holdsObjects, holdsRelease, PIPE_IN } from './signs.js';
import { DATA_ENDING, glance, ignore, isWithin } from './tree.js';

/** What Flux and Argo CD both say of a Helm release. */
interface StatedRelease {
  /** The chart's name, or its folder from the repository's root. */
  readonly chart: string;
  readonly name: string | undefined;
  readonly version: Located<string> | undefined;
  /** As written: from the chart's folder, or after `$name/` from the repository's root. */
  readonly valueFiles: readonly string[];
  readonly layers: readonly Layer[];
}

function mapAt({ value, locate }: Located<ValueMap>, path: Path): Located<ValueMap> | undefined {
  const found = getPath(value, path);
  return isMap(found) ? { value: found, locate: locateUnder(locate, path) } : undefined;
}

function mapsAt(holder: Located<ValueMap>, path: Path): Located<ValueMap>[] {
  const list = getPath(holder.value, path);
  return Array.isArray(list) ? list.flatMap((_, index) => mapAt(holder, [...path, index]) ?? []) : [];
}

function textsAt({ value }: Located<ValueMap>, path: Path): string[] {
  return [getPath(value, path)].flat().filter((each) => typeof each === 'string');
}

function inlineValues(text: Located<string> | undefined): Located<ValueMap> | undefined {
  const origin = text?.locate([]).origin;
  if (!text || !origin) return undefined;
  const originAt = origin.within ?? (() => origin);
  const [first] = attempt(ignore, () => readYaml({ path: 'values', text: text.value }, { originAt })) ?? [];
  return first && isMap(first.value) ? { value: first.value, locate: first.locate } : undefined;
}

/** With `chartRef`, the chart and its version are those of an OCIRepository. */
function fluxRelease(release: Located<ValueMap>, others: readonly Located<ValueMap>[]): StatedRelease {
  const wanted = textAt(release, ['spec', 'chartRef', 'name'])?.value;
  const repository = others.find(
    ({ value }) => value.kind === 'OCIRepository' && getPath(value, ['metadata', 'name']) === wanted,
  );
  const chart =
    textAt(release, ['spec', 'chart', 'spec', 'chart']) ?? (repository && textAt(repository, ['spec', 'url']));
  const tag =
    repository && (textAt(repository, ['spec', 'ref', 'tag']) ?? textAt(repository, ['spec', 'ref', 'semver']));
  return {
    chart: chart?.value ?? wanted ?? '',
    name: (textAt(release, ['spec', 'releaseName']) ?? textAt(release, ['metadata', 'name']))?.value,
    version: textAt(release, ['spec', 'chart', 'spec', 'version']) ?? tag,
    valueFiles: textsAt(release, ['spec', 'chart', 'spec', 'valuesFiles']).map((path) => `$root/${path}`),
    layers: layersOf(mapAt(release, ['spec', 'values'])),
  };
}

function argoRelease(source: Located<ValueMap>, application: Located<ValueMap>): StatedRelease {
  const parameters = mapsAt(source, ['helm', 'parameters']).flatMap((parameter): Layer[] => {
    const name = textAt(parameter, ['name'])?.value;
    const value = textAt(parameter, ['value'])?.value;
    const { origin } = parameter.locate(['value']);
    if (name === undefined || value === undefined || !origin) return [];
    const escaped = /^\{.*\}$/.test(value) ? value : value.replace(/(?<!\\),/g, '\\,');
    return [
      { kind: 'set', syntax: parameter.value.forceString ? 'string' : 'typed', text: `${name}=${escaped}`, origin },
    ];
  });
  const inline = mapAt(source, ['helm', 'valuesObject']) ?? inlineValues(textAt(source, ['helm', 'values']));
  const [chart = ''] = [['chart'], ['path'], ['repoURL']]
    .flatMap((path) => textsAt(source, path))
    .filter((each) => each !== '.');
  return {
    chart: source.value.ref === undefined || source.value.path !== undefined ? chart : '',
    name: (textAt(source, ['helm', 'releaseName']) ?? textAt(application, ['metadata', 'name']))?.value,
    version: textAt(source, ['targetRevision']),
    valueFiles: textsAt(source, ['helm', 'valueFiles']),
    layers: [...layersOf(inline), ...parameters],
  };
}

function argoSources(document: Located<ValueMap>): Located<ValueMap>[] {
  const { apiVersion, kind } = document.value;
  if (typeof apiVersion !== 'string' || !apiVersion.startsWith('argoproj.io/')) return [];
  const spec = kind === 'ApplicationSet' ? ['spec', 'template', 'spec'] : ['spec'];
  return [mapAt(document, [...spec, 'source']) ?? [], mapsAt(document, [...spec, 'sources'])].flat();
}

function releasesOf(document: Located<ValueMap>, others: readonly Located<ValueMap>[]): StatedRelease[] {
  const { apiVersion, kind } = document.value;
  if (typeof apiVersion !== 'string') return [];
  if (kind === 'HelmRelease' && apiVersion.startsWith('helm.toolkit.fluxcd.io/'))
    return [fluxRelease(document, others)];
  return argoSources(document).map((source) => argoRelease(source, document));
}

/** A path from the repository's root, which is some folder above the file that names it. */
function fromRoot(path: string, file: string, { root }: FileTree): string | undefined {
  for (let folder = dirname(file); isWithin(root, folder); folder = dirname(folder)) {
    if (existsSync(join(folder, path))) return resolve(folder, `./${path}`);
    if (folder === dirname(folder)) break;
  }
  return undefined;
}

interface ReadRelease {
  readonly source?: Omit<Source, 'path'>;
  readonly accounted: readonly string[];
  readonly unread: readonly Unread[];
}

function isController({ chart }: StatedRelease): boolean {
  return /^(karpenter|karpenter\/karpenter|(oci:\/\/|[\w-]+\.[\w.-]+\/).*\/karpenter)$/.test(chart);
}

async function readRelease(release: StatedRelease, file: string, tree: FileTree): Promise<ReadRelease> {
  const chartFile = release.chart === '' ? undefined : fromRoot(join(release.chart, 'Chart.yaml'), file, tree);
  const folder = chartFile && dirname(chartFile);
  const paths = release.valueFiles.map((path) =>
    folder && !path.startsWith('$') ? resolve(folder, path) : fromRoot(path.replace(/^\$[\w-]+\//, ''), file, tree),
  );
  const found = paths.filter((path): path is string => path !== undefined && existsSync(path));
  const values = merged([...layersOf(...found.map(readFirstMap)), ...release.layers]);
  if (folder) {
    // Values that a generator chooses are left to the form of charts, which renders each values file.
    if (found.length < paths.length) return { accounted: [], unread: [] };
    const { source, unread } = await readChart(tree, { folder, name: release.name, values });
    if (!source.controller && !source.documents.some(concernsNodes) && unread.length === 0)
      return { accounted: [], unread };
    const inputs = [file, ...found, ...chartFiles(tree, folder)];
    // Another values file of the chart is for a release that this file does not state.
    const accounted = inputs.filter((each) => found.includes(each) || !isVariant(folder, each));
    return { source, accounted, unread: unread.map((each) => ({ ...each, inputs })) };
  }
  if (isController(release)) {
    const controller: ControllerRelease = { version: release.version, values };
    return { source: { documents: [], controller }, accounted: found, unread: [] };
  }
  const isOfPools =
    /node_?(pool|class)|karpenter\.(sh|k8s\.aws)\/v1/i.test(Object.keys(values.value).join()) ||
    /karpenter-(?!crd)[^/]*$|node-?pools?$/.test(release.chart);
  if (!isOfPools || fromRoot(release.chart, file, tree)) return { accounted: [], unread: [] };
  const reason = `It installs the chart ${release.chart}, which is not in this folder. Pipe "helm template" of that chart, with these values, ${PIPE_IN}.`;
  return { accounted: found, unread: [{ file, reason, inputs: found }] };
}

/** Argo CD takes a folder from the revision that it is told, and prunes what it no longer finds there. */
function trackedFolders(document: Located<ValueMap>, file: string, tree: FileTree): Unread[] {
  const reason =
    'It decides which revision of a folder of Karpenter objects Argo CD installs, and karpctl sees only the files that are here.';
  return argoSources(document).flatMap((source) => {
    const [path] = textsAt(source, ['path']);
    const folder = path === undefined ? undefined : fromRoot(path, file, tree);
    const holds = (each: string): boolean => isWithin(folder ?? '', each) && holdsObjects(glance(each) ?? '');
    if (folder === undefined || !tree.candidates.some(holds)) return [];
    const { repoURL, targetRevision = 'HEAD', directory } = source.value;
    const digest = digestOf(repoURL, path, targetRevision, directory);
    return { file, reason, digest, onlyIfChanged: true, isHarmlessIfNew: true };
  });
}

export const gitOpsForm: Form = async (tree, context) => {
  const withSign = (isSign: (text: string) => boolean): string[] =>
    tree.candidates.filter(
      (file) => DATA_ENDING.test(file) && !context.accounted.has(file) && isSign(glance(file) ?? ''),
    );
  const files = withSign(holdsRelease);
  const repositories = files.length > 0 ? withSign((text) => text.includes('OCIRepository')) : [];
  const others = repositories.flatMap((file) => readManifestFile(file, context).documents);
  const sources: Source[] = [];
  const accounted: string[] = [];
  const unread: Unread[] = [];
  const doubts: Unread[] = [];
  for (const file of files) {
    const { documents, unread: broken } = readManifestFile(file, context);
    const releases = documents.flatMap((each) => releasesOf(each, [...documents, ...others]));
    const results = [];
    for (const release of releases) results.push({ release, ...(await readRelease(release, file, tree)) });
    const withPools = results.filter(({ source }) => source?.documents.some(concernsNodes));
    for (const { release, source, ...rest } of results) {
      if (source)
        sources.push({
          ...source,
          path: file,
          variant: withPools.length > 1 ? release.name : undefined,
          isPlain: true,
        });
      accounted.push(...rest.accounted);
      unread.push(...rest.unread);
    }
    doubts.push(...documents.flatMap((each) => trackedFolders(each, file, tree)));
    const isPatch = /\bHelmRelease\b/.test(glance(file) ?? '') && releases.every(({ chart }) => chart === '');
    if (!broken && !isPatch) continue;
    const reason = broken?.reason ?? 'It patches a HelmRelease, and karpctl reads a release as its own file states it.';
    // A template or a patch is common, and says little. Broken YAML may hide the version that the checks should follow.
    unread.push({ file, reason, onlyIfChanged: !broken?.errors });
  }
  return { sources, accounted, unread, doubts };
};
