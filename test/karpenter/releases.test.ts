import { expect, test } from 'vitest';
import { newsSince, openDecisions } from '../../scripts/karpenter/decisions.js';
import { committedFacts } from '../../scripts/karpenter/facts.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';

const FACTS = committedFacts();
const newest = FACTS.at(-1)!;

test('the newest version has been brought in', () => {
  expect(newest.release).toBe(karpenterVersion(NEWEST_MINOR).release);
});

test.each(FACTS)('nothing is left to decide about Karpenter $release', (facts) => {
  expect(openDecisions(facts)).toEqual({});
});

test('all that a later release changes is put up for a decision', () => {
  const { 'NodePool.spec.weight': weight, 'EC2NodeClass.spec.context': _, ...schema } = newest.schema;
  const later = {
    ...newest,
    release: '1.99.0',
    schema: {
      ...schema,
      'NodePool.spec.weight': { ...weight, maximum: 1000, rules: ['0123abcd'] },
      'NodePool.spec.warmNodes': { type: 'integer' },
      'EC2NodeClass.spec.hibernation': { type: 'boolean' },
    },
    hashedFields: [...newest.hashedFields, 'EC2NodeClass.spec.hibernation', 'EC2NodeClass.spec.ipPrefixCount'],
    chartValues: newest.chartValues.filter((name) => name !== 'dnsPolicy'),
    iamActions: [...newest.iamActions, 'ec2:StopInstances'],
    labels: [...newest.labels, 'karpenter.k8s.aws/instance-colour'],
    featureGates: [...newest.featureGates, 'settings.featureGates.warmPools=true'],
  };
  expect(Object.values(openDecisions(later)).flat()).toEqual([
    'RELEASES lacks 1.99.0.',
    'NodePool.spec.weight has the maximum 1000, and ours has 100.',
    'NodePool.spec.weight has the rules ["a CEL rule whose digest 0123abcd is not in digests.ts"], and ours has none.',
    'NodePool.spec.warmNodes is new: {"type":"integer"}.',
    'EC2NodeClass.spec.hibernation is new: {"type":"boolean"}.',
    'EC2NodeClass.spec.context is gone.',
    'EC2NodeClass.spec.ipPrefixCount is part of the hash, so an edit of it drifts every node.',
    expect.stringMatching(/^NodePool.spec.warmNodes is not part of the hash/),
    'EC2NodeClass.spec.hibernation is part of the hash, so an edit of it drifts every node.',
    'karpenter.k8s.aws/instance-colour is new.',
    'dnsPolicy is gone.',
    'ec2:StopInstances is new.',
  ]);
  expect(Object.values(newsSince(newest, later))).toEqual([['"settings.featureGates.warmPools=true"']]);
});
