import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isFolder } from '../../base/files/read.js';
import { getPath, withPath } from '../../base/tree.js';
import type { Config } from '../../compiler/config/config.js';
import type { Input } from './input.js';

function digestOf(path: string): string {
  const names = isFolder(path) ? readdirSync(path, { recursive: true, encoding: 'utf8' }).sort() : [''];
  const hash = createHash('sha256');
  for (const name of names) {
    const file = join(path, name);
    if (statSync(file, { throwIfNoEntry: false })?.isFile()) hash.update(`${name}\0`).update(readFileSync(file));
  }
  return hash.digest('hex').slice(0, 12);
}

/** By release: the digest of each chart that a config takes from a folder or an archive that is there. */
export function localCharts({ terraform, folder }: Config): Map<string, string> {
  return new Map(
    Object.entries(terraform.charts ?? {}).flatMap(([release, source]) => {
      const path = typeof source === 'string' ? resolve(folder, source) : undefined;
      return path !== undefined && existsSync(path) ? [[release, digestOf(path)] as const] : [];
    }),
  );
}

/** A chart that was edited in place is another chart. One that a side lacks, as where Git ignores it, cannot be told. */
export function withChartDigests({ side, charts }: Input, other: Input): Input['side'] {
  if (!side.settings) return side;
  let { value } = side.settings;
  for (const [release, digest] of charts ?? []) {
    const path = ['terraform', 'charts', release];
    const source = getPath(value, path);
    if (typeof source === 'string' && other.charts?.has(release)) value = withPath(value, path, { source, digest });
  }
  return { ...side, settings: { ...side.settings, value } };
}
