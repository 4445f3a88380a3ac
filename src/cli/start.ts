// Starts the bundled command line. Compiling JavaScript is most of a short run, so the build saves V8's compiled code.

import { createRequire } from 'node:module';
import type { Script } from 'node:vm';
import type * as Main from './main.js';

// `import` of one of Node's modules loads all of its optional parts, and `require` does not.
const load = createRequire(import.meta.url);
const { existsSync, readFileSync } = load('node:fs') as typeof import('node:fs');
const vm = load('node:vm') as typeof import('node:vm');

/** `help` is the command line without its commands, for `--help` and `--version`. */
export type Bundle = 'karpctl' | 'help';

export function loadBundle(name: Bundle): { script: Script; cacheFile: string; exports: typeof Main } {
  const filename = load.resolve(`./${name}.cjs`);
  // Compiled code fits only the Node that made it. Any other compiles the bundle as usual.
  const cacheFile = `${filename}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new vm.Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  const module = { exports: {} as typeof Main };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, load, import.meta.url);
  return { script, cacheFile, exports: module.exports };
}

export function main(args: readonly string[]): Promise<void> {
  return loadBundle(args[0]?.startsWith('-') === false ? 'karpctl' : 'help').exports.main(args);
}
