// What the tests need to pack and install karpctl itself.

import { cpSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { tempFolder } from './lifetime.js';
import { ROOT } from './programs.js';

const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];

export async function commitAll(cwd: string) {
  for (const args of [['init'], ['add', '.'], ['commit', '--message', 'test', '--no-gpg-sign']])
    await execa('git', [...IDENTITY, ...args], { cwd });
}

/** A repository of its own, so that packing does not rebuild the dist/ that other tests are running. */
export async function copyOfWorkTree() {
  const repository = tempFolder();
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: ROOT,
  });
  for (const file of stdout
    .split('\0')
    .filter((each) => each && statSync(join(ROOT, each), { throwIfNoEntry: false }))) {
    cpSync(join(ROOT, file), join(repository, file));
  }
  await commitAll(repository);
  return repository;
}

/** `npm ci` has filled npm's cache, so installing need not download. */
export const npm = (cwd: string, ...args: string[]) =>
  execa('npm', args, { cwd, env: { npm_config_prefer_offline: 'true', npm_config_audit: 'false' } });
