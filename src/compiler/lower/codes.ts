import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  jsonList: {
    name: 'json-list-in-text',
    severity: 'warning',
    summary: 'A JSON list stands in a string where a list belongs. It is read as the list.',
  },
  numberForText: {
    name: 'number-for-text',
    severity: 'warning',
    summary:
      'A number stands where text belongs, and is read as text. It is an error where YAML has changed its spelling, as with `0644` or `1.10`.',
  },
  amiFamilyCase: {
    name: 'ami-family-case',
    severity: 'warning',
    summary: '`amiFamily` is in the wrong letter case. It is read as the family that it spells.',
  },
  providerRef: {
    name: 'provider-ref',
    severity: 'warning',
    summary: '`providerRef` is read as `nodeClassRef`. It is an error where the two name different classes.',
  },
  limitsResources: {
    name: 'limits-resources',
    severity: 'warning',
    summary: '`limits.resources` is read as `limits`. It is an error where the two give different figures.',
  },
  shortClassRef: {
    name: 'short-node-class-ref',
    severity: 'warning',
    summary: 'A `nodeClassRef` lacks its group or kind. It is read as a reference to an EC2NodeClass.',
  },
  emptyTaintValue: {
    name: 'empty-taint-value',
    severity: 'warning',
    summary: "A taint's `value` is empty, which Karpenter's CRD refuses. It is read as no value, which means the same.",
  },
  discoveryWins: {
    name: 'discovery-overrides-terms',
    severity: 'warning',
    summary: "Discovery replaces a class's own subnet or security group terms.",
  },
  emptyDiscovery: {
    name: 'discovery-without-tags',
    severity: 'error',
    summary: 'Discovery is on, but there is no cluster name or tag to look for.',
  },
  compatApplied: {
    name: 'compat-applied',
    severity: 'note',
    summary: "`compat` gave the result of DND-IT's chart, where karpctl's own would differ.",
  },
  compatDiffers: {
    name: 'differs-from-dnd-it',
    severity: 'warning',
    summary: "An HCL config renders other specs than DND-IT's chart gave it, which can replace running nodes.",
  },
  cannotBeSensitive: {
    name: 'cannot-be-sensitive',
    severity: 'error',
    summary:
      'A `set_sensitive` value decides which objects exist or what they are named, so it cannot be kept out of the output.',
  },
  invalidExtra: {
    name: 'invalid-extra-object',
    severity: 'error',
    summary: "An item of `extraObjects` is a pool, a class, or not one of Karpenter's objects.",
  },
} as const satisfies Record<string, Code>;
