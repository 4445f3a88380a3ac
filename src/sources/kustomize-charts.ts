// A kustomization's `helmCharts`. They add objects and alter none, and Kustomize would download them.

import { dirname, resolve } from 'node:path';
import { locateUnder, type Located } from '../base/diagnostics/origin.js';
import { writeJson } from '../base/json.js';
import { isMap, type ValueMap } from '../base/tree.js';
import { layersOf, merged } from './chart.js';
import type { ControllerRelease, Unread } from './form.js';
import { readFirstMap, textAt } from './manifests.js';
import { holdsObjects, PIPE_IN } from './signs.js';
import { textOf } from './tree.js';

export const PIPE_INFLATED = `Pipe "kustomize build --enable-helm" of its folder ${PIPE_IN}.`;

export interface InflatedCharts {
  readonly controller?: ControllerRelease | undefined;
  readonly unread: readonly Unread[];
  /** The controller's values files. */
  readonly accounted: readonly string[];
}

function valuesFilesOf(file: string, { valuesFile, additionalValuesFiles }: ValueMap): string[] {
  return [valuesFile, additionalValuesFiles]
    .flat()
    .flatMap((path) => (typeof path === 'string' ? resolve(dirname(file), path) : []));
}

function inlineValuesOf({ value, locate }: Located<ValueMap>): Located<ValueMap> | undefined {
  return isMap(value.valuesInline)
    ? { value: value.valuesInline, locate: locateUnder(locate, ['valuesInline']) }
    : undefined;
}

export function chartsOf(file: string): InflatedCharts {
  const written = readFirstMap(file);
  const list = written?.value.helmCharts;
  const charts = (written && Array.isArray(list) ? list : []).flatMap((value, index): Located<ValueMap>[] =>
    written && isMap(value) ? [{ value, locate: locateUnder(written.locate, ['helmCharts', index]) }] : [],
  );
  const own = charts.find(({ value }) => value.name === 'karpenter' && value.repo !== undefined);
  const unread = charts.flatMap((chart): Unread[] => {
    const inputs = valuesFilesOf(file, chart.value);
    const name = textAt(chart, ['name'])?.value ?? '';
    const texts = [writeJson(chart.value), ...inputs.map(textOf)];
    const isOfPools = /karpenter(?!-crd)|node-?(pool|class)/i.test(name) || texts.some(holdsObjects);
    return chart !== own && isOfPools
      ? [{ file, inputs, reason: `It inflates the chart ${name}. ${PIPE_INFLATED}` }]
      : [];
  });
  if (!own) return { unread, accounted: [] };
  const accounted = valuesFilesOf(file, own.value);
  const files = accounted.map(readFirstMap);
  // Kustomize puts the inline values over `valuesFile`, and gives Helm the additional files after both.
  const first = typeof own.value.valuesFile === 'string' ? 1 : 0;
  const values = merged(layersOf(...files.slice(0, first), inlineValuesOf(own), ...files.slice(first)));
  return { controller: { version: textAt(own, ['version']), values }, unread, accounted };
}
