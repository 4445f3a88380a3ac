import { setTimeout as sleep } from 'node:timers/promises';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { errorText } from '../../base/log.js';
import { isAwsOutage } from '../../clients/aws/errors.js';
import { isClusterOutage } from '../../clients/kube/retry.js';
import { codes } from '../codes.js';

const POLL_MS = { first: 250, longest: 5000 };
const LONGEST_OUTAGE_MS = 5 * 60_000;

/** Waits for one thing after another, all within one time limit. */
export class Waiter {
  private readonly deadline: number;

  constructor(
    timeoutMs: number,
    private readonly progress: (line: string) => void,
  ) {
    this.deadline = Date.now() + timeoutMs;
  }

  /** `left` gives a line for each thing that is still there. They are shown whenever they change. */
  async untilGone(what: string, left: () => Promise<string[]>, fix: string): Promise<void> {
    let shown = '';
    for (let pause = POLL_MS.first; ; pause = Math.min(pause * 2, POLL_MS.longest)) {
      const lines = (await this.outlasting(left)).map((line) => `\n  ${line}`).join('');
      if (lines === '') return;
      if (Date.now() >= this.deadline) {
        throw failure(codes.destroyTimeout, {
          message: `Timed out waiting for ${what}. The controller, its role and the CRDs are intact.${lines}`,
          fix: `${fix} Then run "karpctl destroy" again: it carries on from here.`,
        });
      }
      if (lines !== shown) this.progress(`Waiting for ${what}:${lines}`);
      shown = lines;
      await sleep(Math.min(pause, this.deadline - Date.now()));
    }
  }

  /** Runs a step that is safe to repeat, until the cluster or AWS answers again. No answer never counts as "gone". */
  async outlasting<T>(step: () => Promise<T>): Promise<T> {
    const limit = Math.min(this.deadline, Date.now() + LONGEST_OUTAGE_MS);
    for (let pause = POLL_MS.first; ; pause = Math.min(pause * 2, POLL_MS.longest)) {
      try {
        return await step();
      } catch (error) {
        if (Date.now() >= limit || !(isClusterOutage(error) || isAwsOutage(error))) throw error;
        if (pause === POLL_MS.first) this.progress(`${errorText(error)} Trying again...`);
        await sleep(pause);
      }
    }
  }
}
