// Helm reads a chart only when it installs it, so nothing may render into a folder while a run works in there.

import { readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { codes } from '../codes.js';
import { failure, type KarpctlError } from '../diagnostics/diagnostic.js';
import { displayPath } from './read.js';

const LOCK_FILE = '.karpctl-lock';
const RENEW_MS = 5_000;

/** The holder may be on another machine, or its id may have been reused, so a lock that is not renewed lapses. */
const LAPSE_MS = 60_000;

interface Holder {
  readonly pid: number;
  readonly host: string;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}

function holderOf(path: string): Holder | undefined {
  try {
    const holder = JSON.parse(readFileSync(path, 'utf8')) as Holder;
    const isFresh = Date.now() - statSync(path).mtimeMs < LAPSE_MS;
    return isFresh && (holder.host !== hostname() || isRunning(holder.pid)) ? holder : undefined;
  } catch {
    return undefined;
  }
}

function inUse(folder: string, holder: Holder | undefined): KarpctlError {
  const who = holder ? ` (process ${holder.pid} on ${holder.host})` : '';
  return failure(codes.folderLocked, {
    message: `Another plan, apply or destroy${who} is working in ${displayPath(folder)}.`,
    fix: 'Let it finish, or choose another folder with -o. The lock of a killed run lapses within a minute.',
  });
}

export function checkUnlocked(folder: string): void {
  const holder = holderOf(join(folder, LOCK_FILE));
  if (holder) throw inUse(folder, holder);
}

/** Runs `work` as the only user of a folder. One that takes no lock file takes no render either. */
export async function withLock<T>(folder: string, work: () => Promise<T>): Promise<T> {
  const path = join(folder, LOCK_FILE);
  checkUnlocked(folder);
  try {
    rmSync(path, { force: true });
    writeFileSync(path, JSON.stringify({ pid: process.pid, host: hostname() }), { flag: 'wx' });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') throw inUse(folder, holderOf(path));
  }
  const renewal = setInterval(() => {
    if (statSync(path, { throwIfNoEntry: false })) utimesSync(path, new Date(), new Date());
  }, RENEW_MS).unref();
  try {
    return await work();
  } finally {
    clearInterval(renewal);
    if (statSync(path, { throwIfNoEntry: false })) rmSync(path);
  }
}
