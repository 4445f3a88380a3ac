// What the actions that compile a config share.

import { failure, hasErrors, KarpctlError, reportTo, type Diagnostic } from '../base/diagnostics/diagnostic.js';
import type { Locate } from '../base/diagnostics/origin.js';
import { checkShape } from '../base/shape.js';
import { compile, type Compiled } from '../compiler/compile.js';
import { codes as configCodes } from '../compiler/config/codes.js';
import type { Config } from '../compiler/config/config.js';
import { environmentNames, unknownEnvironment } from '../compiler/config/environment.js';
import { loadConfig } from '../compiler/config/load.js';
import type { CompileOptions, ConfigOptions } from '../compiler/config/options.js';
import { readProject } from '../compiler/config/project.js';
import { ReadCache } from '../compiler/config/read-cache.js';
import { settingsSchema } from '../compiler/config/schema.js';
import type { HelmFlags } from '../formats/helm-values/layer.js';
import { chosenEnvironments } from './environments.js';
import type { Host } from './host.js';
import type { EnvironmentOptions } from './options.js';

/** The options of each environment of a set, in its order. Without a choice, the set is all of them. */
export async function eachEnvironment<O extends CompileOptions & EnvironmentOptions>(
  options: O,
): Promise<(O & { env: string })[]> {
  // Each environment's own compilation reports the config's problems.
  const { root } = await readProject(options, () => undefined);
  const declared = environmentNames(root);
  const chosen = chosenEnvironments(options, declared);
  for (const name of chosen) if (!declared.includes(name)) throw unknownEnvironment(name, declared);
  const names = chosen.length > 0 ? chosen : declared;
  const shared = { ...options, envs: undefined, allEnvs: undefined, cache: new ReadCache() };
  if (names.length > 0) return names.map((env) => ({ ...shared, env }));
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
