// What the actions that compile a config share.

import { failure, hasErrors, KarpctlError, reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Locate } from '../base/diagnostics/origin.js';
import { checkShape } from '../base/shape.js';
import { compile, type Compiled } from '../compiler/compile.js';
import { codes as configCodes } from '../compiler/config/codes.js';
import type { Config } from '../compiler/config/config.js';
import { environmentNames } from '../compiler/config/environment.js';
import { loadConfig } from '../compiler/config/load.js';
import type { CompileOptions, ConfigOptions } from '../compiler/config/options.js';
import { readProject } from '../compiler/config/project.js';
import { ReadCache } from '../compiler/config/read-cache.js';
import { settingsSchema } from '../compiler/config/schema.js';
import type { HelmFlags } from '../formats/helm-values/layer.js';
import type { Host } from './host.js';

/** The options of each environment, for `--all-envs`. */
export async function eachEnvironment(options: CompileOptions): Promise<(CompileOptions & { env: string })[]> {
  // Each environment's own compilation reports the config's problems.
  const names = environmentNames((await readProject(options, () => undefined)).root);
  const cache = new ReadCache();
  if (names.length > 0) return names.map((env) => ({ ...options, env, cache }));
  throw failure(configCodes.unknownEnvironment, {
    origin: { kind: 'flag', flag: '--all-envs' },
    message: 'The config declares no environments.',
    fix: 'Add some under "environments", or leave out --all-envs.',
  });
}

export async function compileAndReport(options: CompileOptions, host: Host): Promise<Compiled> {
  const compilation = await compile(options);
  host.report(compilation.diagnostics);
  return compilation;
}

/** Whether any of Helm's six flags is given. */
export function hasValues({ values, set, setJson, setString, setFile, setLiteral }: HelmFlags): boolean {
  return [values, set, setJson, setString, setFile, setLiteral].some((flags) => flags?.length);
}

/** A config that is only read, for an action that does not depend on its pools. */
export async function readConfig(options: ConfigOptions): Promise<Config> {
  const diagnostics: Diagnostic[] = [];
  const config = await loadConfig(options, reportTo(diagnostics));
  if (hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return config;
}

/** Checks the flags that become keys of a new config. */
export function checkClusterFlags(value: { name: string | null; region: string | null }): void {
  const problems: Diagnostic[] = [];
  const locate: Locate = ([key]) => ({ origin: { kind: 'flag', flag: `--${key}` } });
  if (!checkShape({ value, locate }, settingsSchema, reportTo(problems))) throw new KarpctlError(problems);
}
