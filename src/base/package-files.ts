import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file sits in `src/base/`, and once it is bundled in `dist/`. */
const ROOT = fileURLToPath(new URL(import.meta.url.endsWith('.ts') ? '../..' : '..', import.meta.url));

/** The absolute path of a file that ships with karpctl, such as `packagePath('templates', 'init.yaml.hbs')`. */
export function packagePath(...segments: string[]): string {
  return join(ROOT, ...segments);
}

export function readPackageFile(...segments: string[]): string {
  return readFileSync(packagePath(...segments), 'utf8');
}

export function packageVersion(): string {
  return (JSON.parse(readPackageFile('package.json')) as { version: string }).version;
}
