import { expect, test } from 'vitest';
import { readCrd, schemaFacts } from '../../scripts/karpenter/crds.js';
import { schemaGaps } from '../../scripts/karpenter/schema-gaps.js';
import { iamActions } from '../../scripts/karpenter/source.js';
import { karpenterVersion, NEWEST_MINOR } from '../../src/karpenter/version.js';
import REFERENCE_ACTIONS from '../fixtures/karpenter/reference-iam-actions.json' with { type: 'json' };
import { crdFiles, describeWith, karpenterModule, lacksModule } from './rig/index.js';

for (let minor = 0; minor <= NEWEST_MINOR; minor++) {
  const { release } = karpenterVersion(minor);
  describeWith([lacksModule(release) ? 'shared' : 'crds'], `the schema and the CRDs of 1.${minor}`, () => {
    test('have the same fields, constraints, defaults, rules and labels', async () => {
      // 1.0.8 stands in for 1.0.14, whose NodeClaims take two more labels.
      const crds = (await crdFiles(release)).map(readCrd).filter(({ kind }) => minor > 0 || kind !== 'NodeClaim');
      const facts = schemaFacts(crds);
      expect(Object.keys(facts)).toEqual(expect.arrayContaining(['NodePool.spec.weight', 'EC2NodeClass.spec.role']));
      expect(schemaGaps(facts, minor)).toEqual([]);
    });
  });
}

describeWith(['go'], 'npm run karpenter', () => {
  test.each(['1.10.2', '1.13.1', '1.14.1'])(
    "finds the actions of %s's reference policy in its code",
    async (release) => {
      expect(iamActions(await karpenterModule(release))).toEqual(REFERENCE_ACTIONS[release].toSorted());
    },
  );
});
