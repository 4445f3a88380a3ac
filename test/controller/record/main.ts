// npm run test:controller -- [SUITE...] [--version RUN]... [--only PATTERN] [--stale]

import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { installPrograms } from '../../e2e/rig/install.js';
import { isolated } from '../../e2e/rig/living/isolation.js';
import { installController } from '../../e2e/rig/living/releases.js';
import { ROOT } from '../../e2e/rig/programs.js';
import { selectedRuns } from './selection.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { version: { type: 'string', multiple: true }, only: { type: 'string' }, stale: { type: 'boolean' } },
});
const selection = { ...values, suites: positionals };
const runs = await selectedRuns(selection);

const problem = Object.values(await installPrograms()).find(Boolean);
if (problem) throw new Error(problem);
for (const version of new Set(runs.flatMap(({ run }) => run.split('-')))) await installController(version);

const vitest = [join(ROOT, 'node_modules', 'vitest', 'vitest.mjs'), 'run', '--config', 'vitest.controller.config.ts'];
const env = { KARPCTL_RECORD: JSON.stringify(selection) };
const { exitCode = 1 } = await isolated(process.execPath, vitest, { cwd: ROOT, env, stdio: 'inherit', reject: false });
process.exitCode = exitCode;
