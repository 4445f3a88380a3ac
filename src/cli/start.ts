// Starts the bundled command line. Compiling JavaScript is most of a short run, so the build saves V8's compiled code.

import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { Script } from 'node:vm';
import type * as Main from './main.js';

const load = createRequire(import.meta.url);

/**
 * The bundle for each kind of run. Each kind has compiled code of its own, since loading that takes time too.
 * `help` is the command line without its commands, and `terraform` adds CDKTF to `plain`.
 */
const BUNDLES = { help: 'help', plain: 'karpctl', terraform: 'karpctl' };
type RunKind = keyof typeof BUNDLES;

function kindOf([command = '-', ...rest]: readonly string[]): RunKind {
  if (command.startsWith('-')) return 'help';
  return /^(render|plan|apply|destroy)$/.test(command) && !rest.includes('--stdout') ? 'terraform' : 'plain';
}

export function loadBundle(kind: RunKind): { script: Script; cacheFile: string; exports: typeof Main } {
  const filename = load.resolve(`./${BUNDLES[kind]}.cjs`);
  // Compiled code fits only the Node that made it. Any other compiles the bundle as usual.
  const cacheFile = `${filename}.${kind}.${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(readFileSync(filename, 'latin1'), { filename, cachedData });
  const module = { exports: {} as typeof Main };
  (script.runInThisContext() as (...scope: unknown[]) => void)(module, load, import.meta.url);
  return { script, cacheFile, exports: module.exports };
}

export function main(args: readonly string[]): Promise<void> {
  const { exports } = loadBundle(kindOf(args));
  // Many environments make all code warm and none hot, so inlining it takes a quarter of the CPU time and saves none.
  // V8 refuses saved code once a flag has changed, so the bundle is loaded first.
  if (args.includes('--all-envs'))
    (load('node:v8') as typeof import('node:v8')).setFlagsFromString('--no-turbo-inlining');
  return exports.main(args);
}
