import type { LOWERED_KEYS } from '../../../karpenter/fields.js';
import { flag } from '../../../karpenter/schema/build.js';
import type { Schema } from '../../../karpenter/schema/schema.js';
import { placementStrategySchema } from '../placement/strategies.js';
import { settingsSchema } from '../settings/schema.js';
import { topologySpreadSchema, workloadsSchema } from '../workloads/schema.js';

type Additions = {
  readonly [Where in keyof typeof LOWERED_KEYS]: { readonly [Key in (typeof LOWERED_KEYS)[Where][number]]?: Schema };
};

/** The schemas of the keys that a pass lowers. A pass runs only on values that fit them. */
export const ADDITIONS: Additions = {
  top: { instanceTypeSettings: settingsSchema, workloads: workloadsSchema, topologySpread: topologySpreadSchema },
  nodePools: {
    retire: flag('Keeps the pool, but moves its pods to other pools within its budgets, and launches nothing.'),
  },
  ec2NodeClasses: { placementStrategy: placementStrategySchema },
};
