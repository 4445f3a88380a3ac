import { readdirSync } from 'node:fs';
import { build } from 'esbuild';
import { expect, it } from 'vitest';

/** The files and packages that these files load when they run, directly or not. An import of types loads nothing. */
async function loadedBy(entryPoints: string[]) {
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    outdir: 'unused',
    write: false,
    metafile: true,
  });
  return [...new Set(Object.values(metafile.inputs).flatMap(({ imports }) => imports.map(({ path }) => path)))];
}

it('analysis/ loads nothing that can reach a disk or a network, and nothing of the compiler', async () => {
  const files = readdirSync('src/analysis', { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.ts'),
  );
  const loaded = await loadedBy(files.map((file) => `src/analysis/${file}`));
  expect(loaded).toContain('src/catalog/match.ts');
  expect(loaded.filter((path) => !/^src\/(analysis|base|catalog|formats|karpenter)\//.test(path)).sort()).toEqual([
    'fastest-levenshtein',
    'node:crypto',
    'node:util',
    'zod/mini',
  ]);
});

it('finds the disk behind an indirect import', async () => {
  expect(await loadedBy(['src/compiler/lower/launch.ts'])).toContain('node:fs');
});
