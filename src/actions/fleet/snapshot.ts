import { join } from 'node:path';
import { misuse } from '../codes.js';
import { eachEnvironment } from '../compiling.js';
import type { Host } from '../host.js';
import type { EnvironmentOptions, SnapshotOptions } from '../options.js';
import type { SnapshotReport } from '../results.js';
import { snapshot } from '../snapshot.js';
import { AT_A_TIME, survey, type Outcome } from './survey.js';

type Saved = Pick<SnapshotReport, 'nodes' | 'pods'> & { readonly file: string };

/** With a set, `output` is a folder, and each snapshot in it has its environment's name. */
export async function snapshotEach(
  options: SnapshotOptions & EnvironmentOptions,
  host: Host,
): Promise<Outcome<Saved>[]> {
  const { output } = options;
  if (output === undefined)
    throw misuse('Each environment has a snapshot of its own.', 'Name a folder for them with -o.');
  const save = async (run: SnapshotOptions & { env: string }, own: Host): Promise<Saved> => {
    const file = join(output, `${run.env}.json`);
    const { nodes, pods } = await snapshot({ ...run, output: file }, own);
    return { file, nodes, pods };
  };
  return survey(await eachEnvironment(options), host, save, AT_A_TIME);
}
