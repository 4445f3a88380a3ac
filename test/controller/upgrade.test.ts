import { expect } from 'vitest';
import { impactDisagreements } from './impact.js';
import type { Phase } from './recording.js';
import { replay } from './replay.js';
import { suite } from './suites/upgrade.suite.js';

function hashOf({ objects }: Phase) {
  const { annotations } = objects.find(({ kind }) => kind === 'EC2NodeClass')!;
  return ['hash', 'hash-version'].map((name) => annotations[`karpenter.k8s.aws/ec2nodeclass-${name}`]);
}

replay(suite, (replayed) => {
  // Each run crosses a new version of the hash, so the nodes were judged against a hash that they were not launched with.
  const after = hashOf(replayed.observed.after!);
  expect(hashOf(replayed.observed.before).filter((each) => after.includes(each))).toEqual([]);
  return impactDisagreements(replayed);
});
