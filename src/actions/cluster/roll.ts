import { describeWait, whatKeeps } from '../../analysis/rehearse/waiting.js';
import type { KubeClient } from '../../clients/kube/client.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { followRoll, type RollWait } from '../../deploy/cluster/wait.js';
import { stagedAsLive } from './staging.js';

/** Follows the cluster's roll to its end, or throws at the time-out with what blocks it. */
export function waitForNodes(cluster: KubeClient, lowered: Lowered, wait: Omit<RollWait, 'explain'>): Promise<void> {
  return followRoll(cluster, {
    ...wait,
    explain: (state, left) => whatKeeps(left, stagedAsLive(lowered, state), state).map(describeWait),
  });
}
