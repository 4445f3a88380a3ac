// A `helm_release` on one side of a plan: the controller's, the CRDs', or a chart of pools.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, isMap, SENSITIVE_PLACEHOLDER, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, isUnknown } from '../../base/unknown.js';
import { RECORD } from '../../karpenter/marks.js';
import { readChart } from '../chart.js';
import { renderChart } from '../helm.js';
import { readFirstMap } from '../manifests.js';
import { concernsNodes } from '../plain.js';
import { holdsObjects } from '../signs.js';
import { isControllerChart, seemsOfPools, valuesOf } from '../terraform/release.js';
import { ignore, readTree } from '../tree.js';
import { NAMES_KARPENTER, objectsOfText, type Content } from './content.js';
import { textOf, textsIn, type PlannedResource, type ResourceState } from './file.js';
import { holdsMark, isMarked, planned, secretMark } from './secrecy.js';

/** Gives the objects of karpctl's chart or of DND-IT's for a release's arguments, or nothing if they are wrong. */
export type CompileRelease = (release: Located<ValueMap>, isDndIt: boolean) => Promise<Located<ValueMap>[] | undefined>;

export interface ReleaseContext {
  readonly resources: readonly PlannedResource[];
  /** Where the root module may be, which a local chart's path starts from. */
  readonly roots: readonly string[];
  readonly compile: CompileRelease;
}

export interface ReleaseSide {
  readonly resource: PlannedResource;
  readonly side: 'before' | 'after';
  readonly state: ResourceState;
}

const VALUES_UNKNOWN = 'Its values are known only after apply, or Helm cannot read them.';

function entryOf(entry: Value): Value {
  if (!isMap(entry)) return entry;
  const { name = '', value, type } = entry;
  return { name, value: value ?? '', ...(type && !isUnknown(type) ? { type } : {}) };
}

/** The arguments that give values, as a config spells them. */
function argumentsOf({ resource, state: { value, sensitive } }: ReleaseSide): Located<ValueMap> {
  const entries = ['values', 'set', 'set_list', 'set_sensitive'].map((name): [string, Value] => {
    const list = value[name] ?? [];
    return [name, Array.isArray(list) ? list.filter((each) => each !== null).map(entryOf) : list];
  });
  const isSecret = (path: readonly (string | number)[]): boolean =>
    path[0] === 'set_sensitive' || isMarked(sensitive, path);
  return planned(resource.address, Object.fromEntries(entries), isSecret);
}

/** Helm does not say where a value went, so one secret in a release hides all the values of its objects. */
function ofRelease(objects: readonly ValueMap[], { resource, state }: ReleaseSide): Located<ValueMap>[] {
  const hasSecret = ['values', 'set', 'set_list', 'set_sensitive'].some(
    (name) =>
      textsIn(state.value[name]).length > 0 &&
      (name === 'set_sensitive' || state.sensitive === true || holdsMark(getPath(state.sensitive, [name]))),
  );
  return objects.map((object) => planned(resource.address, object, () => hasSecret)).filter(concernsNodes);
}

/** A rendered chart has its values inside it, where no plan shows them. A child module keeps its objects beside it. */
function recordedContent(release: ReleaseSide, { resources }: ReleaseContext): Content {
  const { resource, side, state } = release;
  const record = resources.find(({ address }) => address === `${resource.module}.${RECORD}`);
  const texts = record?.isLeftOut && resource.isChanged ? undefined : record?.[side]?.value.input;
  const mark = secretMark(state.value.set_sensitive);
  const objects = texts && objectsOfText(textsIn(texts).join('\n---\n').replaceAll(SENSITIVE_PLACEHOLDER, mark));
  if (objects)
    return { documents: objects.map((each) => planned(resource.address, each, () => false)).filter(concernsNodes) };
  return {
    opaque: 'The plan holds only a digest of this rendered chart. Compare its configs with "karpctl diff --against".',
  };
}

