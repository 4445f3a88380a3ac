// Builds dist/: karpctl with the code that it uses of its dependencies, which are far too large to install whole.

import { copyFile, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { buildProvisioner } from './build-provisioner.js';
import { thirdPartyNotices } from './notices.js';

const WASM = ['web-tree-sitter/web-tree-sitter.wasm', '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'];

const COMMON = {
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  metafile: true,
  legalComments: 'none',
  logLevel: 'warning',
  // Bundled CommonJS calls `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
} satisfies BuildOptions;

await rm('dist', { recursive: true, force: true });
const wasm = WASM.map((file) => createRequire(import.meta.url).resolve(file));
const bundles = await Promise.all([
  build({
    ...COMMON,
    entryPoints: { cli: 'src/cli/main.ts', index: 'src/index.ts' },
    splitting: true,
    minifyWhitespace: true,
  }),
  // CDKTF's tokens do not work across two copies of it, so the construct takes the user's own.
  build({ ...COMMON, entryPoints: { cdktf: 'src/cdktf.ts' }, external: ['cdktf', 'constructs', '@cdktf/*'] }),
  buildProvisioner().then(() => undefined),
]);
for (const file of wasm) await copyFile(file, join('dist', basename(file)));
const inputs = bundles.flatMap((each) => Object.keys(each?.metafile.inputs ?? {}));
await writeFile(
  'dist/THIRD-PARTY-NOTICES.txt',
  thirdPartyNotices([...inputs, ...wasm.map((file) => file.replaceAll('\\', '/'))]),
);
