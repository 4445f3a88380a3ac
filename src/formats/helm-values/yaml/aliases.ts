import { codes } from '../../../base/codes.js';
import { LIMITS } from '../../../base/limits.js';
import { depthProblem, QUOTE_IT, YamlProblem } from './problem.js';
import { Kind, type Parsed, type Tape } from './tape.js';

/** How much a node stands for, with the aliases in it expanded. */
interface Extent {
  readonly nodes: number;
  readonly characters: number;
  readonly height: number;
}

/** Finds the anchored node of each alias. It refuses aliases that expand too far, before any value is built. */
export function resolveAliases({ tape, roots }: Parsed): ReadonlyMap<number, number> {
  const resolver = new AliasResolver(tape);
  if (tape.hasNames) for (const root of roots) resolver.document(root);
  return resolver.targets;
}

class AliasResolver {
  readonly targets = new Map<number, number>();
  /** An anchor has no extent while its own node is being walked. */
  private readonly anchors = new Map<string, { readonly node: number; extent?: Extent }>();
  private nodes = 0;
  private aliasedNodes = 0;
  private characters = 0;

  constructor(private readonly tape: Tape) {}

  document(root: number): void {
    this.anchors.clear();
    this.nodes++;
    this.walk(root, 0);
  }

  /** Gives the height of the node. */
  private walk(node: number, depth: number): number {
    const { tape, nodes, characters } = this;
    const content = tape.content(node);
    const anchor = content === node ? undefined : this.anchor(node, content);
    let height = 0;
    this.nodes++;
    if (tape.kind(content) === Kind.alias) height = this.alias(content, depth);
    else if (!tape.isCollection(content)) this.characters += tape.end(content) - tape.start(content);
    else {
      for (let child = content + 1, end = tape.next(content); child < end; child = tape.next(child)) {
        height = Math.max(height, this.walk(child, depth + 1));
      }
      height++;
    }
    if (anchor) anchor.extent = { nodes: this.nodes - nodes, characters: this.characters - characters, height };
    return height;
  }

  private anchor(node: number, content: number): { extent?: Extent } | undefined {
    const { tape } = this;
    if (content - node > 2 || tape.kind(node) === tape.kind(node + 1) || tape.kind(content) === Kind.alias) {
      throw new YamlProblem(tape.start(node), 'A value can have one anchor and one tag, and an alias neither.');
    }
    const at = tape.kind(node) === Kind.anchor ? node : node + 1;
    if (at === content) return undefined;
    const anchor: { node: number; extent?: Extent } = { node };
    this.anchors.set(tape.source(at).slice(1), anchor);
    return anchor;
  }

  private alias(node: number, depth: number): number {
    const offset = this.tape.start(node);
    const anchor = this.anchors.get(this.tape.source(node).slice(1));
    if (!anchor)
      throw new YamlProblem(offset, 'No anchor of this name comes before this alias in its document.', QUOTE_IT);
    if (!anchor.extent) throw new YamlProblem(offset, 'This alias is inside the value that it stands for.');
    const { nodes, characters, height } = anchor.extent;
    this.targets.set(node, anchor.node);
    this.nodes += nodes;
    this.aliasedNodes += nodes;
    this.characters += characters;
    if (depth + height > LIMITS.depth) throw depthProblem(offset);
    if (
      this.aliasedNodes > allowedAliases(this.nodes) ||
      this.characters > this.tape.text.length + LIMITS.aliasedText
    ) {
      const fix = 'Use fewer aliases within aliases, or split the file.';
      throw new YamlProblem(offset, "The file's aliases expand to too many values.", fix, codes.limitExceeded);
    }
    return height;
  }
}

/** Helm lets 99% of a small file come from aliases, falling to 10% between 400,000 and 4 million nodes. */
function allowedAliases(nodes: number): number {
  const progress = Math.min(1, Math.max(0, (nodes - 400_000) / 3_600_000));
  return nodes <= 1000 ? nodes : nodes * (0.99 - 0.89 * progress);
}
