import { expect, test } from 'vitest';
import REFERENCE_ACTIONS from '../../../fixtures/karpenter/reference-iam-actions.json' with { type: 'json' };
import { generate } from './support.js';

test("the controller's policy has exactly the actions of each version's reference policy", () => {
  const versions = Object.entries<string[]>(REFERENCE_ACTIONS);
  expect(versions).toHaveLength(15);
  for (const [version, expected] of versions) {
    const policies = generate({ minor: Number(version.split('.')[1]) }).files['iam.tf'];
    const actions = [...policies.matchAll(/Action += ("[^"]*"|\[[^\]]*\])/g)].flatMap(([, text]) =>
      text.match(/[\w-]+:\w+/g),
    );
    expect(new Set(actions.filter((action) => !action.startsWith('sts:'))), version).toEqual(new Set(expected));
  }
});
