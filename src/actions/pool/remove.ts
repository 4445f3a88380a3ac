import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { codes } from '../../nomad/codes.js';
import { judgeInstances, terminate, type Ownership } from '../../nomad/ec2/instances.js';
import type { Owner } from '../../nomad/tags.js';
import { withEc2 } from '../ec2.js';
import type { ShowingHost } from '../host.js';
import { chooseOnePool, poolsOf, type PoolCommandOptions } from './load.js';

export type InstanceFate = 'terminated' | 'alreadyTerminated' | 'protected';

export interface PoolShrinkage extends Record<InstanceFate, string[]> {
  readonly pool: string;
  readonly dryRun: boolean;
}

/** It is shown the result even where a call fails halfway. */
interface RemovalHost extends ShowingHost<PoolShrinkage> {
  readonly onFate: (id: string, fate: InstanceFate) => void;
}

function refusals(verdicts: ReadonlyMap<string, Ownership>, { cluster, pool }: Owner): Diagnostic[] {
  return [...verdicts].flatMap(([id, verdict]) => {
    if (verdict === 'own' || verdict === 'ended') return [];
    const fault =
      verdict === 'foreign'
        ? `does not belong to pool "${pool}" of cluster "${cluster}"`
        : 'is not in this region and account';
    return diagnostic(codes.foreignInstance, {
      message: `The instance ${id} ${fault}, so nothing was terminated.`,
      fix: 'Give only ids that `karpctl pool list` shows for this pool.',
    });
  });
}

/** One wrong id casts doubt on all of them, so it refuses the whole command. */
export function remove(
  options: PoolCommandOptions & { ids: readonly string[] },
  host: RemovalHost,
): Promise<PoolShrinkage> {
  const { cluster, ids, dryRun = false } = options;
  const { name: pool } = chooseOnePool(poolsOf(options, host), options.pool);
  return withEc2(options, async (ec2) => {
    const verdicts = await judgeInstances(ec2, { cluster, pool }, ids);
    const refused = refusals(verdicts, { cluster, pool });
    if (refused.length > 0) throw new KarpctlError(refused);
    const end = async (id: string): Promise<InstanceFate> => {
      const outcome = dryRun ? 'terminated' : await terminate(ec2, id);
      return outcome === 'ended' ? 'alreadyTerminated' : outcome;
    };
    const result: PoolShrinkage = { pool, dryRun, terminated: [], alreadyTerminated: [], protected: [] };
    try {
      for (const [id, verdict] of verdicts) {
        const fate = verdict === 'own' ? await end(id) : 'alreadyTerminated';
        result[fate].push(id);
        host.onFate(id, fate);
      }
      return result;
    } finally {
      host.show(result);
    }
  });
}
