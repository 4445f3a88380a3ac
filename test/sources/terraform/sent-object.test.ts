import { expect, it } from 'vitest';
import { sentObject } from '../../../src/sources/terraform/sent-object.js';

const nodeClass = (spec: object) => ({ apiVersion: 'karpenter.k8s.aws/v1', kind: 'EC2NodeClass', spec }) as never;

// test/e2e/terraform-forms.test.ts has the real provider make these conversions.
it('converts scalars to the types of the CRD', () => {
  expect(sentObject(nodeClass({ detailedMonitoring: 'true', tags: { a: 1.5, b: true }, role: null }))).toEqual(
    nodeClass({ detailedMonitoring: true, tags: { a: '1.5', b: 'true' } }),
  );
});

it('leaves what the provider would garble or refuse, for the checks to report', () => {
  const manifest = nodeClass({ detailedMonitoring: 'maybe', tags: { account: 123456789012 }, unknown: 1 });
  expect(sentObject(manifest)).toEqual(manifest);
});
