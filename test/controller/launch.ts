// Where `validate` differs from the controller about whether a pool launches nodes.

import { karpctl, project } from '../support/cli.js';
import type { Phase } from './recording.js';
import type { Replayed } from './replay.js';
import { filesOf, type Config } from './scenario.js';

export async function errorCodes(config: Config, version: string): Promise<string[]> {
  const { stdout } = await karpctl(project(filesOf(config, version)), ['validate', '--format', 'json']);
  const diagnostics: Record<string, string>[] = JSON.parse(stdout).diagnostics;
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
