// Plays the departures out in the simulator, which knows where pods fit and nothing of what holds a node.

import type { ClusterPod, ClusterState } from '../../karpenter/cluster-state.js';
import type { SimulatedConfig } from '../simulate/input.js';
import { reschedule, type Landing, type Rescheduling, type Stranding } from '../simulate/running.js';
import type { Departure } from './departures.js';
import { grouped } from './tenants.js';

export interface Played {
  readonly landed: readonly Landing[];
  /** By the node that the pod runs on now. */
  readonly stranded: ReadonlyMap<string | undefined, readonly Stranding[]>;
  readonly newNodes: Rescheduling['newNodes'];
}

function isHeld({ drain }: Departure): boolean {
  return drain.holds.length > 0;
}

function names(departures: readonly Departure[]): string[] {
  return departures.map(({ node }) => node.name);
}

function run(config: SimulatedConfig, state: ClusterState, departures: readonly Departure[]): Rescheduling {
  const drifted = departures.filter(({ isAtOnce }) => !isAtOnce);
  const deleted = names(departures.filter(({ isAtOnce }) => isAtOnce));
  const first = reschedule(config, state, { deleted, drifted: names(drifted) });
  // Karpenter looks for no room for a pod that it cannot evict. With a terminationGracePeriod the node goes all the same.
  const keepers = grouped(first.stranded, ({ keeps }) => keeps);
  const forced = drifted.filter(
    ({ node, drain }) => drain.graceMs > 0 && keepers.get(node.name)?.every(({ pod }) => drain.pinned.has(pod)),
  );
  if (forced.length === 0) return first;
  return reschedule(config, state, { deleted: [...deleted, ...names(forced)], drifted: names(drifted) });
}

export function play(config: SimulatedConfig, state: ClusterState, departures: readonly Departure[]): Played {
  // A deleted node that cannot drain loses all its pods but those that hold it.
  const staying = new Set<ClusterPod>(
    departures.flatMap((each) => (each.isAtOnce && isHeld(each) ? [...each.drain.pinned] : [])),
  );
  const draining = staying.size > 0 ? { ...state, pods: state.pods?.filter((pod) => !staying.has(pod)) } : state;
  const real = run(
    config,
    draining,
    departures.filter((each) => each.isAtOnce || !isHeld(each)),
  );
  const stranded = grouped(real.stranded, ({ pod }) => pod.node);

  // Whoever lifts a hold must know now what comes next, so the held nodes are played too, as if they were free.
  const held = departures.filter(isHeld);
  const freed = held.length > 0 ? grouped(run(config, state, departures).stranded, ({ pod }) => pod.node) : undefined;
  for (const { node, isAtOnce } of held) {
    const later = (freed?.get(node.name) ?? []).filter(({ pod }) => !isAtOnce || staying.has(pod));
    stranded.set(node.name, [
      ...(stranded.get(node.name) ?? []),
      ...later.map((each) => ({ ...each, keeps: node.name })),
    ]);
  }
  return { landed: real.landed, stranded, newNodes: real.newNodes };
}
