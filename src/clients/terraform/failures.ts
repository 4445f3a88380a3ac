import { join } from 'node:path';
import { codes as awsCodes } from '../aws/codes.js';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { displayPath } from '../../base/files/read.js';
import { codes as clusterCodes } from '../kube/codes.js';
import { codes } from './codes.js';
import type { Engine } from './engine.js';

/** A run of the engine that failed. */
export interface FailedRun {
  readonly engine: Engine;
  readonly folder: string;
  readonly command: string;
  readonly stderr: string;
}

/** A command line that the user can paste, to run the engine in its folder. */
export function engineCommand({ engine, folder }: Pick<FailedRun, 'engine' | 'folder'>, args: string): string {
  const path = displayPath(folder);
  return `${engine.command} -chdir=${/^[\w./\\:-]+$/.test(path) ? path : JSON.stringify(path)} ${args}`;
}

function lockFailure(run: FailedRun): KarpctlError {
  const field = (name: string): string | undefined => new RegExp(`^\\s*${name}: +(\\S.*)$`, 'm').exec(run.stderr)?.[1];
  const id = field('ID');
  const who = field('Who');
  const created = field('Created');
  const holder = `${who ? ` by ${who}` : ''}${created ? ` since ${created.replace(/\.\d+ \+0000/, '')}` : ''}`;
  const unlock = id ? ` If it was killed, run: ${engineCommand(run, `force-unlock ${id}`)}` : '';
  return failure(codes.stateLocked, {
    message: `${run.engine.name}'s state is locked${holder}.`,
    fix: `Let that run finish, or wait for it with "-- -lock-timeout=10m".${unlock}`,
  });
}

function applyAdvice(run: FailedRun): string {
  const again = 'What was done is in the state. Mend the cause, and run the command again.';
  if (!/EntityAlreadyExists|ResourceInUseException|QueueAlreadyExists|QueueNameExists/.test(run.stderr)) return again;
  return [
    'AWS already has something of that name. To use that one as it is, name it in terraform.nodeRole, controllerRole or queue.',
    `If no other state holds it, you can take it over instead, with: ${engineCommand(run, 'import ADDRESS ID')}`,
    again,
  ].join('\n');
}

/** The engine writes this file where its backend refuses the state, as when the credentials expire in a long apply. */
const UNSAVED_STATE = 'errored.tfstate';

export function leftStateUnsaved(stderr: string): boolean {
  return stderr.includes(UNSAVED_STATE);
}

function unsavedFailure(run: FailedRun): KarpctlError {
  return failure(codes.stateNotSaved, {
    message: `${run.engine.name} could not save its state to the backend, so only ${displayPath(join(run.folder, UNSAVED_STATE))} records what it did:\n\n${quoted(run.stderr)}\n`,
    fix: `Keep that file. Mend the cause, and before any other run, save it with: ${engineCommand(run, `state push ${UNSAVED_STATE}`)}`,
  });
}

function quoted(stderr: string): string {
  return stderr.trim().replace(/^(?=.)/gm, '    ');
}

/** Words the failures that have one known next step, and quotes the rest. */
export function engineFailure(run: FailedRun): KarpctlError {
  const { engine, command, stderr } = run;
  const text = stderr.replace(/\s+/g, ' ');
  if (leftStateUnsaved(stderr)) return unsavedFailure(run);
  // The same heading covers a lock table that is missing or forbidden, which waiting does not help.
  if (/Error acquiring the state lock.*(Lock Info:|resource temporarily unavailable)/.test(text)) {
    return lockFailure(run);
  }
  if (/No valid credential sources|ExpiredToken|RequestExpired|InvalidClientTokenId|token has expired/i.test(text)) {
    return failure(awsCodes.credentials, {
      message: `${engine.name} has no AWS credentials that work: they are missing, or have expired.`,
      fix: 'Sign in (`aws sso login`), or set AWS_PROFILE, and run the same command again.',
    });
  }
  const unreachable = /cluster unreachable: (.*?)(?= Error: |$)/i.exec(text);
  if (unreachable) {
    return failure(clusterCodes.clusterUnreachable, {
      message: `${engine.name} cannot reach the cluster: ${unreachable[1]?.trim()}`,
      fix: 'Check the connection with "karpctl status", and run the same command again.',
    });
  }
  if (/Backend configuration changed|approval for state migration|-migrate-state|input is disabled/i.test(text)) {
    return failure(codes.backendChanged, {
      message: 'The backend has changed, and the state is still in the old one.',
      fix: `Move it with: ${engineCommand(run, 'init -migrate-state')}`,
    });
  }
  const locked = /locked provider (\S+ \S+) does not match configured version constraint/.exec(text);
  if (locked) {
    return failure(codes.engineFailed, {
      message: `The lock file holds ${locked[1]}, which the stack's version constraints do not allow.`,
      fix: `Take a newer one with: ${engineCommand(run, 'init -upgrade')}`,
    });
  }
  if (/Saved plan is stale|does not match the given state|Inconsistent dependency lock file/.test(text)) {
    return failure(codes.stalePlan, {
      message: 'The state or the providers have changed since the plan was made.',
      fix: 'Make a new plan.',
    });
  }
  // The engine takes each chart's digest again just before Helm reads the chart.
  if (/function "file\w*" failed: function returned an inconsistent result/.test(text)) {
    return failure(codes.stalePlan, {
      message: `A chart or a values file changed during the apply, so ${engine.name} stopped before installing it.`,
      fix: 'Run the command again, and let nothing render into its output folder meanwhile.',
    });
  }
  return failure(codes.engineFailed, {
    message: `${engine.command} ${command} failed:\n\n${quoted(stderr)}\n`,
    fix: command === 'apply' ? applyAdvice(run) : undefined,
  });
}

/** Whether the engine asks for `init`, as it does after a change of provider or backend. */
export function needsInit(stderr: string): boolean {
  return /\b(terraform|tofu)\s+init\b|Required plugins are not installed/.test(stderr);
}

/** Whether a plan failed because there is nothing to import to this address, or nothing to import it as. */
export function isAbsent(address: string, stderr: string): boolean {
  const errors = stderr
    .split(/^Error: /m)
    .filter((error) => /^(Cannot import non-existent|.*import target)/i.test(error));
  // The excerpt of the imports file names every address.
  const words = errors.flatMap((error) => error.replace(/^ +\d+: .*$/gm, '').split(/[\s",]+/));
  return words.some((word) => word.replace(/\.$/, '') === address);
}
