// npm run test:controller -- [SUITE...] [--version RUN]... [--only PATTERN] [--stale]

import { parseArgs } from 'node:util';
import { installPrograms } from '../../e2e/rig/install.js';
import { isolatedVitest, whyNotIsolated } from '../../e2e/rig/living/isolation.js';
import { installController } from '../../e2e/rig/living/releases.js';
import { selectedRuns } from './selection.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { version: { type: 'string', multiple: true }, only: { type: 'string' }, stale: { type: 'boolean' } },
});
const selection = { ...values, suites: positionals };
const runs = await selectedRuns(selection);

const problem = (await whyNotIsolated()) ?? Object.values(await installPrograms()).find(Boolean);
if (problem) throw new Error(problem);
for (const version of new Set(runs.flatMap(({ run }) => run.split('-')))) await installController(version);

const env = { KARPCTL_RECORD: JSON.stringify(selection) };
const { exitCode = 1 } = await isolatedVitest('suites.record', { env, stdio: 'inherit', reject: false });
process.exitCode = exitCode;
