// Replays the verdicts of each release's own ValidateKubeletConfig. `npm run karpenter` records them.

import { describe, expect, test } from 'vitest';
import { committedFacts, minorOf } from '../../../scripts/karpenter/facts.js';
import { checkValue, specSchema } from '../../../src/karpenter/schema/index.js';

const checking = committedFacts().filter(({ kubeletCases }) => kubeletCases.length > 0);

describe.each(checking)('the controller of Karpenter $release', ({ release, kubeletCases }) => {
  const schema = specSchema('EC2NodeClass', minorOf(release)).properties!.kubelet!;

  test.each(kubeletCases.map(({ kubelet, valid }) => [kubelet, valid]))('on %j says %s', (value, valid) => {
    expect(checkValue({ value, locate: () => ({}) }, schema, () => undefined)).toBe(valid);
  });
});
