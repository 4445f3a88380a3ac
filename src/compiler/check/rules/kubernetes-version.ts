import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { isAtLeast } from '../../../karpenter/release.js';
import { NEWEST_MINOR } from '../../../karpenter/version.js';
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
const FIRST_RELEASE = new Map<number, readonly [minor: number, patch: number]>([
  [31, [0, 5]],
  [32, [2, 0]],
  [33, [5, 0]],
  [34, [6, 0]],
  [35, [9, 0]],
  [36, [13, 0]],
]);
const NEWEST_KUBERNETES = Math.max(...FIRST_RELEASE.keys());

/** Only 1.1.0 and 1.1.1 exit on a cluster that they do not support. Other releases log an error and go on. */
function refusesToStart(release: string): boolean {
  return isAtLeast(release, 1) && !isAtLeast(release, 1, 2);
}

export const kubernetesVersion: Rule = {
  codes,
  config({ config, version }, report) {
    const minor = kubernetesMinor(config);
    const { release } = version;
    if (minor === undefined || isAtLeast(release, NEWEST_MINOR + 1)) return;
    const site = config.locate(['kubernetesVersion']);
    const oldest = version.minor >= 5 ? 26 : 25;
    const needed = FIRST_RELEASE.get(Math.min(minor, NEWEST_KUBERNETES));
    const refuses = refusesToStart(release);
    const severity = refuses ? 'error' : 'warning';
    if (needed && !isAtLeast(release, ...needed)) {
      const pinned = config.locate(['karpenter', 'version']);
      report(codes.unsupportedKubernetes, {
        ...(config.karpenterVersion === undefined ? site : pinned),
        severity,
        message: `Karpenter ${release} is too old for Kubernetes 1.${minor}, so ${refuses ? 'its controller refuses to start' : 'nodes may fail to launch or to join'}.`,
        fix: minor > NEWEST_KUBERNETES ? 'Upgrade Karpenter.' : `Use Karpenter 1.${needed.join('.')} or later.`,
      });
    } else if (minor > NEWEST_KUBERNETES) {
      report(codes.unsupportedKubernetes, {
        ...site,
        severity: 'note',
        message: `Karpenter ${release} is known to support Kubernetes only up to 1.${NEWEST_KUBERNETES}.`,
        fix: "Look for a newer release in Karpenter's compatibility matrix.",
      });
    } else if (minor < oldest) {
      const message = `Karpenter ${release} needs Kubernetes 1.${oldest} or later.`;
      report(codes.unsupportedKubernetes, { ...site, severity, message, fix: 'Upgrade the cluster first.' });
    }
  },
};
