import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { has, isAtLeast, isNewerThanKnown, type KarpenterRelease } from '../../../karpenter/features.js';
import { kubernetesMinor } from '../cluster-version.js';
import type { Rule } from '../rule.js';

export const codes = {
  unsupportedKubernetes: {
    name: 'unsupported-kubernetes-version',
    severity: 'warning',
    summary:
      "The Karpenter version does not support the cluster's kubernetesVersion. It is an error for 1.1.0 and 1.1.1, which then refuse to start, and a note where that version is newer than any that karpctl knows.",
  },
} as const satisfies Record<string, Code>;

/** For each Kubernetes minor that needs more than Karpenter 1.0.0, the first release that supports it. */
const FIRST_RELEASE = new Map<number, KarpenterRelease>([
  [31, '1.0.5'],
  [32, '1.2.0'],
  [33, '1.5.0'],
  [34, '1.6.0'],
  [35, '1.9.0'],
  [36, '1.13.0'],
  [37, '1.15.0'],
]);
const NEWEST_KUBERNETES = Math.max(...FIRST_RELEASE.keys());

export const kubernetesVersion: Rule = {
  codes,
  config({ config, version }, report) {
    const kubernetes = kubernetesMinor(config);
    const { release } = version;
    if (kubernetes === undefined || isNewerThanKnown(release)) return;
    const site = config.locate(['kubernetesVersion']);
    const oldest = has(version, 'needsKubernetes126') ? 26 : 25;
    const needed = FIRST_RELEASE.get(Math.min(kubernetes, NEWEST_KUBERNETES));
    const refuses = has(version, 'exitOnUnsupportedKubernetes') && !has(version, 'logUnsupportedKubernetes');
    const severity = refuses ? 'error' : 'warning';
    if (needed && !isAtLeast(release, needed)) {
      const pinned = config.locate(['karpenter', 'version']);
      report(codes.unsupportedKubernetes, {
        ...(config.karpenterVersion === undefined ? site : pinned),
        severity,
        message: `Karpenter ${release} is too old for Kubernetes 1.${kubernetes}, so ${refuses ? 'its controller refuses to start' : 'nodes may fail to launch or to join'}.`,
        fix: kubernetes > NEWEST_KUBERNETES ? 'Upgrade Karpenter.' : `Use Karpenter ${needed} or later.`,
      });
    } else if (kubernetes > NEWEST_KUBERNETES) {
      report(codes.unsupportedKubernetes, {
        ...site,
        severity: 'note',
        message: `Karpenter ${release} is known to support Kubernetes only up to 1.${NEWEST_KUBERNETES}.`,
        fix: "Look for a newer release in Karpenter's compatibility matrix.",
      });
    } else if (kubernetes < oldest) {
      const message = `Karpenter ${release} needs Kubernetes 1.${oldest} or later.`;
      report(codes.unsupportedKubernetes, { ...site, severity, message, fix: 'Upgrade the cluster first.' });
    }
  },
};
