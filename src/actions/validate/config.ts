import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { analyze } from '../../compiler/compile.js';
import { ReadCache } from '../../compiler/config/read-cache.js';
import { eachEnvironment } from '../compiling.js';
import { chosenEnvironments, saidOnce } from '../environments.js';
import { labelled, unreadable, validationOf, type Checked, type Checking, type Validation } from './result.js';

async function validateEnvironments(options: Checking, chosen: readonly string[]): Promise<Validation> {
  const cache = new ReadCache();
  const runs = chosen.length > 0 ? chosen.map((env) => ({ ...options, env, cache })) : await eachEnvironment(options);
  const found = new Map<string, readonly Diagnostic[]>();
  const checked: Checked[] = [];
  for (const run of runs) {
    const validation = labelled(validationOf(await analyze({ ...run, advises: true }), options), run.env);
    checked.push(...validation.checked);
    found.set(run.env, validation.diagnostics);
  }
  return { diagnostics: saidOnce(found), checked };
}

export async function validateConfig(options: Checking): Promise<Validation> {
  const chosen = chosenEnvironments(options);
  if (options.allEnvs || chosen.length > 1) return validateEnvironments(options, chosen).catch(unreadable);
  return validationOf(await analyze({ ...options, env: chosen[0], advises: true }), options);
}
