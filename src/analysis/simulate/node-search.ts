// Which running nodes take a pod.

import { cached } from '../../base/cached.js';
import { allows } from '../../karpenter/constraint.js';
import { HOSTNAME_LABEL } from '../../karpenter/labels.js';
import type { Attempt } from './attempts.js';
import type { NodeFilter } from './node-filter.js';
import { RunningNode, type RunningNodes, type NodeShape } from './nodes.js';
import type { Pod } from './pod.js';

const ONE_POD = new Map([['pods', 1]]);

export class NodeSearch {
  private readonly matches = new Map<string, { shapes: NodeShape[]; seen: number }>();

  constructor(private readonly nodes: RunningNodes) {}

  /** The shapes whose labels and taints suit an attempt. */
  shapesFor({ id, requirements, tolerations }: Attempt): readonly NodeShape[] {
    const match = cached(this.matches, id, () => ({ shapes: [], seen: 0 }));
    for (let shape: NodeShape | undefined; (shape = this.nodes.shapes[match.seen]); match.seen++)
      if (shape.meets(requirements, tolerations)) match.shapes.push(shape);
    return match.shapes;
  }

  /** The nodes of a shape that have room and pass the filter, in order. */
  *takers(shape: NodeShape, pod: Pod, attempt: Attempt, filter: NodeFilter): Generator<RunningNode, void, void> {
    const hostnames = attempt.requirements.get(HOSTNAME_LABEL);
    const takes = (node: RunningNode): boolean =>
      node.holds(pod) && filter.passes(node) && (!hostnames || allows(hostnames, node.hostname));
    if (shape.room.next(pod.requests, 0) < 0) return;
    const named = this.named(attempt, filter);
    if (named) {
      for (const node of named) if (node instanceof RunningNode && node.traits === shape && takes(node)) yield node;
      return;
    }
    for (let at = this.start(shape, filter); (at = shape.room.next(pod.requests, at)) >= 0; at++) {
      const node = shape.nodes[at];
      if (node && takes(node)) yield node;
    }
  }

  /** Karpenter takes the first by name. */
  first(pod: Pod, attempt: Attempt, filter: NodeFilter, suits: (shape: NodeShape) => boolean): RunningNode | undefined {
    let best: RunningNode | undefined;
    for (const shape of this.shapesFor(attempt)) {
      if (best && (shape.nodes[0]?.order ?? 0) > best.order) break;
      if (!suits(shape)) continue;
      const { value: node } = this.takers(shape, pod, attempt, filter).next();
      if (node && (!best || node.order < best.order)) best = node;
    }
    return best;
  }

  /** The only nodes worth a look, where the pod names its nodes or follows another pod. */
  private named({ requirements }: Attempt, { attraction }: NodeFilter): Iterable<unknown> | undefined {
    const hostnames = requirements.get(HOSTNAME_LABEL);
    if (hostnames && !hostnames.complement) return [...hostnames.values].map((name) => this.nodes.byHostname.get(name));
    return attraction?.counts.size ? attraction.counts.keys() : undefined;
  }

  private start(shape: NodeShape, filter: NodeFilter): number {
    if (filter.attraction) return 0;
    const { reliefs } = this.nodes;
    if (filter.refused.reliefs !== reliefs) filter.refused = { reliefs, counts: new Map() };
    const known = filter.refused.counts.get(shape) ?? 0;
    let at = known;
    for (let node: RunningNode | undefined; (at = shape.room.next(ONE_POD, at)) >= 0; at++)
      if ((node = shape.nodes[at]) && filter.passes(node)) break;
    const start = at < 0 ? shape.nodes.length : at;
    if (start > known) filter.refused.counts.set(shape, start);
    return start;
  }
}
