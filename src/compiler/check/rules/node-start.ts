import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { Rule } from '../rule.js';

export const codes = {
  nodeCannotStart: {
    name: 'node-cannot-start',
    severity: 'warning',
    summary: 'A class switches off the instance metadata service, or asks for a public address on several interfaces.',
  },
} as const satisfies Record<string, Code>;

export const nodeStart: Rule = {
  codes,
  nodeClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    if (spec.metadataOptions?.httpEndpoint === 'disabled' && effectiveAmiFamily(spec) !== 'Custom') {
      report(codes.nodeCannotStart, {
        ...nodeClass.locate(['spec', 'metadataOptions', 'httpEndpoint']),
        message:
          'A node reads its user data and its credentials from the instance metadata service, so without it none joins.',
        fix: 'Set it to enabled. To keep pods out, set httpPutResponseHopLimit to 1 and httpTokens to required.',
      });
    }
    if (spec.associatePublicIPAddress && (spec.networkInterfaces?.length ?? 0) > 1) {
      report(codes.nodeCannotStart, {
        ...nodeClass.locate(['spec', 'associatePublicIPAddress']),
        message: 'EC2 refuses a launch that asks for a public address and has several network interfaces.',
        fix: 'Remove associatePublicIPAddress, and use private subnets.',
      });
    }
  },
};
