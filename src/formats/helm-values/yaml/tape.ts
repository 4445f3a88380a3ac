import { count } from '../../../base/diagnostics/wording.js';
import { codes } from '../../../base/codes.js';
import { LIMITS } from '../../../base/limits.js';
import { YamlProblem } from './problem.js';

/** What a node is. An anchor or a tag is a node of its own, which stands before the node that it belongs to. */
export const Kind = {
  blockMap: 0,
  flowMap: 1,
  blockList: 2,
  flowList: 3,
  anchor: 4,
  tag: 5,
  alias: 6,
  plain: 7,
  multiLinePlain: 8,
  quoted: 9,
  block: 10,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

const FIELDS = 4;

/**
 * The structure of a YAML text: its nodes in the order written, as four integers each. It is small enough to keep,
 * so that an origin can be found later and costs nothing until then. A map's children are its keys and values in turn.
 */
export class Tape {
  length = 0;
  /** Whether it holds an anchor, a tag or an alias. */
  hasNames = false;
  /** JSON also has the escape `\/` and surrogate pairs, and its objects may follow one another, as `jq` prints them. */
  isJson = false;
  private cells = new Int32Array(16 * FIELDS);
  /** The full name of each tag, by its node. */
  private readonly tagNames: string[] = [];

  constructor(readonly text: string) {}

  /** `detail` is a block scalar's indentation. */
  add(kind: Kind, start: number, end: number, detail = 0): number {
    const at = this.length * FIELDS;
    if (at === this.cells.length) this.grow(start);
    if (kind >= Kind.anchor && kind <= Kind.alias) this.hasNames = true;
    this.cells[at] = kind;
    this.cells[at + 1] = start;
    this.cells[at + 2] = end;
    this.cells[at + 3] = detail;
    return this.length++;
  }

  addTag(name: string, start: number, end: number): void {
    this.add(Kind.tag, start, end, this.tagNames.push(name) - 1);
  }

  /** Opens a map around the nodes from `node` on, once a colon has shown them to be its first key. */
  wrap(node: number, kind: Kind, start: number): void {
    const last = this.add(kind, start, start);
    this.cells.copyWithin((node + 1) * FIELDS, node * FIELDS, last * FIELDS);
    this.cells[node * FIELDS] = kind;
    this.cells[node * FIELDS + 1] = start;
  }

  /** Ends a map or a list: all nodes since `node` are within it. */
  close(node: number): void {
    this.cells[node * FIELDS + 3] = this.length - node;
  }

  kind(node: number): Kind {
    return this.cells[node * FIELDS] as Kind;
  }

  start(node: number): number {
    return this.cells[node * FIELDS + 1] as number;
  }

  end(node: number): number {
    return this.cells[node * FIELDS + 2] as number;
  }

  detail(node: number): number {
    return this.cells[node * FIELDS + 3] as number;
  }

  source(node: number): string {
    return this.text.slice(this.start(node), this.end(node));
  }

  tagName(node: number): string {
    return this.tagNames[this.detail(node)] ?? '';
  }

  isMap(node: number): boolean {
    return this.kind(node) <= Kind.flowMap;
  }

  isCollection(node: number): boolean {
    return this.kind(node) <= Kind.flowList;
  }

  /** The node itself, past its anchor and tag. */
  content(node: number): number {
    while (this.kind(node) === Kind.anchor || this.kind(node) === Kind.tag) node++;
    return node;
  }

  /** The first node after this one and all that is within it. */
  next(node: number): number {
    const content = this.content(node);
    return content + (this.isCollection(content) ? this.detail(content) : 1);
  }

  children(collection: number): number[] {
    const children = [];
    for (let node = collection + 1, end = this.next(collection); node < end; node = this.next(node))
      children.push(node);
    return children;
  }

  private grow(offset: number): void {
    if (this.length >= LIMITS.nodes) {
      const message = `The file has more than ${count(LIMITS.nodes, 'key')} and values, the most that karpctl reads.`;
      throw new YamlProblem(offset, message, 'Split the file.', codes.limitExceeded);
    }
    const cells = new Int32Array(Math.min(this.length * 2, LIMITS.nodes) * FIELDS);
    cells.set(this.cells);
    this.cells = cells;
  }
}

/** A text's structure, and the root node of each of its documents. */
export interface Parsed {
  readonly tape: Tape;
  readonly roots: readonly number[];
  /** Where reading stopped, which is short of the end where only the first document was wanted. */
  readonly end: number;
}
