// The data sources that only read files and fill in templates, so that the files alone decide their results.

import { posix } from 'node:path';
import { argument, type BlockInstance } from './blocks.js';
import { file, fileSet, templateFile } from './functions/files.js';
import { asItems, asMapping, asString, convert } from './language/convert.js';
import { caught, EvaluationError } from './language/errors.js';
import { evaluate } from './language/evaluate.js';
import { isOpaque, outlined } from './language/outline.js';
import type { HclHost } from './language/scope.js';
import { mapping, NULL, sequence, STRING, string, unknown, type HclValue } from './language/value.js';
import type { Grammar } from './syntax/grammar.js';
import { parseValue } from './syntax/parse.js';

type DataSource = (get: (name: string) => HclValue, host: HclHost, grammar: Grammar) => HclValue;

function objectOf(entries: Readonly<Record<string, HclValue>>): HclValue {
  return mapping('object', Object.entries(entries));
}

/** Go's `filepath.Glob`, which knows no `**`. */
function pathsMatching(pattern: HclValue, host: HclHost): HclValue[] {
  const segments = posix.normalize(asString(pattern)).replaceAll('**', '*').split('/');
  const firstGlob = segments.findIndex((segment) => /[*?[]/.test(segment));
  const folder = segments.slice(0, firstGlob).join('/') || '.';
  const names = fileSet(host, string(folder), string(segments.slice(firstGlob).join('/')));
  return asItems(names).map((name) => string(posix.join(folder, asString(name))));
}

/** These providers hand a template only strings. */
function variablesOf(...maps: HclValue[]): HclValue {
  if (maps.some(({ kind }) => kind === 'unknown')) return unknown(maps);
  const entries = maps.flatMap((map) => (map.kind === 'null' ? [] : [...asMapping(map).entries]));
  return convert(mapping('object', entries), { kind: 'map', element: STRING });
}

/** The kubectl provider cuts at each line that starts with `---`, and drops the documents that hold nothing. */
function documentsOf(content: HclValue): HclValue[] {
  const whole = convert(outlined(content), STRING);
  if (whole.kind !== 'string' || isOpaque(content)) return [content];
  let next = 0;
  return whole.value.split(/(\n---.*(?:\r?\n|$))/).flatMap((text, index) => {
    const start = next + text.length - text.trimStart().length;
    next += text.length;
    if (index % 2 === 1 || !/^\s*[^#\s-]/m.test(text)) return [];
    const document = string(text.trim(), (offset) => whole.within?.(start + offset) ?? whole.origin);
    // A doubt about the whole text concerns each of its documents.
    return content.kind === 'unknown' ? unknown([content], document) : document;
  });
}

/** The provider keys `manifests` by each object's path in the API, which no object depends on. */
function documentAttributes(texts: readonly HclValue[]): HclValue {
  const documents = texts.flatMap(documentsOf);
  const byPosition = documents.map((each, index) => [String(index).padStart(6, '0'), each] as const);
  return objectOf({ documents: sequence('list', documents, STRING), manifests: mapping('map', byPosition, STRING) });
}

function rendered(template: HclValue, variables: HclValue, host: HclHost, grammar: Grammar): HclValue {
  if (template.kind !== 'string' || variables.kind === 'unknown') return unknown([template, variables]);
  const start = template.within?.(0);
  const isWholeFile = start?.kind === 'file' && start.file.text === template.value;
  const source = isWholeFile ? start.file : { path: 'the template of a template_file', text: template.value };
  const { entries } = asMapping(variables);
  const parsed = host.budget.unclocked(() => parseValue(grammar, source, 'template'));
  return evaluate(parsed, { host, bound: (name) => entries.get(name) });
}

function ofPattern(read: (paths: HclValue[]) => HclValue, pattern: HclValue, host: HclHost): HclValue {
  return pattern.kind === 'unknown' ? unknown([pattern]) : read(pathsMatching(pattern, host));
}

const DATA_SOURCES = new Map<string, DataSource>([
  ['kubectl_file_documents', (get) => documentAttributes([get('content')])],
  [
    'kubectl_path_documents',
    (get, host) => {
      const disabled = get('disable_template');
      const variables = variablesOf(get('vars'), get('sensitive_vars'));
      const textOf = (path: HclValue): HclValue =>
        disabled.kind === 'bool' && disabled.value ? file(host, path) : templateFile(host, path, variables);
      return ofPattern((paths) => documentAttributes(paths.map(textOf)), get('pattern'), host);
    },
  ],
  [
    'kubectl_filename_list',
    (get, host) => ofPattern((paths) => objectOf({ matches: sequence('list', paths, STRING) }), get('pattern'), host),
  ],
  [
    'template_file',
    (get, host, grammar) => objectOf({ rendered: rendered(get('template'), variablesOf(get('vars')), host, grammar) }),
  ],
]);

export function isFileDataSource(address: string): boolean {
  const [root, type = '', name, more] = address.split('.');
  return root === 'data' && DATA_SOURCES.has(type) && name !== undefined && more === undefined;
}

/** The attributes that one instance of such a data source exports. */
export function readDataSource({ block, scope }: BlockInstance, grammar: Grammar): HclValue {
  const get = (name: string): HclValue => argument(block, name, scope) ?? NULL;
  const result = caught(() => DATA_SOURCES.get(block.labels[0] ?? '')?.(get, scope.host, grammar) ?? NULL);
  if (result instanceof EvaluationError) throw result.at(block.origin);
  return result;
}
