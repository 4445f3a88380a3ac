import { join } from 'node:path';
import { codes as awsCodes } from '../aws/codes.js';
import { failure, type Code, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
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

function lockWording(run: FailedRun): Wording {
  const field = (name: string): string | undefined => new RegExp(`^\\s*${name}: +(\\S.*)$`, 'm').exec(run.stderr)?.[1];
  const id = field('ID');
  const who = field('Who');
  const created = field('Created');
  const holder = `${who ? ` by ${who}` : ''}${created ? ` since ${created.replace(/\.\d+ \+0000/, '')}` : ''}`;
  const unlock = id ? ` If it was killed, run: ${engineCommand(run, `force-unlock ${id}`)}` : '';
  return {
    code: codes.stateLocked,
    cause: `${run.engine.name}'s state is locked${holder}`,
    fix: `Let that run finish, or wait for it with "-- -lock-timeout=10m".${unlock}`,
  };
}

function applyAdvice(run: FailedRun): string {
  const again = 'The changes made so far are saved in the state. Fix the cause, and run the command again.';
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

function quoted(stderr: string): string {
  return stderr.trim().replace(/^(?=.)/gm, '    ');
}

interface Wording {
  readonly code: Code;
  /** A sentence without its full stop. The engine's own words follow it. */
  readonly cause: string;
  readonly fix?: string | undefined;
}

const PUBLIC_REGISTRY = 'public.ecr.aws';
const REFUSED_LOGIN =
  /authorization token has expired|status code 40[013]|: 40[013] (Bad Request|Unauthorized|Forbidden)/i;

/** A registry refuses a stale login even for a chart that it gives to anyone without one. */
function registryWording(text: string): Wording | undefined {
  const host = /(?:oci:\/\/|from host |https?:\/\/(?=[\w.:-]+\/(?:v2|token)\b))([\w.:-]+)/.exec(text)?.[1];
  if (!REFUSED_LOGIN.test(text) || (host === undefined && !/authorization token has expired/.test(text)))
    return undefined;
  const logOut = `"helm registry logout ${PUBLIC_REGISTRY}" and "docker logout ${PUBLIC_REGISTRY}"`;
  const fixes = {
    isPublic: `This registry needs no login, so remove your stale login with ${logOut}.`,
    isOwn: `Log in again, with "helm registry login ${host}".`,
    isUnknown: `Log in to the registry again. If it is ${PUBLIC_REGISTRY}, which needs no login, remove your stale login with ${logOut}.`,
  };
  return {
    code: codes.engineFailed,
    cause: `The chart's registry${host ? `, ${host},` : ''} refused Helm's request`,
    fix: host === undefined ? fixes.isUnknown : fixes[host === PUBLIC_REGISTRY ? 'isPublic' : 'isOwn'],
  };
}

/** The failures that have one known next step. */
function wordingOf(run: FailedRun): Wording | undefined {
  const { engine, stderr } = run;
  const text = stderr.replace(/\s+/g, ' ');
  if (leftStateUnsaved(stderr)) {
    return {
      code: codes.stateNotSaved,
      cause: `${engine.name} could not save its state to the backend, so only ${displayPath(join(run.folder, UNSAVED_STATE))} records what it did`,
      fix: `Keep that file. Fix the cause, and before any other run, save it with: ${engineCommand(run, `state push ${UNSAVED_STATE}`)}`,
    };
  }
  // The same heading covers a lock table that is missing or forbidden, which waiting does not help.
  if (/Error acquiring the state lock.*(Lock Info:|resource temporarily unavailable)/.test(text)) {
    return lockWording(run);
  }
  const registry = registryWording(text);
  if (registry) return registry;
  if (/No valid credential sources|ExpiredToken|RequestExpired|InvalidClientTokenId|token has expired/i.test(text)) {
    return {
      code: awsCodes.credentials,
      cause: `${engine.name} has no AWS credentials that work: they are missing, or have expired`,
      fix: 'Sign in (`aws sso login`), or set AWS_PROFILE, and run the same command again.',
    };
  }
  if (/cluster unreachable: /i.test(text)) {
    return {
      code: clusterCodes.clusterUnreachable,
      cause: `${engine.name} cannot reach the cluster`,
      fix: 'Check the connection with "karpctl status", and run the same command again.',
    };
  }
  if (/Backend configuration changed|approval for state migration|-migrate-state|input is disabled/i.test(text)) {
    return {
      code: codes.backendChanged,
      cause: 'The backend has changed, and the state is still in the old one',
      fix: `Move the state with: ${engineCommand(run, 'init -migrate-state')}`,
    };
  }
  const locked = /locked provider (\S+ \S+) does not match configured version constraint/.exec(text);
  if (locked) {
    return {
      code: codes.engineFailed,
      cause: `The lock file holds ${locked[1]}, which the rendered Terraform's version constraints do not allow`,
      fix: `Upgrade the provider with: ${engineCommand(run, 'init -upgrade')}`,
    };
  }
  if (/Saved plan is stale|does not match the given state|Inconsistent dependency lock file/.test(text)) {
    return {
      code: codes.stalePlan,
      cause: 'The state or the providers have changed since the plan was made',
      fix: 'Make a new plan.',
    };
  }
  // The engine takes each chart's digest again just before Helm reads the chart.
  if (/function "file\w*" failed: function returned an inconsistent result/.test(text)) {
    return {
      code: codes.stalePlan,
      cause: `A chart or a values file changed during the apply, so ${engine.name} stopped before installing it`,
      fix: 'Run the command again, and let nothing render into its output folder meanwhile.',
    };
  }
  return undefined;
}

/** Whatever karpctl makes of a failure, it quotes the engine, since its guess at the cause can be wrong. */
export function engineFailure(run: FailedRun): KarpctlError {
  const { engine, command, stderr } = run;
  const { code, cause, fix } = wordingOf(run) ?? {
    code: codes.engineFailed,
    cause: `${engine.command} ${command} failed`,
    fix: command === 'apply' ? applyAdvice(run) : undefined,
  };
  return failure(code, { message: `${cause}:\n\n${quoted(stderr)}\n`, fix });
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
