import { hasStatus } from '../../clients/kube/client.js';
import { objectId } from '../../karpenter/types.js';
import { withPath } from '../../base/tree.js';
import type { ProvisionerContext } from '../context.js';
import { RESOURCES, type WatchedObject } from '../kube/objects.js';
import { errorText } from '../../base/log.js';
import { describeEdits, revertingPatch, type Edit } from '../../analysis/edits.js';
import { harmlessToRevert } from './effect.js';

/** An edit that keeps coming back is made by a program, and a fight with it would only load the API server. */
const MOST_ATTEMPTS = 5;
const WINDOW_MS = 600_000;
const RETRY_MS = 2_000;
const OUTDATED = [404, 409];
const INVALID = [400, 422];

/** Reverts hand edits. */
export class Healer {
  private attempts: { readonly object: string; readonly time: number }[] = [];

  constructor(private readonly context: ProvisionerContext) {}

  /** Returns the milliseconds after which to look again, or `Infinity`. */
  async heal(live: WatchedObject, edits: readonly Edit[]): Promise<number> {
    const { options, pools, classes, record } = this.context;
    const allowed = options.allowNodeReplacement
      ? edits
      : harmlessToRevert(live, edits, { pools: pools(), classes: classes() });
    const withheld = edits.filter((edit) => !allowed.includes(edit));
    if (withheld.length > 0) {
      const message = `Reverting ${describeEdits(withheld)} can replace nodes, which needs provisioner.allowNodeReplacement.`;
      await record(live, 'HealWithheld', message);
    }
    if (allowed.length === 0) return Infinity;

    const recent = this.recentAttempts(objectId(live));
    if (recent.length < MOST_ATTEMPTS) return this.revert(live, allowed, recent.length);
    await record(live, 'HealWithheld', `Healing pauses for this object after ${MOST_ATTEMPTS} attempts in 10 minutes.`);
    return Math.min(...recent) + WINDOW_MS - Date.now();
  }

  private recentAttempts(id: string): number[] {
    this.attempts = this.attempts.filter(({ time }) => Date.now() - time < WINDOW_MS);
    return this.attempts.filter(({ object }) => object === id).map(({ time }) => time);
  }

  private async revert(live: WatchedObject, edits: readonly Edit[], earlierAttempts: number): Promise<number> {
    const { api, metrics, record, signal } = this.context;
    // With the version that was judged, the patch fails if a release or another copy has written since.
    const patch = withPath(revertingPatch(edits), ['metadata', 'resourceVersion'], live.metadata.resourceVersion);
    const attempt = { object: objectId(live), time: Date.now() };
    try {
      await api.patch(RESOURCES[live.kind], live.metadata, patch);
    } catch (error) {
      signal.throwIfAborted();
      if (hasStatus(error, ...OUTDATED)) return RETRY_MS;
      this.attempts.push(attempt);
      metrics.heals.inc({ result: 'failure' });
      // The server's words about an invalid object can quote a secret value.
      const cause = hasStatus(error, ...INVALID) ? 'The API server refuses the change.' : errorText(error);
      await record(live, 'HealFailed', `Could not revert ${describeEdits(edits)}. ${cause}`);
      return RETRY_MS * 2 ** earlierAttempts;
    }
    this.attempts.push(attempt);
    metrics.heals.inc({ result: 'success' });
    await record(live, 'Healed', `Reverted ${describeEdits(edits)}.`);
    return Infinity;
  }
}
