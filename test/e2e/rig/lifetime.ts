import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';

const atEndOfFile: (() => unknown)[] = [];

/** Cleans up when the running test ends; in `beforeAll`, when the file ends. The latest goes first. */
export function defer(cleanUp: () => unknown) {
  try {
    onTestFinished(async () => void (await cleanUp()));
  } catch {
    atEndOfFile.push(cleanUp);
  }
}

export async function cleanUpFile() {
  for (const cleanUp of atEndOfFile.splice(0).reverse()) await cleanUp();
}

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'karpctl-')));
  defer(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Polls until `probe` gives something truthy, and returns that. An error counts as "not yet". */
export async function waitFor<T>(what: string, probe: () => T | Promise<T>, timeout = 180_000) {
  const deadline = Date.now() + timeout;
  let cause: unknown;
  do {
    try {
      const result = await probe();
      if (result) return result as Exclude<NonNullable<T>, false>;
    } catch (error) {
      cause = error;
    }
    await sleep(200);
  } while (Date.now() < deadline);
  throw new Error(`Gave up waiting for ${what}.`, { cause });
}
