import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { AMI_TRAITS, effectiveAmiFamily } from '../../../karpenter/ami.js';
import { has, isNewerThanKnown } from '../../../karpenter/features.js';
import { MAPPED_FIELDS } from '../../../karpenter/schema/kubelet.js';
import type { Rule } from '../rule.js';

export const codes = {
  unsupportedKubeletField: {
    name: 'unsupported-kubelet-field',
    severity: 'error',
    summary:
      "A class's AMI family cannot apply one of its kubelet settings. From Karpenter 1.15 the class is then not ready. It is a warning for a version newer than karpctl knows.",
  },
} as const satisfies Record<string, Code>;

const EFFECT = 'so Karpenter marks the class as not ready, and it launches no node';

export const kubeletFamily: Rule = {
  codes,
  renderedClass({ value: { spec }, locate }, { version }, report) {
    if (!spec.kubelet || !has(version, 'openKubelet')) return;
    const family = effectiveAmiFamily(spec);
    // AL2023 hands the node all of `kubelet`, and a custom image none of it.
    if (family === 'AL2023' || family === 'Custom') return;
    const severity = isNewerThanKnown(version.release) ? 'warning' : 'error';
    for (const field of Object.keys(spec.kubelet)) {
      if (field === 'podsPerCore' ? AMI_TRAITS[family].supportsPodsPerCore : MAPPED_FIELDS.includes(field)) continue;
      report(codes.unsupportedKubeletField, {
        ...locate(['spec', 'kubelet', field], 'key'),
        severity,
        message: `The AMI family ${family} cannot apply kubelet.${field}, ${EFFECT}.`,
        fix: 'Remove it, or use AL2023, which takes every field.',
      });
    }
    if ((spec.kubelet.clusterDNS?.length ?? 0) > 1) {
      report(codes.unsupportedKubeletField, {
        ...locate(['spec', 'kubelet', 'clusterDNS', 1]),
        severity,
        message: `The AMI family ${family} takes only one address in kubelet.clusterDNS, ${EFFECT}.`,
        fix: 'Keep the first, which is the one that earlier versions used, or use AL2023.',
      });
    }
  },
};
