import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { amiAlias, effectiveAmiFamily } from '../../../karpenter/ami.js';
import { kubernetesMinor } from '../cluster-version.js';
import { namedImages, type NamedImage } from '../images.js';
import { toSilence, type Rule } from '../rule.js';

export const codes = {
  unsupportedAmiFamily: {
    name: 'unsupported-ami-family',
    severity: 'error',
    summary:
      "EKS has no images of a class's family for the cluster's Kubernetes version: AL2 from 1.33 on, and Windows2025 before 1.35. It is a warning for images of your own, and a note without kubernetesVersion.",
  },
} as const satisfies Record<string, Code>;

export const LAST_WITH_AL2 = 32;
const LIMITED = new Map([
  [
    'AL2',
    { from: 0, to: LAST_WITH_AL2, range: `up to Kubernetes 1.${LAST_WITH_AL2}`, instead: 'AL2023 or Bottlerocket' },
  ],
  ['Windows2025', { from: 35, to: Infinity, range: 'from Kubernetes 1.35 on', instead: 'Windows2022' }],
]);

/** Whether a term names one of AWS's AL2 images for a Kubernetes version that has none. */
function isMissingAl2({ text, families, isOfficial }: NamedImage): boolean {
  return isOfficial && families[0] === 'AL2' && Number(/[-/]1\.(\d+)/.exec(text)?.[1]) > LAST_WITH_AL2;
}

export const amiSupport: Rule = {
  codes,
  nodeClass(nodeClass, { config }, report) {
    const { spec } = nodeClass.value;
    const missing = namedImages(spec).filter(isMissingAl2);
    for (const { index, field, text } of missing) {
      report(codes.unsupportedAmiFamily, {
        ...nodeClass.locate(['spec', 'amiSelectorTerms', index, field]),
        severity: missing.length === spec.amiSelectorTerms.length ? 'error' : 'warning',
        message: `EKS has AL2 images only up to Kubernetes 1.${LAST_WITH_AL2}, so "${text}" finds none of them.`,
        fix: 'Move to AL2023 or Bottlerocket.',
      });
    }
    if (missing.length > 0) return;
    const alias = amiAlias(spec);
    const family = alias?.family ?? effectiveAmiFamily(spec);
    const limit = LIMITED.get(family);
    const kubernetes = kubernetesMinor(config);
    if (!limit || (kubernetes !== undefined && kubernetes >= limit.from && kubernetes <= limit.to)) return;
    const site = nodeClass.locate(alias ? ['spec', 'amiSelectorTerms', alias.index, 'alias'] : ['spec', 'amiFamily']);
    const fact = `EKS has ${family} images only ${limit.range}`;
    const code = codes.unsupportedAmiFamily;
    if (kubernetes === undefined) {
      const message = `${fact}, and karpctl does not know the cluster's version.`;
      const fix = config.form === 'module' ? 'Set kubernetesVersion in the config to have this checked.' : undefined;
      report(code, { ...site, severity: 'note', message, fix });
    } else if (alias) {
      const message = `${fact}. On 1.${kubernetes} the alias finds none, so no node launches.`;
      report(code, { ...site, message, fix: `Move to ${limit.instead}.` });
    } else {
      const fix = `Move to ${limit.instead}. If these are older images or your own, ${toSilence(code)}`;
      report(code, { ...site, severity: 'warning', message: `${fact}, and the cluster runs 1.${kubernetes}.`, fix });
    }
  },
};
