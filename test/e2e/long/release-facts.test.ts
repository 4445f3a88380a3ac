// Each release's own code is built and run, which takes minutes on a new machine.

import { expect, test } from 'vitest';
import { committedFacts, gatherFacts, printFacts } from '../../../scripts/karpenter/facts.js';
import { describeWith, programPath } from '../rig/index.js';

describeWith(['go'], 'npm run karpenter', () => {
  test.each(committedFacts())('gives the committed facts of $release', async (facts) => {
    expect(printFacts(await gatherFacts(facts.release, facts.built, programPath('go')))).toBe(printFacts(facts));
  });
});
