import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build, type Plugin } from 'esbuild';

const REQUIRE =
  "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);";

/** A call that is not listed here fails the build. */
const EC2_CALLS = ['CreatePlacementGroup', 'DeletePlacementGroup', 'DescribeInstances', 'DescribePlacementGroups'];

function folderOf(name: string, ...segments: string[]): string {
  return join(dirname(createRequire(import.meta.url).resolve(`${name}/package.json`)), ...segments);
}

/** Serves `lines` in place of a module. Their own imports start from `resolveDir`. */
function standIn(name: string, module: RegExp, resolveDir: string, lines: string[]): Plugin {
  return {
    name,
    setup(bundler): void {
      bundler.onResolve({ filter: module }, () => ({ path: name, namespace: name }));
      bundler.onLoad({ filter: /.*/, namespace: name }, () => ({ contents: lines.join('\n'), resolveDir }));
    },
  };
}

/** The SDK describes all of EC2's shapes in one module, in a form that the bundler cannot tell is free of effects. */
const shakeEc2Shapes: Plugin = {
  name: 'ec2-shapes',
  setup(bundler): void {
    bundler.onLoad({ filter: /client-ec2.dist-es.schemas.schemas_\d+\.js$/ }, async ({ path }) => ({
      contents: (await readFile(path, 'utf8')).replace(
        /^((?:export )?var [\w$]+ = )(\[[^;]*\]);$/gm,
        '$1/* @__PURE__ */ (() => { return $2; })();',
      ),
    }));
  },
};

/** Bundles the controller into the one file that its image holds, with only the code that it runs. */
export async function buildProvisioner(): Promise<void> {
  await build({
    entryPoints: ['src/cli/provisioner-main.ts'],
    outfile: 'dist/provisioner.mjs',
    bundle: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    // This also keeps the paths of this machine out of the file, and so out of the image's digest.
    minify: true,
    legalComments: 'eof',
    // node-fetch needs it only on a Node that has no URL class.
    alias: { 'whatwg-url': 'node:url' },
    // Optional imports of dependencies. Whether they are installed must not change the file.
    external: ['supports-color', 'encoding'],
    plugins: [
      shakeEc2Shapes,
      standIn('ec2', /^@aws-sdk\/client-ec2$/, folderOf('@aws-sdk/client-ec2', 'dist-es'), [
        "export * from './EC2Client.js';",
        ...EC2_CALLS.map((call) => `export * from './commands/${call}Command.js';`),
      ]),
      // KubeConfig takes two names from the index of every Kubernetes API and model.
      standIn('kubernetes', /^\.\/gen\/index\.js$/, folderOf('@kubernetes/client-node', 'dist', 'gen'), [
        "export { createConfiguration } from './configuration.js';",
        "export { ServerConfiguration } from './servers.js';",
      ]),
    ],
    banner: { js: REQUIRE },
    logLevel: 'warning',
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildProvisioner();
