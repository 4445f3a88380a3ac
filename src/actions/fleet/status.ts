import type { Status } from '../../deploy/status-report.js';
import { snapshotPaths } from '../cluster/open.js';
import { misuse } from '../codes.js';
import { eachEnvironment } from '../compiling.js';
import type { Host } from '../host.js';
import type { EnvironmentOptions, StatusOptions } from '../options.js';
import type { FleetReport } from '../results.js';
import { status } from '../status.js';
import { outcomeJson } from './json.js';
import { AT_A_TIME, survey, type Outcome } from './survey.js';

export async function statusEach(options: StatusOptions & EnvironmentOptions, host: Host): Promise<Outcome<Status>[]> {
  if (snapshotPaths(options).length > 0)
    throw misuse('A snapshot is of one cluster.', 'Name its environment alone with --env, or leave out --snapshot.');
  return survey(await eachEnvironment(options), host, status, AT_A_TIME);
}

export function fleetStatusJson(outcomes: readonly Outcome<Status>[]): FleetReport<Status> {
  const environments = outcomes.map((outcome) => outcomeJson(outcome, (found) => found));
  return { failed: environments.some(({ failed }) => failed), environments };
}
