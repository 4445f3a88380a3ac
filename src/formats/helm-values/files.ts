import { attempt, failure, type Report } from '../../base/diagnostics/diagnostic.js';
import { originAt, type Located, type SourceFile } from '../../base/diagnostics/origin.js';
import { codes } from './codes.js';
import { firstDocument, helm4Documents, type ValuesText } from './documents.js';
import type { HelmVersion, MapLayer } from './layer.js';
import { mergeValues } from './merge.js';
import { encodingOf } from '../../base/files/read.js';
import { isMap, type Value, type ValueMap } from '../../base/tree.js';
import type { OriginAt } from './yaml/locate.js';

export interface FileOptions {
  readonly helm: HelmVersion;
  /** For a `*.hbs` file. */
  readonly vars: ValueMap;
  /** `helm` for `-f`, and `provider` for a release's `values`, of which only the first document ever counts. */
  readonly reader: 'helm' | 'provider';
  /** For a text that stands inside another, such as inline YAML: where each of its offsets was written. */
  readonly originAt?: OriginAt | undefined;
}

/** The layer of a values file, or none where it is empty or has an error, which is then reported. */
export async function fileLayers(file: SourceFile, options: FileOptions, report: Report): Promise<MapLayer[]> {
  const written = { text: file.text, originAt: options.originAt ?? ((offset: number) => originAt(file, offset)) };
  const isTemplate = /\.hbs$/i.test(file.path) && !options.originAt;
  const source = isTemplate ? (await import('./template.js')).renderTemplate(written, options.vars, report) : written;
  const documents = source && attempt(report, () => documentsOf(source, file, options, report).map(requireMap));
  const layers = (documents ?? []).map((values): MapLayer => ({ kind: 'map', name: file.path, values }));
  const [first, second] = layers;
  // The documents merge with each other first, so a null in one does not clear what earlier files said.
  return first && second
    ? [{ ...first, values: mergeValues(layers, { ...first.values, value: {} }, 4, report) }]
    : layers;
}

function documentsOf(source: ValuesText, file: SourceFile, options: FileOptions, report: Report): Located<Value>[] {
  if (options.reader === 'provider') return firstDocument(source, "Terraform's Helm provider", report);
  return options.helm === 3
    ? firstDocument(source, 'Helm 3', report)
    : helm4Documents(source, encodingOf(file), report);
}

function requireMap({ value, locate }: Located<Value>): Located<ValueMap> {
  if (isMap(value)) return { value, locate };
  throw failure(codes.valuesNotMap, {
    origin: locate([]).origin,
    message: `Values must be a map of keys, but this is ${Array.isArray(value) ? 'a list' : 'a single value'}.`,
    fix: 'Write each setting as "key: value", with a space after the colon.',
  });
}
