import type { Path } from '../../base/diagnostics/path.js';
import { existsIn, type Lifetime } from '../../karpenter/features.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { ValueMap } from '../../base/tree.js';
import { differenceAt, finding, type Pair } from './finding.js';
import { hasPlaceholder } from './spelling.js';
import type { RefusedEdit } from './types.js';
import { touches, uncertainEdits } from './unknowns.js';

/** An edit that a CRD's transition rules refuse. */
interface Rule extends Lifetime {
  readonly path: Path;
  /** Whether the value must stay the same, or only stay there or stay away. */
  readonly keeps: 'value' | 'presence';
  readonly reason: string;
  readonly fix: string;
}

const NEW_POOL = 'Add a pool of another name, and empty this one before you remove it.';
const NEW_CLASS = 'Add a class of another name and point the pools to it, or upgrade to Karpenter 1.7 or later.';

const RULES: Record<'NodePool' | 'EC2NodeClass', readonly Rule[]> = {
  NodePool: [
    ...['group', 'kind'].map((field) => ({
      path: ['spec', 'template', 'spec', 'nodeClassRef', field],
      keeps: 'value' as const,
      since: 'strictNodeClassRef' as const,
      reason: `The API server refuses to change a pool's nodeClassRef.${field}, which is immutable.`,
      fix: NEW_POOL,
    })),
    {
      path: ['spec', 'replicas'],
      keeps: 'presence',
      reason: "The API server refuses to add or remove a pool's replicas.",
      fix: NEW_POOL,
    },
  ],
  EC2NodeClass: [
    {
      path: ['spec', 'role'],
      keeps: 'presence',
      until: 'mutableRole',
      reason: 'Before Karpenter 1.7, the API server refuses to switch a class between role and instanceProfile.',
      fix: NEW_CLASS,
    },
    {
      path: ['spec', 'role'],
      keeps: 'value',
      until: 'mutableRole',
      reason: "Before Karpenter 1.7, the API server refuses to change a class's role, which is immutable.",
      fix: NEW_CLASS,
    },
  ],
};

function breaks(pair: Pair<ValueMap>, { path, keeps }: Rule): boolean {
  const { before, after } = differenceAt(pair, path);
  const present = [before.value, after.value].filter((value) => value !== undefined);
  if (keeps === 'presence') return present.length === 1;
  return present.length === 2 && before.value !== after.value && !hasPlaceholder(present);
}

/** The CRDs are upgraded first, so the rules are those of the new version. */
export function refusalsOf(pair: Pair<NodePool> | Pair<EC2NodeClass>, minor: number): RefusedEdit[] {
  return RULES[pair.after.value.kind]
    .filter((rule) => existsIn(rule, minor) && breaks(pair, rule))
    .map(({ path, reason, fix }) => {
      const { impact, ...cause } = finding(pair, differenceAt(pair, path), { impact: 'unknown', reason });
      return { ...cause, fix };
    })
    .filter((refusal) => !uncertainEdits(pair).some((edit) => touches(refusal, edit)));
}
