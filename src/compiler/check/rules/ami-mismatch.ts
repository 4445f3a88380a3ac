import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { AMI_TRAITS, amiAlias, effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import { namedImages } from '../images.js';
import type { Rule } from '../rule.js';
import { isUsers } from '../sites.js';

export const codes = {
  amiFamilyMismatch: {
    name: 'ami-family-mismatch',
    severity: 'error',
    summary:
      "An AMI's name or SSM parameter is that of another family than amiFamily, so nodes get user data that they cannot read. It is a warning where the name only hints at the family.",
  },
} as const satisfies Record<string, Code>;

/** Karpenter labels every node of a custom image as Linux. */
function checkCustom(nodeClass: Located<EC2NodeClass>, report: Report): void {
  const { spec } = nodeClass.value;
  const families = [amiAlias(spec)?.family, ...namedImages(spec).flatMap((image) => image.families)];
  const windows = families.find((each) => each && AMI_TRAITS[each].os === 'windows');
  if (!windows) return;
  report(codes.amiFamilyMismatch, {
    ...nodeClass.locate(['spec', 'amiFamily']),
    severity: 'warning',
    message: `The class selects an image of ${windows}, but Karpenter takes amiFamily Custom for Linux. It launches these nodes for Linux pods, and never for Windows pods.`,
    fix: `Set amiFamily to ${windows}, which can select your own image too.`,
  });
}

export const amiMismatch: Rule = {
  codes,
  nodeClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const family = effectiveAmiFamily(spec);
    if (family === 'Custom') return checkCustom(nodeClass, report);
    for (const { index, field, text, families, isOfficial } of namedImages(spec)) {
      const [other] = families;
      if (other === undefined || families.includes(family)) continue;
      const areWindows = AMI_TRAITS[other].os === 'windows' && AMI_TRAITS[family].os === 'windows';
      const effect = areWindows
        ? 'Its nodes get the wrong windows-build label'
        : 'Its nodes cannot read their user data, and never join';
      const source = isUsers(nodeClass.locate(['spec', 'amiFamily'])) ? '' : ", from the chart's defaults";
      report(codes.amiFamilyMismatch, {
        ...nodeClass.locate(['spec', 'amiSelectorTerms', index, field]),
        severity: isOfficial && !areWindows ? 'error' : 'warning',
        message: `"${text}" ${isOfficial ? 'is' : 'looks like'} an image of ${listed(families, 'or')}, but amiFamily is ${family}${source}. ${effect}.`,
        fix: `Set amiFamily to that of the image, or select an image of ${family}.`,
      });
    }
  },
};
