// YAML for people to read and edit: with comments, and with short items on one line.

import {
  Document,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  visit,
  type Node,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import type { Path } from '../../base/diagnostics/path.js';
import { unicodeEscape } from '../../base/diagnostics/wording.js';
import { inlineJson } from '../../base/json.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';

/** A comment for the key or the item at a path. One whose key is absent is left out. */
export interface Comment {
  readonly path: Path;
  readonly text: string;
  /** By default it goes on a line of its own, above the key. */
  readonly isBeside?: boolean;
}

const LONGEST_ONE_LINER = 110;
/** The library leaves these as they are, even in quotes, and Helm's reader refuses or changes them. */
const UNESCAPED = /[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g;

/** The writer of the chart's values knows which style Helm reads back exactly. */
function styleOf(text: string): Scalar.Type {
  const written = writeYaml(text);
  if (written.startsWith('"')) return 'QUOTE_DOUBLE';
  return written.startsWith('|') ? 'BLOCK_LITERAL' : 'PLAIN';
}

function isShort(node: YAMLMap | YAMLSeq): boolean {
  const text = inlineJson(node.toJSON());
  return text.length <= LONGEST_ONE_LINER && !text.includes('\\n');
}

function isOneLine(node: Node): boolean {
  return isScalar(node) ? node.type !== 'BLOCK_LITERAL' : isCollection(node) && node.flow === true;
}

function attach(document: Document, { path, text, isBeside }: Comment): void {
  const step = path.at(-1);
  const parent: unknown = document.getIn(path.slice(0, -1), true);
  const node: unknown = document.getIn(path, true);
  const first = isMap<Scalar, Node>(parent) ? parent.items.find(({ key }) => key.value === step)?.key : node;
  if (!isNode(node) || !isNode(first)) return;
  // A comment ends its line, so nothing around it can stay on one.
  for (let depth = 0; depth < path.length; depth++) {
    const above: unknown = document.getIn(path.slice(0, depth), true);
    if (isCollection(above)) above.flow = false;
  }
  const lines = text.replace(/^/gm, ' ');
  if (isBeside && isOneLine(node) && !node.comment) node.comment = lines;
  else first.commentBefore = first.commentBefore ? `${first.commentBefore}\n${lines}` : lines;
}

export function readableYaml(value: object, header: string, comments: readonly Comment[]): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string') node.type = styleOf(node.value);
    },
    Seq(_, node) {
      node.flow = node.items.every(isScalar) && isShort(node);
    },
    Map(_, node, ancestors) {
      // The outermost list is the release's `values`, whose item holds everything.
      node.flow = isSeq(ancestors.at(-1)) && ancestors.filter(isSeq).length > 1 && isShort(node);
    },
  });
  for (const comment of comments) attach(document, comment);
  if (isMap<Scalar, Node>(document.contents)) {
    for (const { key, value: section } of document.contents.items) key.spaceBefore = !isScalar(section);
  }
  document.commentBefore = ` ${header}`;
  return document
    .toString({ lineWidth: 0, doubleQuotedAsJSON: true, singleQuote: false, flowCollectionPadding: false })
    .replace(UNESCAPED, unicodeEscape);
}
