// `helm_release`, and the public modules that wrap one.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt, hasErrors, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin } from '../../base/diagnostics/origin.js';
import { getPath, isMap, withPath, type ValueMap } from '../../base/tree.js';
import { holdsUnknown, isUnknown, unknownValue } from '../../base/unknown.js';
import { argument, type BlockInstance } from '../../formats/hcl/blocks.js';
import { helmRelease, releaseArgument } from '../../formats/hcl/helm-release.js';
import { digestOf } from '../../formats/hcl/language/digest.js';
import { identityOf } from '../../formats/hcl/language/identity.js';
import { outlined } from '../../formats/hcl/language/outline.js';
import {
  gapsOf,
  isKnown,
  isMapping,
  mapping,
  unknown,
  type HclValue,
  type Mapping,
} from '../../formats/hcl/language/value.js';
import { toLocated } from '../../formats/hcl/needed.js';
import type { Layer } from '../../formats/helm-values/layer.js';
import { releaseSetLayers } from '../../formats/helm-values/release.js';
import { readFirstDocument } from '../../formats/helm-values/yaml/read.js';
import { merged } from '../chart.js';
import { readFirstMap, textAt } from '../manifests.js';
import { holdsObjects, PIPE_IN } from '../signs.js';
import { textArgument } from './config-blocks.js';
import { explain, type Yield } from './finding.js';

const SET_LISTS = ['set', 'set_list', 'set_sensitive'];

export function isControllerChart(chart: string): boolean {
  return /^(?:[^.].*\/)?karpenter(?::v?\d[^/]*|-v?\d[^/]*\.tgz)?$/.test(chart);
}

/** Whether a chart's name, or the values that it is given, show that it makes pools or classes. */
export function seemsOfPools(chart: string, values: string): boolean {
  return (
    /karpenter-(?!crd|v?\d)[^/]*$|node-?(pool|class)(e?s)?$/.test(chart) ||
    holdsObjects(values) ||
    /ec2_?node_?class/i.test(values)
  );
}

/** No secret goes on to a chart or a message. */
function withoutSecrets(release: ValueMap): ValueMap {
  const entries = Array.isArray(release.set_sensitive) ? release.set_sensitive : [];
  return entries.reduce<ValueMap>((result, entry, index) => {
    const mark = unknownValue('sensitive', digestOf(entry));
    return isMap(entry) ? withPath(result, ['set_sensitive', index, 'value'], mark) : result;
  }, release);
}

/** A list that is unknown is still a list, which a template may rely on. */
function withUnknownLists(release: ValueMap): ValueMap {
  const entries = Array.isArray(release.set_list) ? release.set_list : [];
  return entries.reduce<ValueMap>(
    (result, entry, index) =>
      isMap(entry) && typeof entry.value === 'string' && isUnknown(entry.value)
        ? withPath(result, ['set_list', index, 'value'], [entry.value])
        : result,
    release,
  );
}

/** The values that a release is given, merged as the provider does. Nothing where some of their keys are unknown. */
export function valuesOf(
  { value, locate }: Located<ValueMap>,
  diagnostics: Diagnostic[],
): Located<ValueMap> | undefined {
  const lists = ['values', ...SET_LISTS].map((name) => value[name] ?? []);
  if (!lists.every((list) => Array.isArray(list))) return undefined;
  const [texts = [], ...sets] = lists;
  if (sets.flat().some((entry) => !isMap(entry) || isUnknown(entry.name))) return undefined;
  const report = reportTo(diagnostics);
  const layers: Layer[] = [];
  for (const [index, text] of texts.entries()) {
    const { origin = { kind: 'built-in', name: 'values' } } = locate(['values', index]);
    const originAt = (offset: number): Origin => origin.within?.(offset) ?? origin;
    const read = typeof text === 'string' ? attempt(report, () => readFirstDocument(text, { originAt })) : undefined;
    if (!read) return undefined;
    const { document } = read;
    if (document && !isMap(document.value)) return undefined;
    if (document) layers.push({ kind: 'map', name: 'values', values: document as Located<ValueMap> });
  }
  const setLayers = releaseSetLayers({ value: withUnknownLists(withoutSecrets(value)), locate }, report);
  const values = merged([...layers, ...setLayers], diagnostics);
  return hasErrors(diagnostics) ? undefined : values;
}

