// What another version of the controller does to nodes.

import { equal } from '../../base/tree.js';
import { has, isNewerThanKnown } from '../../karpenter/features.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { cautious, harmless, type Finding, type Verdict } from './finding.js';
import type { Side } from './types.js';

/** The features that came with a new version of a class's hash. */
const NEW_HASHES = ['v1Only', 'hashedCaBundle', 'openKubelet'] as const;

export const minorPart = ({ release }: KarpenterVersion): string => release.split('.', 2).join('.');

function editsAClass(before: Side, after: Side): boolean {
  const specs = new Map(before.nodeClasses.map(({ value }) => [value.metadata.name, value.spec]));
  return after.nodeClasses.some(({ value: { metadata, spec } }) => !equal(specs.get(metadata.name) ?? spec, spec));
}

/**
 * A controller compares only hashes of its own version. Where it finds another, it gives each NodeClaim that has not
 * drifted yet the hash of its class as that is by then, edited or not.
 */
function versionVerdict(was: KarpenterVersion, is: KarpenterVersion, isEdited: boolean): Verdict {
  const newer = [is, was].find(({ release }) => isNewerThanKnown(release));
  if (newer && minorPart(was) !== minorPart(is)) {
    const reason = `Karpenter ${newer.release} is newer than karpctl knows. Its upgrade guide says whether nodes drift.`;
    return { impact: 'unknown', reason };
  }
  if (NEW_HASHES.every((feature) => has(was, feature) === has(is, feature))) {
    return harmless('This version change drifts no node.');
  }
  const rehashed = `Karpenter ${minorPart(is)} hashes classes in another way, but updates the hash on existing NodeClaims, so no node drifts.`;
  return isEdited
    ? cautious(
        `${rehashed} If a class is edited before that update, existing nodes never get the edit. Apply the upgrade and the edit separately.`,
      )
    : harmless(rehashed);
}

export function versionFindings(before: Side, after: Side): Finding[] {
  const was = before.version;
  const is = after.version;
  if (!was || !is || was.release === is.release) return [];
  const change = { object: 'Karpenter', field: 'version', old: was.release, new: is.release };
  const verdict = versionVerdict(was, is, editsAClass(before, after));
  return [{ ...change, ...verdict, site: after.versionSite ?? {}, side: 'new' }];
}
