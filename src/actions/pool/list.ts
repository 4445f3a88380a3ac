import { listInstances } from '../../nomad/ec2/instances.js';
import { withEc2 } from '../ec2.js';
import type { Host } from '../host.js';
import { choosePools, poolsOf, type PoolCommandOptions } from './load.js';

type Row = Record<string, string | null>;

export function list(options: PoolCommandOptions, host: Host): Promise<{ instances: Row[]; region: string }> {
  const pools = choosePools(poolsOf(options, host), options.pool);
  return withEc2(options, async (ec2) => {
    const instances: Row[] = [];
    for (const { name: pool } of pools) {
      for (const instance of await listInstances(ec2, { cluster: options.cluster, pool })) {
        const { id, type, zone, capacityType, state, privateIp = null, launchedAt = null } = instance;
        instances.push({ pool, id, type, zone, capacityType, state, privateIp, launchedAt });
      }
    }
    return { instances, region: await ec2.config.region() };
  });
}
