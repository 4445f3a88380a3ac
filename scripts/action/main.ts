// The step of action.yml: it validates, compares, comments and gates.

import { createHash } from 'node:crypto';
import { appendFileSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { baseOf, type WorkflowEvent } from './base.js';
import { keepComment } from './comment.js';

const KARPCTL = fileURLToPath(new URL('../../bin/karpctl.js', import.meta.url));
const NO_REPORT = "### What this does to nodes\n\n**Unknown:** karpctl could not compare. The job's log says why.\n";
const INVALID = "\n**Validation fails.** The job's annotations say where.\n";

const { INPUT_TOKEN: token, ...env } = process.env;
const path = env.INPUT_PATH || '.';
const linesOf = (text = ''): string[] => text.split('\n').flatMap((line) => line.trim() || []);
const args = linesOf(env.INPUT_ARGS);
const policies = linesOf(env.INPUT_POLICIES).map((each) => `--policy=${each}`);

interface Outcome {
  readonly text: string;
  readonly failed: boolean;
  readonly changed: boolean;
}

function annotate(level: 'error' | 'warning' | 'notice', problem: unknown): void {
  const message = problem instanceof Error ? problem.message : String(problem);
  console.log(`::${level}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`);
}

async function karpctl(command: string, ...flags: string[]): Promise<Outcome> {
  const options = { env, extendEnv: false, reject: false, stdin: 'ignore', stderr: 'inherit' } as const;
  const { stdout, exitCode } = await execa(
    process.execPath,
    [KARPCTL, command, ...args, ...flags, '--', path],
    options,
  );
  return { text: stdout && `${stdout}\n`, failed: exitCode !== 0 && exitCode !== 2, changed: exitCode !== 0 };
}

/** Nothing where there is no revision to compare with. A report of an earlier push must not outlive a failure. */
async function compare(event: WorkflowEvent): Promise<Outcome | undefined> {
  try {
    const base = env.INPUT_AGAINST || (await baseOf(event));
    if (base === undefined) return undefined;
    const gate = env.INPUT_FAIL_ON ? [`--fail-on=${env.INPUT_FAIL_ON}`] : [];
    const snapshot = env.INPUT_SNAPSHOT ? [`--snapshot=${env.INPUT_SNAPSHOT}`] : [];
    const outcome = await karpctl(
      'diff',
      `--against=${base}`,
      '--format=markdown',
      '--detailed-exitcode',
      ...gate,
      ...snapshot,
    );
    return { ...outcome, text: outcome.text || NO_REPORT };
  } catch (error) {
    annotate('error', error);
    return { text: NO_REPORT, failed: true, changed: true };
  }
}

/** Steps with other paths or arguments keep comments of their own. A fork's token may not write. */
async function comment(number: number, text: string, isNews: boolean): Promise<void> {
  if (!token) return;
  const id = createHash('sha256')
    .update(JSON.stringify([path, args]))
    .digest('hex')
    .slice(0, 12);
  const thread = { repository: `${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}`, number, token };
  await keepComment(thread, `<!-- karpctl ${id} -->`, text, isNews).catch((error: Error) =>
    annotate(
      'warning',
      `The report is only in the job's summary, since the comment failed: ${error.message} It needs "pull-requests: write".`,
    ),
  );
}

const event = JSON.parse(readFileSync(env.GITHUB_EVENT_PATH ?? '', 'utf8')) as WorkflowEvent;
const validation = await karpctl('validate', '--format=github', ...policies);
process.stdout.write(validation.text);
const comparison = await compare(event);
if (comparison) {
  const text = comparison.text + (validation.failed ? INVALID : '');
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, text);
  if (event.pull_request) await comment(event.pull_request.number, text, comparison.changed || validation.failed);
} else
  annotate(
    'notice',
    'This event has no base to compare with, so karpctl only validated. The input "against" names one.',
  );
process.exitCode = validation.failed || comparison?.failed ? 1 : 0;
