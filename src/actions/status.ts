import { compile } from '../compiler/compile.js';
import type { Status } from '../deploy/status-report.js';
import { targetOf } from '../deploy/target.js';
import type { ProjectOptions } from './options.js';

export async function status(options: ProjectOptions): Promise<Status> {
  // The config's warnings are for `validate`. Here they would bury what is wrong with the cluster.
  const compilation = await compile({ ...options, checks: false });
  const { folder } = compilation.config;
  const { readStatus } = await import('../deploy/status.js');
  return readStatus(targetOf(compilation, folder), folder);
}
