// The controller binds its metrics and health ports on every interface, so it runs only where loopback is the only one.

import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { execa, type Options } from 'execa';
import { ROOT } from '../programs.js';

/** Runs a program in a new network namespace that has only loopback. */
export function isolated(command: string, args: readonly string[], options: Options = {}) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  return execa(
    'unshare',
    ['--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', command, ...args],
    options,
  );
}

/** Runs the files of vitest.controller.config.ts whose names hold `filter`, in such a namespace. */
export function isolatedVitest(filter: string, options: Options) {
  const vitest = join(ROOT, 'node_modules', 'vitest', 'vitest.mjs');
  const args = [vitest, 'run', '--config', 'vitest.controller.config.ts', filter];
  return isolated(process.execPath, args, { cwd: ROOT, ...options });
}

export async function whyNotIsolated() {
  const { failed, stderr, shortMessage } = await isolated('true', [], { reject: false });
  if (!failed) return undefined;
  return `the controller needs a network namespace, which takes Linux, unshare (util-linux), ip (iproute2), and root or unprivileged user namespaces: ${stderr || shortMessage}`;
}

export function requireIsolation() {
  const outside = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.filter(({ internal }) => !internal),
  );
  if (outside.length > 0)
    throw new Error('The living cluster runs only where loopback is the only network. Use npm run test:controller.');
}