function locatedText(value: HclValue | undefined): Located<string> | undefined {
  const text = value && textAt(toLocated(mapping('object', [['text', outlined(value)]])), ['text']);
  return text && { value: text.value, locate: (path, part) => ({ origin: text.locate(path, part).origin }) };
}

/** The values, or why they are not known. */
function readValues(release: Mapping): { values?: Located<ValueMap>; doubt?: Yield; text: string } {
  const located = toLocated(outlined(release) as Mapping);
  const diagnostics: Diagnostic[] = [];
  const values = valuesOf(located, diagnostics);
  const text = [getPath(located.value, ['values']), getPath(located.value, ['set'])]
    .flat()
    .map((each) => (isMap(each) ? each.name : each))
    .filter((each) => typeof each === 'string')
    .join('\n');
  const gaps = gapsOf([release]);
  if (values && !gaps.some(({ kind }) => kind === 'problem')) return { values, text };
  const errors = isKnown(release) ? diagnostics : undefined;
  const unread = errors ? 'Helm cannot read its values.' : explain(gaps);
  return { doubt: { unread, errors, digest: identityOf(release) }, text };
}

function controllerOf(version: Located<string> | undefined, release: Mapping): Yield {
  const { values, doubt } = readValues(release);
  return { controller: { version, values }, ...doubt, onlyIfChanged: !doubt?.errors?.length };
}

/** The arguments of a release that a module takes under the provider's own names. */
function passedOn(get: (name: string) => HclValue | undefined): Mapping {
  const entries = ['values', ...SET_LISTS].flatMap((name) => {
    const value = get(name);
    return !value || value.kind === 'null' ? [] : [[name, releaseArgument(name, value)] as const];
  });
  return mapping('object', entries);
}

/** The module aws-ia/eks-blueprints-addons installs the controller, and no pool. */
export function readAddOns({ block, scope }: BlockInstance): Yield {
  const enabled = argument(block, 'enable_karpenter', scope);
  if (!enabled || enabled.kind === 'null' || (enabled.kind === 'bool' && !enabled.value)) return {};
  const settings = argument(block, 'karpenter', scope) ?? mapping('object', []);
  const get = (name: string): HclValue | undefined =>
    isMapping(settings) ? settings.entries.get(name) : unknown([settings]);
  return controllerOf(locatedText(get('chart_version')), passedOn(get));
}

/** A `helm_release`, or a module that takes `chart` and `chart_version`. */
export function readRelease({ block, scope }: BlockInstance, seemsOurs: boolean): Yield {
  const isModule = block.type === 'module';
  const get = (name: string): HclValue | undefined => argument(block, name, scope);
  const written = locatedText(get('chart'));
  const chart = written?.value ?? '';
  const name = textArgument(block, 'name', scope);
  const release = (): Mapping => (isModule ? passedOn(get) : helmRelease(block, scope));
  const folder = resolve(scope.host.folder, chart);
  const isLocal = chart !== '' && !block.attributes.has('repository') && existsSync(join(folder, 'Chart.yaml'));
  const own = isLocal ? readFirstMap(join(folder, 'Chart.yaml')) : undefined;
  if (own?.value.name === 'karpenter' && existsSync(join(folder, 'templates', 'deployment.yaml')))
    return { ...controllerOf(textAt(own, ['appVersion']), release()), vendored: folder };
  if (!isLocal && (isControllerChart(chart) || (isUnknown(chart) && name === 'karpenter'))) {
    const inName = /karpenter[:-](v?\d[^/]*?)(?:\.tgz)?$/.exec(chart)?.[1];
    const version = locatedText(get(isModule ? 'chart_version' : 'version'));
    return controllerOf(version ?? (written && inName ? { ...written, value: inName } : undefined), release());
  }
  const { values, doubt, text } = readValues(release());
  if (isLocal) {
    const namespace = textArgument(block, 'namespace', scope) ?? 'default';
    return { ...doubt, chart: { folder, name, namespace, values: values ?? merged([]) } };
  }
  const isAbsent = /^\.|^\//.test(chart) || holdsUnknown(chart);
  if (!seemsOfPools(chart, text) && !(isAbsent && seemsOurs && !/crd/.test(chart))) return {};
  return {
    unread: `It installs the chart ${chart}, which is not in this folder. Pipe "helm template" of that chart, with these values, ${PIPE_IN}.`,
  };
}
