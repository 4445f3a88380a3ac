import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  converted: {
    name: 'v1beta1-converted',
    severity: 'note',
    summary: 'A v1beta1 NodePool or EC2NodeClass is read as v1. The note lists what changed.',
  },
  behaviourChanges: {
    name: 'v1beta1-behaviour-changes',
    severity: 'warning',
    summary: 'A v1beta1 document does not do quite the same once it is v1.',
  },
  classSplit: {
    name: 'v1beta1-class-split',
    severity: 'warning',
    summary: 'Pools of one class have different kubelet settings, so some get a copy of it, and their nodes drift.',
  },
  notConvertible: {
    name: 'v1beta1-not-convertible',
    severity: 'error',
    summary: 'A part of a v1beta1 document has no form in v1 that karpctl could choose for you.',
  },
  compatibilityAnnotation: {
    name: 'compatibility-annotation',
    severity: 'warning',
    summary: 'A v1 object depends on an annotation from a conversion, which only Karpenter 1.0 reads.',
  },
  alphaDocument: {
    name: 'alpha-document',
    severity: 'error',
    summary: "A Provisioner or an AWSNodeTemplate is from Karpenter's alpha API, which karpctl does not convert.",
  },
} as const satisfies Record<string, Code>;
