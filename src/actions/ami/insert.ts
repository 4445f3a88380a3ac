// Adds a value to a YAML or JSON file by inserting text alone.

import { isMap, isNode, isScalar, isSeq, parseDocument, visit, type Document, type YAMLMap, type YAMLSeq } from 'yaml';
import { offsetOf, type FileOrigin, type SourceFile } from '../../base/diagnostics/origin.js';
import { edited, type TextEdit } from '../../base/files/edit.js';
import { equal, getPath, isMap as isValueMap, withPath, type Value } from '../../base/tree.js';
import type { Path } from '../../base/diagnostics/path.js';

/** Stands in a path for a new last item of a list. */
export const APPEND = -1;

function nested(path: Path, value: Value): Value {
  return path.reduceRight<Value>((inner, step) => (typeof step === 'number' ? [inner] : { [step]: inner }), value);
}

function flow(value: Value, isJson: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => flow(item, isJson)).join(', ')}]`;
  if (isValueMap(value)) {
    const entries = Object.entries(value).map(([key, item]) => `${flow(key, isJson)}: ${flow(item, isJson)}`);
    return `{${entries.join(', ')}}`;
  }
  return !isJson && typeof value === 'string' && /^(?!(y|n|yes|no|on|off|true|false|null)$)[a-z][\w@.-]*$/i.test(value)
    ? value
    : JSON.stringify(value);
}

/** The lines of a map or of a one-item list. A list of terms stays on its key's line. */
function block(value: Value): string[] {
  if (Array.isArray(value)) return value.flatMap(block).map((line, at) => `${at === 0 ? '-' : ' '} ${line}`);
  return Object.entries(isValueMap(value) ? value : {}).flatMap(([key, item]) =>
    key === 'amiSelectorTerms'
      ? `${key}: ${flow(item, false)}`
      : [`${flow(key, false)}:`, ...block(item).map((line) => `  ${line}`)],
  );
}

/** The end of a collection's last value. Its own range also covers the comments that follow. */
function endOf(node: unknown): number {
  if (!isNode(node)) return 0;
  if ((!isMap(node) && !isSeq(node)) || node.flow) return node.range?.[1] ?? 0;
  const last: unknown = isMap(node) ? node.items.at(-1)?.value : node.items.at(-1);
  return endOf(last);
}

function addition(file: SourceFile, node: YAMLMap | YAMLSeq, value: Value): TextEdit {
  const { text } = file;
  const [start = 0] = node.range ?? [];
  const at = (offset: number, added: string): TextEdit => ({ file, start: offset, end: offset, text: added });
  if (node.flow) {
    const item = flow(value, /^\s*\{/.test(text)).slice(1, -1);
    const last: unknown = isMap(node) ? node.items.at(-1)?.value : node.items.at(-1);
    return last === undefined ? at(start + 1, item) : at(endOf(last), `, ${item}`);
  }
  const newline = /\r\n|\n|\r/.exec(text)?.[0] ?? '\n';
  const indent = ' '.repeat(start - text.lastIndexOf(newline.slice(-1), start) - 1);
  const end = text.slice(0, endOf(node)).replace(/\r?\n$|\r$/, '').length;
  const lines = block(value).map((line) => newline + indent + line);
  return at(end + text.slice(end).search(/[\r\n]|$/), lines.join(''));
}

function parse(text: string): Document | undefined {
  const document = parseDocument(text, { merge: true });
  return document.errors.length === 0 ? document : undefined;
}

/** The path of the key that stands at an origin. */
export function pathOfKey(origin: FileOrigin): Path | undefined {
  const start = offsetOf(origin);
  let found: Path | undefined;
  visit(parse(origin.file.text) ?? null, {
    Pair(_, pair, above) {
      if (!isScalar(pair.key) || pair.key.range?.[0] !== start) return;
      const chain: unknown[] = [...above, pair];
      found = chain.flatMap<string | number>((node, at) => {
        if (isSeq(node)) return [node.items.indexOf(chain[at + 1])];
        return isMap(node) ? [String(node.items.find((item) => item === chain[at + 1])?.key)] : [];
      });
    },
  });
  return found;
}

/** Nothing where the place is taken, or where the new text would not read as the old one and just this value more. */
export function insertion(file: SourceFile, path: Path, value: Value): TextEdit | undefined {
  const document = parse(file.text);
  const depth = path.findIndex((step, at) => step === APPEND || !document?.hasIn(path.slice(0, at + 1)));
  const node = depth < 0 ? undefined : document?.getIn(path.slice(0, depth), true);
  if (!document || !(isMap(node) || isSeq(node)) || isSeq(node) !== (path[depth] === APPEND)) return undefined;
  const edit = addition(file, node, nested(path.slice(depth), value));
  const before = document.toJS() as Value;
  const [parent, added] = [path.slice(0, depth), nested(path.slice(depth + 1), value)];
  const list = getPath(before, parent);
  const wanted = Array.isArray(list)
    ? withPath(before, parent, [...list, added])
    : withPath(before, path.slice(0, depth + 1), added);
  return equal(parse(edited(file.text, [edit]))?.toJS(), wanted) ? edit : undefined;
}
