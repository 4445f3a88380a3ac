// The controller binds its metrics and health ports on every interface, so it runs only where loopback is the only one.

import { networkInterfaces } from 'node:os';
import { execa, type Options } from 'execa';

/** Runs a program in a new network namespace that has only loopback. */
export function isolated(command: string, args: readonly string[], options: Options = {}) {
  const asRoot = process.getuid?.() === 0 ? [] : ['--map-root-user'];
  return execa(
    'unshare',
    ['--net', ...asRoot, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', command, ...args],
    options,
  );
}

export function requireIsolation() {
  const outside = Object.values(networkInterfaces()).flatMap((addresses = []) =>
    addresses.filter(({ internal }) => !internal),
  );
  if (outside.length > 0)
    throw new Error('The living cluster runs only where loopback is the only network. Use npm run test:controller.');
}
