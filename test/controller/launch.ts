// Where `validate` differs from the controller about whether a pool launches nodes.

import { karpctl, project } from '../support/cli.js';
import type { Phase } from './recording.js';
import type { Replayed } from './replay.js';
import { filesOf, type Config } from './scenario.js';

export async function errorCodes(config: Config, version: string): Promise<string[]> {
  const folder = project(filesOf(config, version));
  const validate = async (...args: string[]): Promise<Record<string, string>[]> =>
    JSON.parse((await karpctl(folder, ['validate', ...args, '--format', 'json'])).stdout).diagnostics;
  let diagnostics = await validate();
  // A config's number is rendered as text, but the controller got the documents as they are, like plain manifests.
  if (diagnostics.some(({ code }) => code === 'number-for-text'))
    diagnostics = await validate('documents.yaml', '--karpenter-version', version);
  return diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);
}

/** The controller's first reason why a pod of the scenario has no node. */
export function obstacleIn({ refused, objects, launched, pods }: Phase) {
  const unready = objects.filter(({ conditions }) => conditions.Ready !== 'True');
  return [
    ...Object.values(refused),
    ...unready.map(({ kind, conditions }) => `${kind}: ${Object.values(conditions).filter((it) => it !== 'True')}`),
    ...launched.flatMap(({ failure }) => failure ?? []),
    ...pods.flatMap(({ pending }) => pending ?? []),
  ].at(0);
}

export async function launchDisagreements({ run, rendered, observed }: Replayed) {
  const errors = await errorCodes(rendered.scenario.config, run);
  const obstacle = obstacleIn(observed.before);
  if (errors.length > 0 && !obstacle) return [`validate says ${errors}, and the pod ran`];
  if (errors.length === 0 && obstacle) return [`validate finds no error, and the controller says: ${obstacle}`];
  return [];
}
