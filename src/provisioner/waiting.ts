/** Between half of `ms` and all of it, so that copies which failed together do not retry together. */
export function jittered(ms: number): number {
  return ms * (0.5 + Math.random() / 2);
}

/** The wait after some failures in a row: about a second at first, then doubling up to `mostMs`. */
export function backoff(failures: number, mostMs: number): number {
  return jittered(Math.min(1000 * 2 ** (failures - 1), mostMs));
}

/** Waits for `ms`, or until one of the signals aborts. */
export function pause(ms: number, ...signals: AbortSignal[]): Promise<void> {
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      for (const signal of signals) signal.removeEventListener('abort', end);
      resolve();
    };
    const timer = setTimeout(end, ms);
    for (const signal of signals) signal.addEventListener('abort', end);
    if (signals.some(({ aborted }) => aborted)) end();
  });
}
