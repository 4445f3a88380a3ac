import type { Json } from '../../../e2e/rig/kube-client.js';
import { LINUX, requirement } from '../objects.js';
import { CAPACITY, edited, THREE_NODES, TYPE, ZONE } from './edits.js';

export const REQUIREMENTS = 'template.spec.requirements';

const aws = (name: string) => `karpenter.k8s.aws/instance-${name}`;
const CATEGORIES = requirement(aws('category'), 'In', 'c', 'g', 'm');

/** Each is added to a pool of the three nodes. */
export const NARROWINGS: Record<string, Json> = {
  arch: requirement('kubernetes.io/arch', 'In', 'amd64'),
  'old-arch-label': requirement('beta.kubernetes.io/arch', 'In', 'arm64'),
  zone: requirement(ZONE, 'NotIn', 'eu-west-1b'),
  'zone-id': requirement('topology.k8s.aws/zone-id', 'In', 'euw1-az3', 'euw1-az1'),
  'ebs-zone': requirement('topology.ebs.csi.aws.com/zone', 'In', 'eu-west-1a'),
  'own-region': requirement('topology.kubernetes.io/region', 'In', 'eu-west-1'),
  spot: requirement(CAPACITY, 'In', 'spot'),
  'types-that-run': requirement(TYPE, 'In', 'm5.large', 'c6g.xlarge', 'g4dn.xlarge'),
  'no-type-that-runs': requirement(aws('category'), 'In', 'r'),
  family: requirement(aws('family'), 'NotIn', 'm5', 't3'),
  'cpu-gt': requirement(aws('cpu'), 'Gt', '2'),
  'cpu-gte': requirement(aws('cpu'), 'Gte', '2'),
  'memory-lt': requirement(aws('memory'), 'Lt', '8192'),
  'memory-lte': requirement(aws('memory'), 'Lte', '8192'),
  generation: requirement(aws('generation'), 'Gt', '4'),
  'missing-in': requirement(aws('gpu-name'), 'In', 't4'),
  'missing-not-in': requirement(aws('gpu-name'), 'NotIn', 't4'),
  'missing-exists': requirement(aws('local-nvme'), 'Exists'),
  'missing-does-not-exist': requirement(aws('gpu-count'), 'DoesNotExist'),
  'missing-gt': requirement(aws('gpu-count'), 'Gt', '0'),
  'missing-lt': requirement(aws('gpu-count'), 'Lt', '4'),
  'missing-gte': requirement(aws('gpu-count'), 'Gte', '1'),
  'missing-lte': requirement(aws('gpu-count'), 'Lte', '4'),
  'custom-in': requirement('example.com/tier', 'In', 'web'),
  'custom-exists': requirement('example.com/tier', 'Exists'),
  'custom-not-in': requirement('example.com/tier', 'NotIn', 'web'),
  'custom-does-not-exist': requirement('example.com/tier', 'DoesNotExist'),
};

function between(name: string, was: Json[], is: Json[]) {
  return edited(`require-${name}`, { pool: { [REQUIREMENTS]: was } }, { pool: { [REQUIREMENTS]: is } }, THREE_NODES);
}

const tier = (...values: string[]) => requirement('example.com/tier', 'In', ...values);

export const requirementScenarios = [
  ...Object.entries(NARROWINGS).map(([name, added]) => between(name, [LINUX], [LINUX, added])),
  between('wider', [CATEGORIES], [requirement(aws('category'), 'In', 'c', 'g', 'm', 'r')]),
  between('narrower', [CATEGORIES], [requirement(aws('category'), 'In', 'c', 'm')]),
  between('reordered', [LINUX, CATEGORIES], [requirement(aws('category'), 'In', 'm', 'g', 'c'), LINUX]),
  between('removed', [LINUX, CATEGORIES], []),
  between('same-key-twice', [CATEGORIES], [CATEGORIES, requirement(aws('category'), 'NotIn', 'g')]),
  between('min-values', [CATEGORIES], [{ ...CATEGORIES, minValues: 2 }]),
  between('custom-wider', [tier('web')], [tier('web', 'db')]),
  between('custom-other', [tier('web')], [tier('db')]),
  between('custom-removed', [LINUX, tier('web')], [LINUX]),
  between(
    'range-of-missing',
    [LINUX],
    [requirement(aws('gpu-count'), 'NotIn', '8'), requirement(aws('gpu-count'), 'Lt', '4')],
  ),
];
