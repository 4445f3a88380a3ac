// How many waves a roll takes, and about how long.

import { allowedDisruptions, nextOpening } from '../../karpenter/budgets.js';
import { conditionOf, type ClusterNode } from '../../karpenter/cluster-state.js';
import type { Budget } from '../../karpenter/types.js';
import type { Drain } from './holds.js';
import type { RollTime } from './types.js';

/** No object records how long a drain took. This allows for the pods' usual 30 seconds, and the instance's end. */
const DRAIN_MS = 90_000;
/** For one pod to stop and its successor to be ready, which a PodDisruptionBudget waits for. */
const EVICTION_MS = 30_000;

/** The median time from a NodeClaim to an initialized node. */
export function launchMs(nodes: readonly ClusterNode[]): number | undefined {
  const times = nodes
    .map(({ claim }) => {
      const { status, lastTransitionTime = '' } = conditionOf(claim, 'Initialized') ?? {};
      return status === 'True' ? Date.parse(lastTransitionTime) - (claim?.created?.getTime() ?? NaN) : NaN;
    })
    .filter((time) => time >= 0)
    .sort((a, b) => a - b);
  return times[times.length >> 1];
}

export interface RollPace {
  /** None for nodes that are deleted at once. */
  readonly budgets: readonly Budget[];
  /** All of the pool's nodes, of which a percentage is taken. */
  readonly total: number;
  /** The nodes that count against the budgets throughout. */
  readonly down: number;
  /** The most replacements that the pool's limits have room for at once. */
  readonly room: number;
  /** The turns that the strictest PodDisruptionBudget makes its pods take. */
  readonly turns: number;
  readonly launchMs: number | undefined;
}

/** Karpenter starts a node as soon as another has gone. Waves are that, with all of a wave taken to end together. */
export function rollTime(drains: readonly Drain[], pace: RollPace, now: Date): RollTime {
  const queue = drains.toSorted((a, b) => a.notBefore - b.notBefore || a.graceMs - b.graceMs);
  const launch = pace.launchMs ?? 0;
  let time = now.getTime();
  let waves = 0;
  for (let next = 0; next < queue.length; waves++) {
    time = Math.max(time, queue[next]?.notBefore ?? 0);
    time = nextOpening(pace.budgets, 'Drifted', new Date(time))?.getTime() ?? time;
    const allowed = allowedDisruptions(pace.budgets, 'Drifted', pace.total, new Date(time)) - pace.down;
    const size = Math.max(1, Math.min(allowed, pace.room));
    const wave = queue.slice(next, next + size).filter(({ notBefore }) => notBefore <= time);
    time += launch + wave.reduce((longest, { graceMs }) => Math.max(longest, graceMs), DRAIN_MS);
    next += wave.length;
  }
  const working = waves * (launch + DRAIN_MS);
  const waiting = time - now.getTime() - working;
  const seconds = (ms: number): number => Math.round(ms / 1000);
  const isKnown = pace.launchMs !== undefined;
  return {
    waves,
    seconds: isKnown ? seconds(waiting + Math.max(working, launch + pace.turns * EVICTION_MS)) : undefined,
    waitingSeconds: seconds(waiting),
    launchSeconds: isKnown ? seconds(launch) : undefined,
  };
}
