import type { CST } from 'yaml';
import { LIMITS } from '../../../base/limits.js';
import { depthProblem, QUOTE_IT, YamlProblem } from './problem.js';
import { CORE_TAG } from './typing.js';

export interface YamlText {
  readonly text: string;
  /** JSON also has the escape `\/` and surrogate pairs, and its objects may follow one another, as `jq` prints them. */
  readonly isJson: boolean;
}

/** What is kept of the package's syntax tree, which is many times larger, so that an origin can be found later. */
export interface YamlNode {
  readonly kind: 'map' | 'list' | 'alias' | 'plain' | 'quoted' | 'block';
  /** The offsets of the node without its anchor and tag. A map or a list ends where it starts. */
  readonly start: number;
  readonly end: number;
  /** A list's items, or a map's keys and values in turn. */
  readonly children: readonly YamlNode[] | undefined;
  /** The indentation of a block scalar's text, or of a block map or list. */
  readonly indent: number | undefined;
  anchor?: string;
  tag?: string;
  /** The node that an alias stands for. */
  target?: YamlNode;
}

type Collection = YamlNode & { readonly children: YamlNode[] };

const DIRECTIVE = /^%(?:YAML[ \t]+1\.1|TAG[ \t]+(![\w-]*!|!)[ \t]+(\S+))$/;
const URI = String.raw`[\w;/?:@&=+$,.!~*'()[\]%-]`;
const TAG = new RegExp(`^(?:!<(${URI}+)>|(![\\w-]*!)(${URI}+)|!(?![\\w-]*!)(${URI}*))$`);
const NONE: readonly CST.SourceToken[] = [];

/** Turns the package's documents into nodes. */
export class TreeReader {
  /** The indentation of each block scalar, by the offset of its header. */
  readonly blockIndents = new Map<number, number>();
  /** The prefixes that `%TAG` directives declare for the next document. */
  private readonly handles = new Map<string, string>();
  /** The maps and lists that the parser has yet to close, with their children so far. */
  private readonly open = new Map<CST.Token, Collection>();

  declare(directive: string, offset: number): void {
    const [known, handle, prefix] = DIRECTIVE.exec(directive) ?? [];
    if (!known)
      throw new YamlProblem(offset, 'Helm reads no directive but "%YAML 1.1" and "%TAG".', 'Remove the line.');
    if (handle && prefix) this.handles.set(handle, prefix);
  }

  document({ start, value, offset }: CST.Document): YamlNode {
    const root = this.node(start, value, offset, 0);
    this.handles.clear();
    return root;
  }

  /** Takes finished entries out of the parser's open maps and lists, so that a large tree is never held whole. */
  drain(stack: readonly CST.Token[]): void {
    stack.forEach((token, depth) => {
      // The parser looks back two entries.
      if ('items' in token && token.items.length > 2) this.open.set(token, this.collection(token, depth, 2));
    });
  }

  /** `before` are the tokens that lead up to the node, and `emptyAt` is where it stands if it is left out. */
  private node(
    before: readonly CST.SourceToken[],
    token: CST.Token | null | undefined,
    emptyAt: number,
    depth: number,
  ): YamlNode {
    const node = token ? this.content(token, depth) : leaf('plain', emptyAt, emptyAt);
    let first: number | undefined;
    for (const { type, source, offset } of before) {
      if (type !== 'anchor' && type !== 'tag') continue;
      first ??= offset;
      if (node[type] !== undefined || node.kind === 'alias')
        throw new YamlProblem(first, 'A value can have one anchor and one tag, and an alias neither.');
      node[type] = type === 'tag' ? this.tagName(source, offset) : source.slice(1);
    }
    return node;
  }

  private content(token: CST.Token, depth: number): YamlNode {
    const { type, offset } = token;
    if ('items' in token) return this.collection(token, depth + 1);
    if (type === 'error' || !('source' in token))
      throw new YamlProblem(offset, 'This does not fit the YAML around it.');
    const end = offset + token.source.length;
    if (type !== 'scalar') return leaf(type === 'alias' ? type : 'quoted', offset, end);
    const indent = this.blockIndents.get(offset);
    return leaf(indent === undefined ? 'plain' : 'block', offset, end, indent);
  }

  private collection(
    token: CST.BlockMap | CST.BlockSequence | CST.FlowCollection,
    depth: number,
    spared = 0,
  ): Collection {
    if (depth > LIMITS.depth) throw depthProblem(token.offset);
    const node = this.open.get(token) ?? emptyCollection(token);
    this.open.delete(token);
    for (const { start, key, sep = NONE, value } of token.items.splice(0, token.items.length - spared)) {
      const indicator = start.find(({ type }) => type === 'seq-item-ind' || type === 'explicit-key-ind');
      if (!indicator && !key && !value) continue;
      const colon = sep.find(({ type }) => type === 'map-value-ind');
      const isPair = node.kind === 'map' || colon !== undefined || indicator?.source === '?';
      const first = this.node(start, isPair ? key : (key ?? value), (indicator?.offset ?? token.offset) + 1, depth);
      const second = isPair && this.node(sep, value, colon ? colon.offset + 1 : first.end, depth);
      if (!second) node.children.push(first);
      else if (node.kind === 'map') node.children.push(first, second);
      else node.children.push({ ...leaf('map', first.start, first.start), children: [first, second] });
    }
    return node;
  }

  private tagName(source: string, offset: number): string {
    const [known, verbatim, handle = '!', suffix, local] = TAG.exec(source) ?? [];
    const prefix = this.handles.get(handle) ?? { '!': '!', '!!': CORE_TAG }[handle];
    try {
      if (known && prefix !== undefined) return decodeURIComponent(verbatim ?? prefix + (suffix ?? local ?? ''));
    } catch {
      // A broken %-escape is refused as any other fault in the tag is.
    }
    throw new YamlProblem(offset, '"!" starts a tag, and this is not a valid one.', QUOTE_IT);
  }
}

function emptyCollection(token: CST.BlockMap | CST.BlockSequence | CST.FlowCollection): Collection {
  const isFlow = token.type === 'flow-collection';
  const isMap = isFlow ? token.start.source === '{' : token.type === 'block-map';
  // A block map starts at its first key's anchor or tag.
  const start = Math.min(token.offset, token.items[0]?.start[0]?.offset ?? Infinity);
  return { kind: isMap ? 'map' : 'list', start, end: start, children: [], indent: isFlow ? undefined : token.indent };
}

function leaf(kind: YamlNode['kind'], start: number, end: number, indent?: number): YamlNode {
  return { kind, start, end, children: undefined, indent };
}

/** The keys of a map, each with its value. */
export function pairsOf({ children = [] }: YamlNode): [key: YamlNode, value: YamlNode][] {
  const pairs: [YamlNode, YamlNode][] = [];
  for (let at = 0; at < children.length; at += 2) pairs.push([children[at] as YamlNode, children[at + 1] as YamlNode]);
  return pairs;
}
