import type { ProvisionerContext } from './context.js';
import { errorText } from '../base/log.js';
import { backoff, pause } from './waiting.js';

/** One look at everything. It returns the milliseconds after which it wants another, or `Infinity`. */
export type Reconcile = () => Promise<number>;

/** A release changes many objects in a row, and one pass should serve them all. */
const SETTLE_MS = 500;
const MOST_BACKOFF_MS = 120_000;

/** Runs a reconciler, never twice at once: when it is woken, when it asks, after a failure, and at each resync. */
export class ReconcileLoop {
  private woken = new AbortController();

  constructor(private readonly name: string) {}

  /** A wake during a pass gives another pass, since this one may have read too early. */
  wake(): void {
    this.woken.abort();
  }

  /** No pass runs while `canRun` is false. What makes it true again must wake the loop. */
  async run(
    reconcile: Reconcile,
    canRun: () => boolean,
    context: Pick<ProvisionerContext, 'options' | 'log' | 'metrics' | 'signal'>,
  ): Promise<void> {
    const { options, log, metrics, signal } = context;
    const resyncMs = options.resyncSeconds * 1000;
    const loop = this.name;
    let failures = 0;
    let waitMs = resyncMs;
    for (;;) {
      await pause(waitMs, signal, this.woken.signal);
      if (this.woken.signal.aborted) await pause(SETTLE_MS, signal);
      if (signal.aborted) return;
      this.woken = new AbortController();
      waitMs = resyncMs;
      if (!canRun()) continue;
      try {
        waitMs = Math.min(await reconcile(), resyncMs * (1 + Math.random() / 10));
        failures = 0;
        metrics.passes.inc({ loop, result: 'success' });
        metrics.lastSuccess.setToCurrentTime({ loop });
      } catch (error) {
        if (signal.aborted) return;
        waitMs = backoff(++failures, MOST_BACKOFF_MS);
        metrics.passes.inc({ loop, result: 'failure' });
        log('error', 'A pass failed.', { loop, error: errorText(error), retryInMs: Math.round(waitMs) });
      }
    }
  }
}