async function compiledContent(release: ReleaseSide, isDndIt: boolean, { compile }: ReleaseContext): Promise<Content> {
  const given = argumentsOf(release);
  if (!valuesOf(given, [])) return { opaque: VALUES_UNKNOWN };
  const documents = await compile(
    { ...given, locate: planned(release.resource.address, {}, () => false).locate },
    isDndIt,
  );
  if (!documents) return { opaque: 'Its values do not compile. Run "karpctl validate" on them.' };
  const chart = isDndIt ? `DND-IT's ${textOf(release.state.value, 'version')}` : "karpctl's";
  return {
    documents: ofRelease(
      documents.map(({ value }) => value),
      release,
    ),
    chart,
  };
}

async function localContent(release: ReleaseSide, folder: string): Promise<Content> {
  const { side, state } = release;
  const values = valuesOf(argumentsOf(release), []);
  const tree = readTree(folder, ignore);
  if (!values) return tree.candidates.length > 0 ? { doubt: VALUES_UNKNOWN } : {};
  const chart = {
    folder,
    name: textOf(state.value, 'name'),
    namespace: textOf(state.value, 'namespace') || 'default',
    values,
  };
  const { source, unread } = await readChart(tree, chart);
  const isGeneric = source.documents.length === 0 && holdsObjects(textsIn(values.value).join('\n'));
  const rendered = isGeneric ? await renderChart(chart) : source;
  // What Helm complains of may quote a secret.
  if (unread.length > 0 || 'reason' in rendered)
    return { opaque: 'Helm is not on PATH, or cannot render its chart with these values.' };
  const onDisk = textOf(readFirstMap(join(folder, 'Chart.yaml'))?.value, 'version');
  const version = (side === 'before' && textOf(state.value, 'version')) || onDisk;
  const documents = ofRelease(
    rendered.documents.map(({ value }) => value),
    release,
  );
  return {
    documents,
    ...(source.controller && { controller: source.controller }),
    chart: `${folder} ${version}`,
    folder,
  };
}

function controllerContent(release: ReleaseSide, chart: string): Content {
  const { resource, state } = release;
  const { locate } = planned(resource.address, {}, () => false);
  const version = textOf(state.value, 'version') || /karpenter[:-](v?\d[^/]*?)(?:\.tgz)?$/.exec(chart)?.[1];
  const values = valuesOf(argumentsOf(release), []);
  const controller = { version: version === undefined ? undefined : { value: version, locate }, values };
  return values ? { controller } : { controller, doubt: VALUES_UNKNOWN };
}

export async function releaseContent(release: ReleaseSide, context: ReleaseContext): Promise<Content> {
  const { value } = release.state;
  const chart = textOf(value, 'chart').replace(/[/\\]$/, '');
  const name = textOf(value, 'name');
  const repository = textOf(value, 'repository');
  const given = textsIn(argumentsOf(release).value).join('\n');
  const folder = context.roots
    .map((root) => resolve(root, chart))
    .find((each) => !repository && chart && existsSync(join(each, 'Chart.yaml')));
  const chartName = (folder && textOf(readFirstMap(join(folder, 'Chart.yaml'))?.value, 'name')) || chart;
  if (/(^|\/)karpenter-crd\b[^/]*$/.test(chartName)) return { hasCrds: true };
  const isWrapper = folder !== undefined && !existsSync(join(folder, 'templates', 'deployment.yaml'));
  if (isControllerChart(chartName) && !isWrapper) return controllerContent(release, chart);
  if (name === 'karpenter-resources' && textOf(value, 'description').startsWith('Chart digest '))
    return given.includes('eksDiscovery') && !/\.\.\/chart$/.test(chart)
      ? compiledContent(release, false, context)
      : recordedContent(release, context);
  if (/karpenter-resources/.test(chart) && /dnd-it|tx-pts-dai/i.test(repository + chart))
    return compiledContent(release, true, context);
  if (folder !== undefined) return localContent(release, folder);
  const absent = `Its chart is not on this machine. Run karpctl in the root module's folder, or compare what "helm template" prints.`;
  if (seemsOfPools(chart, given)) return { opaque: absent };
  const mayBe =
    NAMES_KARPENTER.test(name + chart) ||
    (holdsUnknown([chart, name]) && NAMES_KARPENTER.test(release.resource.address));
  return mayBe ? { doubt: absent } : {};
}
