import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  noAccessEntries: {
    name: 'access-entries-off',
    severity: 'error',
    summary: "The cluster's authentication mode has no access entries, and the node role needs one.",
  },
  noPodIdentityAgent: {
    name: 'no-pod-identity-agent',
    severity: 'error',
    summary:
      "The controller uses Pod Identity, but the Pod Identity agent does not run where the controller's pods do.",
  },
  noOidcProvider: {
    name: 'no-oidc-provider',
    severity: 'error',
    summary: "The controller uses IRSA, but IAM has no OIDC provider for the cluster's issuer.",
  },
  wrongIpFamily: {
    name: 'wrong-ip-family',
    severity: 'error',
    summary: "The node role or a class does not fit the cluster's IP family.",
  },
  noSpotRole: {
    name: 'no-spot-role',
    severity: 'error',
    summary: 'A pool allows Spot, and the account lacks the service-linked role for it.',
  },
  noRoomForController: {
    name: 'controller-unschedulable',
    severity: 'error',
    summary: "No node outside Karpenter and no Fargate profile takes the controller's pods.",
  },
  noDns: {
    name: 'controller-without-dns',
    severity: 'error',
    summary: "The controller resolves names through the cluster's DNS, which does not run without Karpenter's nodes.",
  },
  defaultEbsKey: {
    name: 'default-ebs-key',
    severity: 'error',
    summary: "The controller's role may not use the account's default EBS key, so instances die at launch.",
  },
  unchecked: {
    name: 'unchecked',
    severity: 'note',
    summary: 'Something that the cluster must have could not be read.',
  },
} as const satisfies Record<string, Code>;
