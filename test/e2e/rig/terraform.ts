import { readFileSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Sandbox } from './sandbox.js';

/** With checksums in the lock file, every command spends seconds on hashing the AWS provider. */
export function dropChecksums(folder: string) {
  const lock = resolve(folder, '.terraform.lock.hcl');
  writeFileSync(lock, readFileSync(lock, 'utf8').replace(/hashes = \[[^\]]*\]/g, ''));
}

/** A real `init`, after which commands start fast. */
export async function initFolder(box: Sandbox, engine: 'terraform' | 'tofu', cwd: string) {
  await box.run(engine, ['init', '-no-color'], { cwd });
  dropChecksums(resolve(box.folder, cwd));
}
