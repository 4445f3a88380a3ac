import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { isReleaseName, whyNoImage } from '../../../karpenter/ami-releases.js';
import { amiAlias } from '../../../karpenter/ami.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import { kubernetesMinor } from '../cluster-version.js';
import { namedImages } from '../images.js';
import type { Rule } from '../rule.js';
import { LAST_WITH_AL2 } from './ami-support.js';

export const codes = {
  missingAmiRelease: {
    name: 'missing-ami-release',
    severity: 'error',
    summary: "An alias pins a release that has no image for the cluster's Kubernetes version, or that cannot exist.",
  },
  amiForOtherKubernetes: {
    name: 'ami-for-other-kubernetes',
    severity: 'warning',
    summary: "An AMI's name or SSM parameter is for a Kubernetes version that does not fit the cluster, or for any.",
  },
} as const satisfies Record<string, Code>;

/** How many minor versions a kubelet may be behind its API server. It may not be ahead. */
const MOST_SKEW = 3;

function checkAlias(nodeClass: Located<EC2NodeClass>, kubernetes: number | undefined, report: Report): void {
  const alias = amiAlias(nodeClass.value.spec);
  if (!alias || alias.version === 'latest') return;
  const path = ['spec', 'amiSelectorTerms', alias.index, 'alias'];
  if (!isReleaseName(alias)) {
    const form = alias.family === 'Bottlerocket' ? 'vX.Y.Z' : 'vYYYYMMDD';
    return report(codes.missingAmiRelease, {
      ...nodeClass.locate(path),
      message: `No release of ${alias.family} is named "${alias.version}", so the alias finds no image and no node launches.`,
      fix: `Write the release as ${alias.family.toLowerCase()}@${form}.`,
    });
  }
  // That AL2 has no images at all from then on has a diagnostic of its own.
  if (alias.family === 'AL2' && (kubernetes ?? 0) > LAST_WITH_AL2) return;
  const reason = kubernetes === undefined ? undefined : whyNoImage(alias, kubernetes);
  if (reason === undefined) return;
  report(codes.missingAmiRelease, {
    ...nodeClass.locate(path),
    message: `${reason}, so the alias finds no image and no node launches.`,
    fix: `Pin a release that has images for Kubernetes 1.${kubernetes}. "karpctl ami --write" pins the newest.`,
  });
}

function checkNames(nodeClass: Located<EC2NodeClass>, kubernetes: number | undefined, report: Report): void {
  for (const { index, field, text } of namedImages(nodeClass.value.spec)) {
    if (!/^(amazon-eks-|bottlerocket-aws-k8s-|Windows_Server-|\/aws\/service\/)/.test(text)) continue;
    const path = ['spec', 'amiSelectorTerms', index, field];
    const minor = /(?:[-/]|^)1\.(\d\d)(?![\d.])/.exec(text)?.[1];
    if (minor === undefined && text.includes('*') && !/1\.\d|\?/.test(text)) {
      report(codes.amiForOtherKubernetes, {
        ...nodeClass.locate(path),
        message: `"${text}" matches images for every Kubernetes version, and Karpenter takes the newest by date, whichever version that is for.`,
        fix: `Put the cluster's version in the name${kubernetes === undefined ? '' : `, 1.${kubernetes}`}, or use an alias.`,
      });
    }
    const skew = kubernetes === undefined || minor === undefined ? 0 : kubernetes - Number(minor);
    if (skew >= 0 && skew <= MOST_SKEW) continue;
    report(codes.amiForOtherKubernetes, {
      ...nodeClass.locate(path),
      message: `This image is for Kubernetes 1.${minor}, and the cluster runs 1.${kubernetes}. A kubelet may not be ${skew < 0 ? 'newer than' : `over ${MOST_SKEW} versions behind`} its API server.`,
      fix: `Select an image for 1.${kubernetes}.`,
    });
  }
}

export const amiPin: Rule = {
  codes,
  isLocal: true,
  nodeClass(nodeClass, { config }, report) {
    checkAlias(nodeClass, kubernetesMinor(config), report);
    checkNames(nodeClass, kubernetesMinor(config), report);
  },
};
