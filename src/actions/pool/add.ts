import { randomUUID } from 'node:crypto';
import { count } from '../../base/diagnostics/wording.js';
import { codes } from '../../nomad/codes.js';
import { launch } from '../../nomad/ec2/launch.js';
import { fleetRequest, nextBatch, templatesFor, type LaunchPlan } from '../../nomad/ec2/offers.js';
import { planLaunch } from '../../nomad/ec2/plan.js';
import { withEc2 } from '../ec2.js';
import { reporter, type Host } from '../host.js';
import { chooseOnePool, poolsOf, type PoolCommandOptions } from './load.js';

export interface PoolGrowth {
  readonly pool: string;
  readonly requested: number;
  readonly launched: readonly string[];
  /** Why fewer were launched. */
  readonly reason: string | null;
}

function firstRequest(plan: LaunchPlan, wanted: number, host: Host): object {
  const batch = nextBatch(plan.offers);
  const more = plan.offers.length - batch.length;
  const fallback = more > 0 ? ` If it falls short, ${count(more, 'more offer')} can be tried.` : '';
  host.progress(`Dry run: nothing is launched or created. This is the first request.${fallback}`);
  const createLaunchTemplates = templatesFor(plan, batch).flatMap(({ creation }) => creation ?? []);
  return { createLaunchTemplates, createFleet: fleetRequest(plan, batch, wanted, randomUUID()) };
}

/** A dry run gives the first request in place of sending it. */
export function add(
  options: PoolCommandOptions & { count: number },
  host: Host,
): Promise<PoolGrowth | { request: object }> {
  const pool = chooseOnePool(poolsOf(options, host), options.pool);
  const wanted = options.count;
  return withEc2(options, async (ec2) => {
    const plan = await planLaunch(ec2, options.cluster, pool, reporter(host));
    if (options.dryRun) return { request: firstRequest(plan, wanted, host) };
    const { ids, reason, unanswered } = await launch(ec2, plan, wanted, { progress: host.progress });
    if (reason !== undefined) {
      const rest = `ask for the other ${wanted - ids.length}`;
      reporter(host)(codes.shortfall, {
        message: `Launched ${ids.length} of ${count(wanted, 'instance')} for pool "${pool.name}". ${reason}`,
        fix: unanswered
          ? `Wait a minute and run \`karpctl pool list\` before you ${rest}.`
          : `Remove the cause, or allow more types and zones, and ${rest}.`,
      });
    }
    return { pool: pool.name, requested: wanted, launched: ids, reason: reason ?? null };
  });
}
