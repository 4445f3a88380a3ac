import type { Code } from '../../diagnostics/diagnostic.js';
import { AMI_TRAITS, amiAlias } from '../../karpenter/ami.js';
import type { Rule } from '../rule.js';

export const codes = {
  unpinnedAmi: {
    name: 'unpinned-ami',
    severity: 'note',
    summary: 'A class follows the latest AMI, so every release of it replaces all of the nodes, untested.',
  },
} as const satisfies Record<string, Code>;

export const latestAmi: Rule = {
  codes,
  nodeClass(nodeClass, _context, report) {
    const alias = amiAlias(nodeClass.value.spec);
    // A Windows alias cannot be pinned.
    if (alias?.version !== 'latest' || AMI_TRAITS[alias.family].os === 'windows') return;
    const name = alias.family.toLowerCase();
    report(codes.unpinnedAmi, {
      ...nodeClass.locate(['spec', 'amiSelectorTerms', alias.index, 'alias']),
      message: `With ${name}@latest, every AMI release replaces all nodes of the class "${nodeClass.value.metadata.name}".`,
      fix: `To choose when, pin a release: ${name}@${alias.family === 'Bottlerocket' ? 'vX.Y.Z' : 'vYYYYMMDD'}.`,
    });
  },
};
