// Starts the bundled command line. Compiling JavaScript is most of a short run, so the build saves V8's compiled code.

import { createRequire } from 'node:module';
import type { Script } from 'node:vm';
import type * as Main from './main.js';

// `import` of one of Node's modules loads all of its optional parts, and `require` does not.
const load = createRequire(import.meta.url);
const { existsSync, readFileSync } = load('node:fs') as typeof import('node:fs');
const vm = load('node:vm') as typeof import('node:vm');

const BUNDLE = load.resolve('./karpctl.cjs');

/** Compiled code fits only the Node that made it. Any other compiles the bundle as usual. */
export const CODE_CACHE = `${BUNDLE}.${process.version}-${process.platform}-${process.arch}.cache`;

export function loadBundle(): { script: Script; exports: typeof Main } {
  const script = new vm.Script(readFileSync(BUNDLE, 'latin1'), {
    filename: BUNDLE,
    cachedData: existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined,
  });
  const module = { exports: {} as typeof Main };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, load, import.meta.url);
  return { script, exports: module.exports };
}

export function main(args: readonly string[]): Promise<void> {
  return loadBundle().exports.main(args);
}
