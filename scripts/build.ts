import { rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { buildProvisioner } from './build-provisioner.js';

/** Bundled CommonJS dependencies call `require` for Node's own modules. */
const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

await rm('dist', { recursive: true, force: true });
await build({
  entryPoints: { cli: 'src/cli/main.ts' },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  banner: { js: REQUIRE },
  logLevel: 'warning',
});
await buildProvisioner();
