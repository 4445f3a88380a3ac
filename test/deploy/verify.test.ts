import { expect, it } from 'vitest';
import { checkInstalled } from '../../src/deploy/apply/verify.js';
import type { KubeObject } from '../../src/karpenter/types.js';
import { change, edited, NODE_CLASS, pool, proposal, release, target } from './fixtures.js';

it('an apply fails where Helm recorded other pools than those that were judged', () => {
  const check = (installed: KubeObject[]) => () =>
    checkInstalled(target([NODE_CLASS, pool()]), proposal({ releases: change('resources', 'update') }), [
      release('karpenter-resources', installed),
    ]);
  expect(check([NODE_CLASS, pool()])).not.toThrow();
  expect(check([NODE_CLASS])).toThrow('NodePool/web');
  expect(check([edited(NODE_CLASS, 'spec.userData', 'x'), pool()])).toThrow('EC2NodeClass/default');
});
