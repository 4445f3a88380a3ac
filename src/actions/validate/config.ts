import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { diagnosticJson } from '../../base/diagnostics/json.js';
import { listed } from '../../base/diagnostics/wording.js';
import { analyze } from '../../compiler/compile.js';
import { eachEnvironment } from '../compiling.js';
import { labelled, unreadable, validationOf, type Checked, type Checking, type Validation } from './result.js';

/** Gives a problem once, and names its environments unless all have it. */
async function validateEnvironments(options: Checking): Promise<Validation> {
  const runs = await eachEnvironment(options);
  const found = new Map<string, { problem: Diagnostic; within: Set<string> }>();
  const checked: Checked[] = [];
  for (const run of runs) {
    const validation = labelled(validationOf(await analyze(run), options), run.env);
    checked.push(...validation.checked);
    for (const problem of validation.diagnostics) {
      const key = JSON.stringify(diagnosticJson(problem));
      found.set(key, { problem, within: (found.get(key)?.within ?? new Set<string>()).add(run.env) });
    }
  }
  const diagnostics = [...found.values()].map(({ problem, within }) =>
    within.size === runs.length ? problem : { ...problem, message: `In ${listed([...within])}: ${problem.message}` },
  );
  return { diagnostics, checked };
}

export async function validateConfig({ allEnvs, ...options }: Checking): Promise<Validation> {
  return allEnvs ? validateEnvironments(options).catch(unreadable) : validationOf(await analyze(options), options);
}
