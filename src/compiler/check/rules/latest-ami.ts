import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { AMI_TRAITS, amiAlias } from '../../../karpenter/ami.js';
import type { Rule } from '../rule.js';

export const codes = {
  unpinnedAmi: {
    name: 'unpinned-ami',
    severity: 'note',
    summary: 'A class follows the latest AMI, so every release of it replaces all of the nodes, untested.',
  },
} as const satisfies Record<string, Code>;

/** The parameters that AWS moves to each new release. */
const MOVING_PARAMETER = /^\/aws\/service\/(eks\/.*\/recommended|bottlerocket\/.*\/latest)\/image_id$/;

export const latestAmi: Rule = {
  codes,
  isLocal: true,
  nodeClass(nodeClass, _context, report) {
    const { spec, metadata } = nodeClass.value;
    spec.amiSelectorTerms.forEach(({ ssmParameter }, index) => {
      if (!ssmParameter || !MOVING_PARAMETER.test(ssmParameter)) return;
      report(codes.unpinnedAmi, {
        ...nodeClass.locate(['spec', 'amiSelectorTerms', index, 'ssmParameter']),
        message: `AWS moves this parameter to every AMI release, which then replaces its nodes of the class "${metadata.name}".`,
        fix: 'To choose when, name the parameter of one release.',
      });
    });
    const alias = amiAlias(spec);
    // A Windows alias cannot be pinned.
    if (alias?.version !== 'latest' || AMI_TRAITS[alias.family].os === 'windows') return;
    const name = alias.family.toLowerCase();
    report(codes.unpinnedAmi, {
      ...nodeClass.locate(['spec', 'amiSelectorTerms', alias.index, 'alias']),
      message: `With ${name}@latest, every AMI release replaces all nodes of the class "${metadata.name}".`,
      fix: `To choose when, pin a release: ${name}@${alias.family === 'Bottlerocket' ? 'vX.Y.Z' : 'vYYYYMMDD'}. "karpctl ami --write" pins the newest.`,
    });
  },
};
