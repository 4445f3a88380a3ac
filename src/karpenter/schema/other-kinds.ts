// The specs of the kinds that karpctl checks but does not build.

import type { ValueMap } from '../../base/tree.js';
import { int32, mapOf, object, rule, text } from './build.js';
import { codes } from './codes.js';
import { notBoth } from './field-rules.js';
import { nodeSpec, quantity } from './node-pool.js';
import { price, priceAdjustment } from './patterns.js';
import { requirements } from './requirements.js';

export const nodeClaimSpec = nodeSpec('NodeClaim', {
  resources: object('What the node must hold.', { requests: mapOf('The least amount of each resource.', quantity) }),
});

const extendedOnly = rule<ValueMap>('extended-resources', (capacity) =>
  ['cpu', 'memory', 'ephemeral-storage', 'pods'].map(
    (name) =>
      name in capacity && {
        code: codes.reservedKey,
        at: [name],
        part: 'key' as const,
        message: `An overlay can add only extended resources, and cannot change "${name}".`,
        fix: 'Remove it.',
      },
  ),
);

export const nodeOverlaySpec = object(
  'Changes what Karpenter believes about some instance types.',
  {
    requirements: requirements('NodeOverlay', 'The instance types that it applies to.'),
    capacity: mapOf('Extended resources that they have.', quantity, { rules: [extendedOnly] }),
    price: text('Their price.', price),
    priceAdjustment: text('A change to their price.', priceAdjustment),
    weight: int32('Where overlays disagree, the higher weight wins.', { minimum: 1, maximum: 10_000 }),
  },
  { required: ['requirements'], rules: [notBoth('one-price', 'price', 'priceAdjustment')] },
);

const name = text('Its name.', { minLength: 1 });

const templateNeedsSize = rule<ValueMap>(
  'template-needs-size',
  (spec) =>
    'podTemplateRef' in spec &&
    !('replicas' in spec || 'limits' in spec) && {
      code: codes.missingField,
      at: ['podTemplateRef'],
      part: 'key',
      message: 'A buffer with a "podTemplateRef" needs a size.',
      fix: 'Set "replicas" or "limits".',
    },
);

export const capacityBufferSpec = object(
  'Spare capacity that is kept ready.',
  {
    podTemplateRef: object('The PodTemplate that gives the shape of one unit.', { name }, { required: ['name'] }),
    scalableRef: object(
      'The workload that gives the shape of one unit.',
      { apiGroup: text('Its API group.'), kind: text('Its kind.', { minLength: 1 }), name },
      { required: ['kind', 'name'] },
    ),
    replicas: int32('How many units to keep.', { minimum: 0 }),
    percentage: int32("How many units to keep, as a share of the workload's replicas.", { minimum: 0 }),
    limits: mapOf('The most that the units may add up to, by resource.', quantity),
    provisioningStrategy: text('How the capacity is kept.', { default: 'buffer.x-k8s.io/active-capacity' }),
  },
  { rules: [templateNeedsSize, notBoth('one-shape', 'podTemplateRef', 'scalableRef')] },
);
