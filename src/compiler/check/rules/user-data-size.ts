import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { count } from '../../../base/diagnostics/wording.js';
import { knownParts } from '../../../base/unknown.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { AmiFamily } from '../../../karpenter/types.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { addedBytes, USER_DATA_LIMIT } from '../../../karpenter/user-data/size.js';
import { readToml, writeToml } from '../../../karpenter/user-data/toml.js';
import type { Rule } from '../rule.js';

export const codes = {
  userDataTooLarge: {
    name: 'user-data-too-large',
    severity: 'error',
    summary:
      "A class's user data, with what Karpenter adds, is over EC2's 16 KB, so no node launches. It is a warning where that depends on the pool's labels and taints.",
  },
} as const satisfies Record<string, Code>;

/** What labels, taints and kubelet settings commonly add. */
const MARGIN = 600;

/** Karpenter writes TOML anew, without its comments, and takes the carriage returns out of an archive. */
function sentBytes(family: AmiFamily, text: string): number {
  if (family === 'AL2' || family === 'AL2023') return Buffer.byteLength(text.replaceAll('\r', ''));
  const table = family === 'Bottlerocket' ? readToml(text) : undefined;
  const bytes = Buffer.byteLength(text);
  return table && !(table instanceof Flaw) ? Math.min(bytes, Buffer.byteLength(writeToml(table))) : bytes;
}

export const userDataSize: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const family = effectiveAmiFamily(spec);
    const added = addedBytes(family);
    const room = USER_DATA_LIMIT - added;
    const safe = added > 0 ? room - MARGIN : room;
    if (spec.userData === undefined || Buffer.byteLength(spec.userData) <= safe) return;
    const bytes = sentBytes(family, knownParts(spec.userData).join(''));
    if (bytes <= safe) return;
    const addition = added > 0 ? `, and Karpenter adds ${count(added, 'byte')} or more` : '';
    report(codes.userDataTooLarge, {
      ...nodeClass.locate(['spec', 'userData'], 'key'),
      severity: bytes > room ? 'error' : 'warning',
      message: `The user data has ${count(bytes, 'byte')}${addition}. EC2 takes at most ${count(USER_DATA_LIMIT, 'byte')}, so ${bytes > room ? 'no node launches' : 'a few labels or taints will stop every launch'}.`,
      fix: 'Move the bulk into the image, or download it at boot.',
    });
  },
};
