// Follows a roll until no node is drifted.

import { setTimeout as sleep } from 'node:timers/promises';
import { startingProblem } from '../../analysis/rehearse/condition.js';
import { isAboutToDrift } from '../../analysis/rehearse/drift.js';
import { grouped } from '../../analysis/rehearse/tenants.js';
import { failure, KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { count, roughly } from '../../base/diagnostics/wording.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { isDrifted, type ClusterNode, type ClusterState } from '../../karpenter/cluster-state.js';
import { codes } from '../codes.js';
import { Waiter } from '../teardown/waiter.js';
import { FLEET, liveState, readInventory } from './read.js';

export const DEFAULT_ROLL_TIMEOUT_MS = 3_600_000;
const POLL_MS = { first: 500, longest: 10_000 };
const BAR_WIDTH = 20;
const MOST_LINES = 12;

export interface RollWait {
  readonly timeoutMs?: number | undefined;
  /** The NodeClaims that a plan said would go. Karpenter may not have marked them yet. */
  readonly expected?: readonly string[] | undefined;
  readonly progress: (line: string) => void;
  readonly hide: (text: string) => string;
  /** What keeps these nodes, a sentence each. It is asked only at the time-out, with the whole cluster. */
  readonly explain: (state: ClusterState, left: readonly ClusterNode[]) => string[];
}

/** The nodes that are drifted or about to be, those whose pool is gone, and a static pool's surplus. */
export function nodesToGo(state: ClusterState, expected: ReadonlySet<string>): ClusterNode[] {
  const pools = new Map(state.pools?.map((pool) => [pool.value.metadata.name, pool]));
  return [...grouped(state.nodes ?? [], ({ pool }) => pool)].flatMap(([name, nodes]) => {
    if (name === undefined) return [];
    const pool = pools.get(name);
    if (!pool || pool.isDeleting) return nodes;
    const own = { ...state, pools: [pool] };
    const goes = (node: ClusterNode): boolean =>
      isDrifted(node) || expected.has(node.claim?.name ?? '') || isAboutToDrift(node, own);
    if (nodes.some(goes)) return nodes.filter(goes);
    const surplus = Math.max(0, nodes.length - (pool.value.spec.replicas ?? Infinity));
    return nodes.toSorted((a, b) => Number(b.isDeleting) - Number(a.isDeleting)).slice(0, surplus);
  });
}

function progressLine(pool: string, all: number, left: readonly ClusterNode[], state: ClusterState): string {
  const done = all - left.length;
  const filled = Math.floor((BAR_WIDTH * done) / all);
  const draining = left.filter(({ isDeleting }) => isDeleting).length;
  const starting = (state.nodes ?? []).filter((node) => node.pool === pool && !node.isInitialized && !node.isDeleting);
  const failed = starting.map(startingProblem).find((problem) => problem?.condition === 'Launched');
  return [
    `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '.')}] ${pool}: ${done} of ${count(all, 'node')} gone`,
    ...(draining > 0 ? [`${draining} draining`] : []),
    ...(starting.length > 0 ? [`${starting.length} starting${failed ? ` (${failed.reason})` : ''}`] : []),
  ].join(', ');
}

async function timedOut(cluster: KubeClient, wait: RollWait, left: readonly ClusterNode[]): Promise<KarpctlError> {
  const claims = new Set(left.map(({ claim }) => claim?.name));
  const explained = async (): Promise<string[]> => {
    const state = liveState(await readInventory(cluster));
    return wait.explain(state, state.nodes?.filter(({ claim }) => claim && claims.has(claim.name)) ?? []);
  };
  const causes = await explained().catch((error: unknown) => {
    if (!(error instanceof KarpctlError)) throw error;
    return [`karpctl could not read what blocks these nodes. ${error.message}`];
  });
  const more = causes.length > MOST_LINES ? [`There are ${causes.length - MOST_LINES} more.`] : [];
  const lines = [...causes.slice(0, MOST_LINES), ...more].map((line) => `\n  ${wait.hide(line)}`).join('');
  const waited = roughly((wait.timeoutMs ?? DEFAULT_ROLL_TIMEOUT_MS) / 1000);
  return failure(codes.rollTimeout, {
    message: `After ${waited}, ${count(left.length, 'node has', 'nodes have')} yet to be removed.${lines}`,
    fix: `Karpenter continues without karpctl. "karpctl status --wait" resumes waiting, and "karpctl why node/${left[0]?.name}" says what blocks that node.`,
  });
}

/** Shows a line for each pool whenever it changes. At the time-out it throws, with what blocks the roll. */
export async function followRoll(cluster: KubeClient, wait: RollWait): Promise<void> {
  const { timeoutMs = DEFAULT_ROLL_TIMEOUT_MS, progress } = wait;
  const deadline = Date.now() + timeoutMs;
  const waiter = new Waiter(timeoutMs, progress);
  const expected = new Set(wait.expected);
  const seen = new Map<string, { claims: Set<string | undefined>; line: string }>();
  // Karpenter hashes an edited pool a moment after the edit, so one quiet look proves nothing.
  for (let pause = POLL_MS.first, quiet = 0; ; pause = Math.min(pause * 2, POLL_MS.longest)) {
    const state = liveState(await waiter.outlasting(() => readInventory(cluster, FLEET)));
    if (!state.nodes || !state.pools) {
      const message = 'You may not list NodeClaims and NodePools, so the roll cannot be followed.';
      throw failure(codes.rollTimeout, {
        message,
        fix: 'Ask for the RBAC verb "list" on nodeclaims and nodepools, in the API group karpenter.sh.',
      });
    }
    const left = nodesToGo(state, expected);
    const byPool = grouped(left, ({ pool = '' }) => pool);
    for (const pool of new Set([...seen.keys(), ...byPool.keys()])) {
      const own = byPool.get(pool) ?? [];
      const claims = new Set([...(seen.get(pool)?.claims ?? []), ...own.map(({ claim }) => claim?.name)]);
      const line = progressLine(pool, claims.size, own, state);
      if (line !== seen.get(pool)?.line) progress(wait.hide(line));
      seen.set(pool, { claims, line });
    }
    quiet = left.length > 0 ? 0 : quiet + 1;
    const isLate = Date.now() >= deadline;
    if (quiet > 1 || (quiet > 0 && isLate)) return;
    if (isLate) throw await timedOut(cluster, wait, left);
    await sleep(Math.min(quiet > 0 ? 2 * POLL_MS.first : pause, deadline - Date.now()));
  }
}
