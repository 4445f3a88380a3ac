import type { Located } from '../../base/diagnostics/origin.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import { isRetired } from '../../karpenter/marks.js';
import { poolRequirements } from '../../karpenter/requirements.js';
import { objectId, type NodePool } from '../../karpenter/types.js';
import { siteOfField } from '../sites.js';
import { codes } from './codes.js';
import { isNewObject, type Precondition } from './precondition.js';

const SPOT_ROLE = 'AWSServiceRoleForEC2Spot';

function mayLaunch({ value }: Located<NodePool>, type: string): boolean {
  const constraint = poolRequirements(value).get(LABEL.capacityType);
  return !constraint || allows(constraint, type);
}

export const spotRole: Precondition = {
  what: "that the account has Spot's service-linked role",
  async check(circumstances) {
    const { target, account, needs } = circumstances;
    const all = target.objects.filter(({ value }) => value.kind === 'NodePool' && value.spec) as Located<NodePool>[];
    const pools = all.filter(
      (pool) => !isAutoModePool(pool.value) && !isRetired(pool.value) && mayLaunch(pool, 'spot'),
    );
    const stranded = pools.filter((pool) => !mayLaunch(pool, 'on-demand'));
    const fresh = stranded.find(({ value }) => isNewObject(value, circumstances));
    const pool = fresh ?? stranded[0] ?? pools[0];
    if (!pool || (await account.hasRole(SPOT_ROLE))) return [];
    const { name } = pool.value.metadata;
    // EC2 makes the role at the first Spot launch, if whoever launches may. The role that karpctl makes may not.
    const isSure = needs.controllerRole?.isOwn === false;
    const unless = isSure ? '' : ", unless the controller's role may create it";
    const effect = stranded.includes(pool) ? 'can launch no node' : 'gets no Spot instance';
    return [
      {
        code: codes.noSpotRole,
        blocks: isSure && fresh !== undefined,
        ...siteOfField(target, pool, ['spec', 'template', 'spec', 'requirements']),
        object: objectId(pool.value),
        message: `The account lacks the service-linked role ${SPOT_ROLE}, so the pool "${name}" ${effect}${unless}.`,
        fix: 'Create it, once for the account:\naws iam create-service-linked-role --aws-service-name spot.amazonaws.com',
      },
    ];
  },
};
