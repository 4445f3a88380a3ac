// Builds dist/: karpctl with the code that it uses of its dependencies, which are far too large to install whole.

import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative, sep } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { CHART_DEFAULTS } from '../src/compiler/lower/values/chart-defaults.js';
import { buildProvisioner } from './build-provisioner.js';
import { thirdPartyNotices } from './notices.js';

/** Few commands need these, so each is a file of its own that the others never read. */
const HEAVY =
  /^(@aws-sdk\/client-\w+|@marcbachmann\/cel-js|@kubernetes\/.+|@grpc\/[\w-]+|execa|prom-client|tar-stream|web-tree-sitter)$/;
const ON_USE = /^(handlebars|re2js|smol-toml|node:(child_process|crypto|readline\/promises))$/;
const WASM = ['web-tree-sitter/web-tree-sitter.wasm', '@tree-sitter-grammars/tree-sitter-hcl/tree-sitter-hcl.wasm'];

const { resolve } = createRequire(import.meta.url);

const COMMON = {
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20',
  // The same code as yaml's build for Node, which asks the environment at every token whether to print it.
  alias: { yaml: resolve('yaml/package.json').replace('package.json', 'browser/dist/index.js') },
  // Names stay, so that a stack trace in a bug report can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
} satisfies BuildOptions;

const COMMON_JS = {
  ...COMMON,
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: { js: "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
} satisfies BuildOptions;

/** The function that src/cli/start.ts calls. A script from V8's cache cannot `import()`. */
const SCRIPT = {
  ...COMMON_JS,
  supported: { 'dynamic-import': false },
  banner: { js: "(function (module, require, importMetaUrl) {'use strict';" },
  footer: { js: '})' },
} satisfies BuildOptions;

const MODULE = {
  ...COMMON,
  format: 'esm',
  // Bundled CommonJS calls `require` for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
} satisfies BuildOptions;

const vendored = new Set<string>();
const vendorName = (name: string): string => `vendor-${name.replace('@', '').replaceAll(/\W/g, '-')}`;

const vendorHeavyPackages: Plugin = {
  name: 'vendor',
  setup(bundler): void {
    bundler.onResolve({ filter: HEAVY }, ({ path }) => {
      vendored.add(path);
      return { path: `./${vendorName(path)}.cjs`, external: true };
    });
  },
};

/**
 * Makes a bundle evaluate each module of `ON_USE` at its first use. Their callers are synchronous, so `import()` cannot
 * do that. The proxy is a prototype because esbuild copies a module's own keys when it is imported. Commander needs
 * child processes only for a feature that karpctl does not use.
 */
const evaluateOnUse: Plugin = {
  name: 'on-use',
  setup(bundler): void {
    bundler.onResolve({ filter: ON_USE }, ({ path, namespace, importer }) =>
      namespace === 'file' && !/node_modules.(?!commander)/.test(relative('.', importer))
        ? { path, namespace: 'on-use' }
        : undefined,
    );
    bundler.onLoad({ filter: /.*/, namespace: 'on-use' }, ({ path }) => ({
      contents: `module.exports = Object.create(new Proxy({}, { get: (_, key) => require('${path}')[key] }));`,
      resolveDir: '.',
    }));
  },
};

/**
 * Two parts of our own copy of CDKTF that karpctl never uses, and that no setting turns off: a large package that zips
 * assets, and a whole stack trace for each token, which is half the time of a stack.
 */
const trimCdktf: Plugin = {
  name: 'trim-cdktf',
  setup(bundler): void {
    bundler.onLoad({ filter: /node_modules.archiver.index\.js$/ }, () => ({ contents: '' }));
    bundler.onLoad({ filter: /cdktf.lib.tokens.private.stack-trace\.js$/ }, () => ({
      contents: 'exports.captureStackTrace = () => [];',
    }));
  },
};

/** Every run needs the chart's defaults, and a literal is much quicker to read than YAML. */
const parsedDefaults: Plugin = {
  name: 'chart-defaults',
  setup(bundler): void {
    bundler.onLoad({ filter: /values.chart-defaults\.ts$/ }, () => ({
      contents: `export const CHART_DEFAULTS = ${JSON.stringify(CHART_DEFAULTS)};`,
    }));
  },
};

const plugins = [evaluateOnUse, trimCdktf, parsedDefaults];

rmSync('dist', { recursive: true, force: true });
const provisioner = buildProvisioner();
const bundles = await Promise.all([
  build({ ...COMMON_JS, entryPoints: { cli: 'src/cli/start.ts' } }),
  build({
    ...SCRIPT,
    entryPoints: { karpctl: 'src/cli/main.ts' },
    plugins: [vendorHeavyPackages, ...plugins],
  }),
  build({ ...SCRIPT, entryPoints: { help: 'src/cli/main.ts' }, external: ['./commands/*'], plugins: [evaluateOnUse] }),
  // Not a split ES module: there, `import()` of a CommonJS package such as the AWS SDK gives none of its exports.
  build({
    ...COMMON_JS,
    supported: SCRIPT.supported,
    entryPoints: { library: 'src/index.ts' },
    plugins: [vendorHeavyPackages, ...plugins],
  }),
  // CDKTF's tokens do not work across two copies of it, so the construct takes the user's own.
  build({ ...MODULE, entryPoints: { cdktf: 'src/cdktf.ts' }, external: ['cdktf', 'constructs', '@cdktf/*'] }),
]);
const vendors = await build({
  ...COMMON_JS,
  entryPoints: Object.fromEntries([...vendored].map((name) => [vendorName(name), name])),
});
await provisioner;
writeFileSync('dist/index.js', "export * from './library.cjs';\n");

// Node reads pure ASCII several times faster. esbuild escapes all else, except in regular expressions.
const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
for (const file of ['dist/karpctl.cjs', 'dist/help.cjs'])
  writeFileSync(file, readFileSync(file, 'utf8').replace(/[\u0080-\uffff]/g, escaped));

const wasm = WASM.map((file) => resolve(file));
for (const file of wasm) copyFileSync(file, join('dist', basename(file)));
const inputs = [...bundles, vendors].flatMap(({ metafile }) => Object.keys(metafile.inputs));
writeFileSync(
  'dist/THIRD-PARTY-NOTICES.txt',
  thirdPartyNotices([...inputs, ...wasm.map((file) => file.replaceAll(sep, '/'))]),
);
execFileSync(process.execPath, ['scripts/warm-up.js'], { stdio: 'pipe' });
