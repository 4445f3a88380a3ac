import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  kmsKeyPermission: {
    name: 'kms-key-permission',
    severity: 'warning',
    summary:
      "A volume uses your own KMS key, whose policy karpctl cannot see. It is a warning where karpctl makes the controller's role, which has no KMS permission, and otherwise a note. A key of another region is an error.",
  },
} as const satisfies Record<string, Code>;

const ACTIONS = 'kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt, kms:GenerateDataKey* and kms:ReEncrypt*';

export const kmsKey: Rule = {
  codes,
  isLocal: true,
  renderedClass(nodeClass, { config }, report) {
    const { form, region, terraform } = config;
    const makesRole = form === 'module' && terraform.controllerRole === undefined;
    const seen = new Set<string>();
    nodeClass.value.spec.blockDeviceMappings?.forEach(({ ebs: { kmsKeyID } = {} }, index) => {
      if (!kmsKeyID || seen.has(kmsKeyID)) return;
      seen.add(kmsKeyID);
      const site = nodeClass.locate(['spec', 'blockDeviceMappings', index, 'ebs', 'kmsKeyID']);
      const keyRegion = /^arn:[^:]+:kms:([^:]+):/.exec(kmsKeyID)?.[1];
      if (keyRegion && region && keyRegion !== region) {
        const message = `This KMS key is in ${keyRegion}, so instances in ${region} die at launch.`;
        return report(codes.kmsKeyPermission, { ...site, severity: 'error', message, fix: `Use a key of ${region}.` });
      }
      // Every principal of the account may use the key that AWS manages for EBS.
      if (kmsKeyID.endsWith('alias/aws/ebs')) return;
      report(codes.kmsKeyPermission, {
        ...site,
        severity: makesRole ? 'warning' : 'note',
        message: `Instances die at launch unless the controller's role may use this KMS key. ${makesRole ? "The role that karpctl makes has no KMS permission, so the key's policy must give it" : 'karpctl cannot check that offline'}.`,
        fix: `In the key's policy, allow that role ${ACTIONS}. Then ${toSilence(codes.kmsKeyPermission)}`,
      });
    });
  },
};
