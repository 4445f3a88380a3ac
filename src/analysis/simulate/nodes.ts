// The nodes that run, grouped and indexed so that finding one with room needs no walk of the cluster.

import { cached } from '../../base/cached.js';
import { getKey } from '../../base/tree.js';
import { HOSTNAME_LABEL, normalizeLabel } from '../../karpenter/labels.js';
import { clash, type HostPort } from '../../karpenter/pods/ports.js';
import type { Amounts } from '../../karpenter/pods/requests.js';
import type { Toleration } from '../../karpenter/pods/shapes.js';
import { untolerated } from '../../karpenter/pods/taints.js';
import { labelRequirements, requirementsOf, unmetLabels, type Requirements } from '../../karpenter/requirements.js';
import type { StringMap, Taint } from '../../karpenter/types.js';
import type { PodHost, NodeTraits } from './host.js';
import type { Pod, Replica } from './pod.js';
import { RoomTree } from './room-tree.js';
import type { TopologyGroup } from './topology-group.js';

/** The nodes with the same taints, and the same values of every label that some pod asks about. */
export class NodeShape implements NodeTraits {
  readonly nodes: RunningNode[] = [];
  readonly room = new RoomTree();
  readonly requirements: Requirements;
  /** How many of its nodes have not gone. */
  size = 0;

  constructor(
    private readonly labels: Readonly<StringMap>,
    readonly taints: readonly Taint[],
  ) {
    this.requirements = requirementsOf(labelRequirements(labels));
  }

  valueOf(key: string): string | undefined {
    return getKey(this.labels, key);
  }

  /** Leaves the hostname to each node. */
  meets(term: Requirements, tolerations: readonly Toleration[]): boolean {
    return (
      !untolerated(this.taints, tolerations) && unmetLabels(term, this.labels).every((key) => key === HOSTNAME_LABEL)
    );
  }
}

export interface NodeFacts {
  readonly name: string;
  readonly pool: string | undefined;
  readonly labels: Readonly<StringMap>;
  readonly taints: readonly Taint[];
  readonly capacity: Amounts;
  /** What its pods can have. */
  readonly room: Amounts;
  /** The host ports of DaemonSets that are not among its pods. */
  readonly ports: readonly HostPort[];
  readonly volumeLimits?: Amounts;
  /** Cordoned, or not ready. */
  readonly isClosed?: boolean;
}

export class RunningNode implements PodHost {
  readonly pods = new Set<Replica>();
  readonly repelling = new Set<TopologyGroup>();
  readonly free: Map<string, number>;
  readonly hostname: string;
  isGone = false;
  private readonly freeVolumes: Map<string, number>;
  private ports: readonly HostPort[];

  /** `index` is its place in its shape, and `order` its place in the cluster. */
  constructor(
    readonly facts: NodeFacts,
    readonly traits: NodeShape,
    private readonly index: number,
    readonly order: number,
  ) {
    this.free = new Map(facts.room);
    this.freeVolumes = new Map(facts.volumeLimits);
    this.ports = facts.ports;
    this.hostname = getKey(facts.labels, HOSTNAME_LABEL) ?? facts.name;
  }

  get isOpen(): boolean {
    return !this.isGone && !this.facts.isClosed;
  }

  holds({ requests, ports, attachments }: Pod): boolean {
    for (const [name, amount] of requests) if (amount > (this.free.get(name) ?? 0)) return false;
    for (const [driver, amount] of attachments ?? [])
      if (amount > (this.freeVolumes.get(driver) ?? Infinity)) return false;
    return this.isOpen && !clash(ports, this.ports);
  }

  take(replica: Replica): void {
    this.pods.add(replica);
    if (replica.pod.ports.length > 0) this.ports = [...this.ports, ...replica.pod.ports];
    this.change(replica.pod, -1);
  }

  drop(replica: Replica): void {
    this.pods.delete(replica);
    if (replica.pod.ports.length > 0) this.ports = this.ports.filter((port) => !replica.pod.ports.includes(port));
    this.change(replica.pod, 1);
  }

  /** Tells its shape what room it has. */
  publish(): void {
    this.traits.room.set(this.index, this.isOpen ? this.free : undefined);
  }

  private change({ requests, attachments }: Pod, sign: number): void {
    for (const [name, amount] of requests) this.free.set(name, (this.free.get(name) ?? 0) + sign * amount);
    for (const [driver, amount] of attachments ?? [])
      this.freeVolumes.set(driver, (this.freeVolumes.get(driver) ?? Infinity) + sign * amount);
    this.publish();
  }
}

export class RunningNodes {
  readonly all: RunningNode[] = [];
  readonly shapes: NodeShape[] = [];
  readonly byHostname = new Map<string, RunningNode>();
  /** Rises when a shape gets its first node, or loses its last. */
  shapeChanges = 0;
  /** Rises when a pod leaves a node that stays. Until then, a node that refuses a pod goes on refusing it. */
  reliefs = 0;
  private readonly byId = new Map<string, NodeShape>();

  /** `keys` are the labels that some pod asks about. */
  constructor(private readonly keys: ReadonlySet<string>) {}

  shapeOf({ labels, taints }: Pick<NodeFacts, 'labels' | 'taints'>): NodeShape {
    const own = new Map<string, string>();
    for (const [key, value] of Object.entries(labels)) {
      const normal = normalizeLabel(key);
      if (this.keys.has(normal) && (key === normal || !own.has(normal))) own.set(normal, value);
    }
    own.delete(HOSTNAME_LABEL);
    const plain = taints.map(({ key, value, effect }) => ({ key, effect, ...(value && { value }) }));
    return cached(this.byId, JSON.stringify([[...own].sort(), plain]), () => {
      const shape = new NodeShape(Object.fromEntries(own), plain);
      this.shapes.push(shape);
      return shape;
    });
  }

  add(facts: NodeFacts, shape = this.shapeOf(facts)): RunningNode {
    const node = new RunningNode(facts, shape, shape.nodes.length, this.all.length);
    shape.nodes.push(node);
    this.all.push(node);
    this.byHostname.set(node.hostname, node);
    this.setGone(node, false);
    return node;
  }

  setGone(node: RunningNode, isGone: boolean): void {
    node.isGone = isGone;
    node.traits.size += isGone ? -1 : 1;
    if (node.traits.size === (isGone ? 0 : 1)) this.shapeChanges++;
    node.publish();
  }
}
