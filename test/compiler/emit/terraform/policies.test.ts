import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { fitName } from '../../../../src/base/aws-names.js';
import { nodeRoleName, queueName } from '../../../../src/compiler/config/terraform-settings.js';
import {
  discoveryStatements,
  instanceProfileStatements,
  nodeLifecycleStatements,
} from '../../../../src/compiler/emit/terraform/iam/controller.js';
import { nodeClassStatements, splitGrants } from '../../../../src/compiler/emit/terraform/iam/node-classes.js';
import { policyDocument } from '../../../../src/compiler/emit/terraform/iam/policy.js';
import { provisionerStatements } from '../../../../src/compiler/emit/terraform/iam/provisioner.js';
import { NEWEST_MINOR } from '../../../../src/karpenter/version.js';
import { generate } from './support.js';

const LONGEST = {
  partition: 'aws-us-gov',
  region: 'r'.repeat(32),
  accountId: '123456789012',
  clusterName: 'c'.repeat(100),
};
const size = (statements) => JSON.stringify(policyDocument(statements)).length;
const word = (maxLength) =>
  fc.stringMatching(/^[a-z][\w-]*$/, { size: 'large' }).map((text) => text.slice(0, maxLength));

describe("IAM's limit of 6,144 characters", () => {
  test('holds for the longest names, in every version', () => {
    const queue = `arn:aws-us-gov:sqs:${LONGEST.region}:123456789012:${'q'.repeat(80)}`;
    for (let minor = 0; minor <= NEWEST_MINOR; minor++) {
      expect(size(nodeLifecycleStatements(LONGEST, minor))).toBeLessThanOrEqual(6144);
      expect(size(instanceProfileStatements(LONGEST, minor))).toBeLessThanOrEqual(6144);
      expect(size(discoveryStatements(LONGEST, minor, queue))).toBeLessThanOrEqual(6144);
    }
    expect(size(provisionerStatements(LONGEST))).toBeLessThanOrEqual(6144);
  });

  test('holds for any number of roles and parameters, and none is lost', () => {
    const name = (most) => fc.integer({ min: 1, max: most }).map((length) => 'x'.repeat(length));
    const roles = fc.array(fc.oneof(name(64), fc.constant('${var.role}')), { maxLength: 300, size: 'max' });
    fc.assert(
      fc.property(roles, fc.array(name(1011), { maxLength: 20 }), (roles, parameters) => {
        const parts = splitGrants({ roles, parameters });
        expect(parts.flatMap((part) => part.roles)).toEqual(roles);
        expect(parts.flatMap((part) => part.parameters)).toEqual(parameters);
        for (const part of parts) {
          const known = part.roles.map((role) => role.replace('${var.role}', 'y'.repeat(64)));
          expect(size(nodeClassStatements(LONGEST, { ...part, roles: known }))).toBeLessThanOrEqual(6144);
        }
      }),
      { seed: 2, numRuns: 200 },
    );
  });
});

describe('names', () => {
  const LIMITS = { aws_iam_role: 64, aws_iam_policy: 128, aws_sqs_queue: 80, aws_cloudwatch_event_rule: 64 };

  function awsNames(name, nameSuffix) {
    const { text } = generate({ name, terraform: { nameSuffix }, provisioner: { enabled: true } });
    return Object.entries(LIMITS).flatMap(([type, limit]) =>
      [...text.matchAll(new RegExp(`^resource "${type}"[^]*?^}`, 'gm'))].flatMap(([block]) =>
        [...block.matchAll(/^ +name += "(.*)"$/gm)].map(([, each]) => ({ type, limit, name: each })),
      ),
    );
  }

  test('fit their limits, and clusters that differ only at the end share none', () => {
    fc.assert(
      fc.property(word(99), fc.option(word(32), { nil: undefined }), (stem, suffix) => {
        const all = [...awsNames(`${stem}a`, suffix), ...awsNames(`${stem}b`, suffix)];
        expect(all).toHaveLength(2 * 14);
        expect(all.filter(({ name, limit }) => name.length > limit)).toEqual([]);
        expect(new Set(all.map(({ type, name }) => `${type} ${name}`)).size).toBe(all.length);
        const names = all.map(({ name }) => name);
        expect(names).toContain(nodeRoleName(`${stem}a`, { nameSuffix: suffix }));
        expect(names).toContain(queueName(`${stem}a`, { nameSuffix: suffix }));
      }),
      { seed: 3, numRuns: 10, examples: [['c'.repeat(99), 's'.repeat(32)]] },
    );
  });

  test('are cut only when too long, and end in the start of their SHA-256', () => {
    expect(fitName('abc', 3)).toBe('abc');
    // The digest is FIPS 180's test vector for this text.
    expect(fitName('abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq', 12)).toBe('abc-248d6a61');
  });

  test("a node role of the user's own is named without its path", () => {
    expect(nodeRoleName('demo', { nodeRole: 'arn:aws:iam::123456789012:role/team/nodes' })).toBe('nodes');
  });
});
