import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { analyze } from '../../compiler/compile.js';
import { eachEnvironment } from '../compiling.js';
import { chosenEnvironments, isEnvironmentSet, saidOnce } from '../environments.js';
import { labelled, unreadable, validationOf, type Checked, type Checking, type Validation } from './result.js';

async function validateEnvironments(options: Checking): Promise<Validation> {
  const runs = await eachEnvironment(options);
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
  if (isEnvironmentSet(options)) return validateEnvironments(options).catch(unreadable);
  return validationOf(await analyze({ ...options, env: chosenEnvironments(options)[0], advises: true }), options);
}
