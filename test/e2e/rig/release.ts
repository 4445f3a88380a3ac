// The release, built from this repository's history, for tests of what an upgrade finds.

import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { RELEASE_COMMIT } from '../../release/facts.js';
import { CACHE, ROOT } from './programs.js';

function packagesOf(folder: string) {
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return Object.keys({ ...dependencies, ...devDependencies });
}

async function buildIn(cwd: string) {
  const archive = await execa('git', ['archive', '--output', join(cwd, 'source.tar'), RELEASE_COMMIT], {
    cwd: ROOT,
    reject: false,
  });
  if (archive.failed) {
    throw new Error(`This test needs commit ${RELEASE_COMMIT}. Run "git fetch --unshallow".\n${archive.stderr}`);
  }
  await execa('tar', ['-xf', 'source.tar'], { cwd });
  const installed = packagesOf(ROOT);
  const canShare = packagesOf(cwd).every((name) => installed.includes(name));
  if (canShare) symlinkSync(join(ROOT, 'node_modules'), join(cwd, 'node_modules'));
  else await execa('npm', ['ci', '--ignore-scripts'], { cwd });
  await execa('npm', ['run', 'build'], { cwd });
  // The bundles need no packages.
  rmSync(join(cwd, 'node_modules'), { recursive: true });
}

/** The release's `bin/karpctl.js`. It is built once, and kept in the cache. */
export async function releaseProgram() {
  const folder = join(CACHE, `karpctl-${RELEASE_COMMIT}`);
  if (!existsSync(folder)) {
    mkdirSync(CACHE, { recursive: true });
    const partial = mkdtempSync(`${folder}-`);
    try {
      await buildIn(partial);
      // Another checkout that shares the cache may have been quicker.
      if (!existsSync(folder)) renameSync(partial, folder);
    } finally {
      rmSync(partial, { recursive: true, force: true });
    }
  }
  return join(folder, 'bin', 'karpctl.js');
}
