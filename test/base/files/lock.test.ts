import { readdirSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { checkUnlocked, withLock } from '../../../src/base/files/lock.js';
import { project } from '../../support/cli.js';

it('a folder has one user at a time, and is free again after a failure', async () => {
  const folder = project();
  const second = withLock(folder, () => withLock(folder, async () => {}));
  await expect(second).rejects.toThrow(`process ${process.pid}`);
  expect(readdirSync(folder)).toEqual([]);
});

it('a lock lapses when its process is gone, or when it is not renewed', () => {
  const locked = (host: string) => project({ '.karpctl-lock': JSON.stringify({ pid: 2 ** 30, host }) });
  expect(() => checkUnlocked(locked(hostname()))).not.toThrow();
  const folder = locked('elsewhere');
  expect(() => checkUnlocked(folder)).toThrow('on elsewhere');
  utimesSync(join(folder, '.karpctl-lock'), 0, 0);
  expect(() => checkUnlocked(folder)).not.toThrow();
});
