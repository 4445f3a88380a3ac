import { codes } from '../../../base/codes.js';
import { LIMITS } from '../../../base/limits.js';
import { depthProblem, QUOTE_IT, YamlProblem } from './problem.js';
import type { ParsedYaml } from './parse.js';
import type { YamlNode } from './tree.js';

/** How much a node stands for, with the aliases in it expanded. */
interface Extent {
  readonly nodes: number;
  readonly characters: number;
  readonly height: number;
}

/** Gives each alias its target. It refuses aliases that expand too far, before any value is built. */
export function resolveAliases({ text, roots }: ParsedYaml): void {
  /** An anchor has no extent while its own node is being walked. */
  const anchors = new Map<string, { readonly node: YamlNode; extent?: Extent }>();
  const total = { nodes: 0, aliasedNodes: 0, characters: 0 };

  /** Gives the height of the node. */
  function walk(node: YamlNode, depth: number): number {
    const { nodes, characters } = total;
    if (node.anchor) anchors.set(node.anchor, { node });
    const anchor = node.anchor ? anchors.get(node.anchor) : undefined;
    let height = node.children ? 1 : 0;
    total.nodes++;
    if (node.kind === 'alias') height = expand(node, depth);
    else total.characters += node.end - node.start;
    for (const child of node.children ?? []) height = Math.max(height, walk(child, depth + 1) + 1);
    if (anchor) anchor.extent = { nodes: total.nodes - nodes, characters: total.characters - characters, height };
    return height;
  }

  function expand(alias: YamlNode, depth: number): number {
    const { start, end } = alias;
    const anchor = anchors.get(text.slice(start + 1, end));
    if (!anchor)
      throw new YamlProblem(start, 'No anchor of this name comes before this alias in its document.', QUOTE_IT);
    if (!anchor.extent) throw new YamlProblem(start, 'This alias is inside the value that it stands for.');
    const { nodes, characters, height } = anchor.extent;
    alias.target = anchor.node;
    total.nodes += nodes;
    total.aliasedNodes += nodes;
    total.characters += characters;
    if (depth + height > LIMITS.depth) throw depthProblem(start);
    if (total.aliasedNodes > allowedAliases(total.nodes) || total.characters > text.length + LIMITS.aliasedText) {
      const fix = 'Use fewer aliases within aliases, or split the file.';
      throw new YamlProblem(start, "The file's aliases expand to too many values.", fix, codes.limitExceeded);
    }
    return height;
  }

  for (const root of text.includes('*') ? roots : []) {
    anchors.clear();
    total.nodes++;
    walk(root, 0);
  }
}

/** Helm lets 99% of a small file come from aliases, falling to 10% between 400,000 and 4 million nodes. */
function allowedAliases(nodes: number): number {
  const progress = Math.min(1, Math.max(0, (nodes - 400_000) / 3_600_000));
  return nodes <= 1000 ? nodes : nodes * (0.99 - 0.89 * progress);
}
