import { loadPrices } from '../catalog/store.js';
import { compile } from '../compiler/compile.js';
import { catalogOf } from '../compiler/lower/launch.js';
import type { Status } from '../deploy/status-report.js';
import { targetOf } from '../deploy/target.js';
import { secretsOfConfig, snapshotPaths } from './cluster/open.js';
import { misuse } from './codes.js';
import type { Host } from './host.js';
import type { StatusOptions } from './options.js';

export async function status(options: StatusOptions, host: Host): Promise<Status> {
  const { wait, timeoutMs } = options;
  if (timeoutMs !== undefined && !wait)
    throw misuse('--timeout is the limit of --wait.', 'Add --wait, or leave it out.');
  if (snapshotPaths(options).length > 0) {
    if (wait)
      throw misuse('A snapshot does not change, so there is nothing to wait for.', 'Leave out --wait or --snapshot.');
    return (await import('./cluster/status.js')).snapshotStatus(options, host);
  }
  // The config's warnings are for `validate`. Here they would bury what is wrong with the cluster.
  const compilation = await compile({ ...options, checks: false });
  const { folder } = compilation.config;
  const target = targetOf(compilation, folder);
  const { deployedSecrets, reach } = await import('../deploy/cluster/reach.js');
  const reached = await reach(target, folder);
  if (wait) {
    const redactor = (await deployedSecrets(reached.cluster, target)).add(secretsOfConfig(compilation));
    const { waitForNodes } = await import('./cluster/roll.js');
    const hide = (text: string): string => redactor.hide(text);
    await waitForNodes(reached.cluster, compilation, { timeoutMs, progress: host.progress, hide });
  }
  const { readStatus } = await import('../deploy/status.js');
  return readStatus(target, reached, loadPrices(catalogOf(compilation.config), reached.eks.region));
}
