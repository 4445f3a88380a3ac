import { amiAlias } from '../../karpenter/ami.js';
import { has, isNewerThanKnown } from '../../karpenter/features.js';
import { objectId, type EC2NodeClass } from '../../karpenter/types.js';
import { equal } from '../../base/tree.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { BEHIND_PLACEHOLDER, differenceAt, finding, type Finding, type Verdict } from './finding.js';
import { hasPlaceholder } from './spelling.js';
import type { Side } from './types.js';

const CONTROLLER = 'Karpenter';

export const CA_BUNDLE = ['settings', 'clusterCABundle'];

const minorPart = ({ release }: KarpenterVersion): string => release.split('.', 2).join('.');

function versionVerdict(was: KarpenterVersion, is: KarpenterVersion): Verdict {
  const newer = [is, was].find(({ release }) => isNewerThanKnown(release));
  if (newer && minorPart(was) !== minorPart(is) && has(was, 'hashedCaBundle')) {
    const reason = `Karpenter ${newer.release} is newer than karpctl knows. Its upgrade guide says whether nodes drift.`;
    return { impact: 'unknown', reason };
  }
  const isHashed = has(is, 'hashedCaBundle');
  if (isHashed === has(was, 'hashedCaBundle')) return { impact: 'none', reason: 'This version change drifts no node.' };
  return isHashed
    ? {
        impact: 'all',
        reason: 'Karpenter 1.12 hashes classes in a new way, and its upgrade guide says that nodes drift.',
      }
    : { impact: 'unknown', reason: 'Karpenter hashes classes in another way before 1.12, so nodes may drift.' };
}

function versionFindings({ version: was }: Side, { version: is, versionSite = {} }: Side): Finding[] {
  if (!was || !is || was.release === is.release) return [];
  const change = { object: CONTROLLER, field: 'version', old: was.release, new: is.release };
  return [{ ...change, ...versionVerdict(was, is), site: versionSite, side: 'new' }];
}

function caBundleVerdict(was: unknown, is: unknown): Verdict | undefined {
  if (hasPlaceholder([was, is])) return BEHIND_PLACEHOLDER;
  if ((was || '') === (is || '')) return undefined;
  const reason = 'Every node drifts if the CA bundle that the controller uses is another.';
  return { impact: was && is ? 'all' : 'unknown', reason };
}

function valuesFindings({ controller: before }: Side, { controller: after, version }: Side): Finding[] {
  if (!before || !after) return [];
  const pair = { id: CONTROLLER, before, after };
  const bundle = differenceAt(pair, CA_BUNDLE);
  const isHashed = !version || has(version, 'hashedCaBundle');
  const verdict = isHashed ? caBundleVerdict(bundle.before.value, bundle.after.value) : undefined;
  if (verdict) return [finding(pair, bundle, verdict)];
  if (equal(before.value, after.value)) return [];
  const reason = "The controller's values changed.";
  return [
    { object: CONTROLLER, field: '', old: undefined, new: undefined, impact: 'none', reason, site: {}, side: 'new' },
  ];
}

/** The pools are still compared, since setting two environments side by side is one use of a comparison. */
function targetFindings({ cluster: before }: Side, { cluster: after }: Side): Finding[] {
  const reason = 'The two sides are for different clusters. Never apply one on the Terraform state of the other.';
  return (['name', 'region'] as const).flatMap((field): Finding[] => {
    const old = before?.[field];
    const now = after?.[field];
    if (old === undefined || now === undefined || old === now) return [];
    return [{ object: 'Cluster', field, old, new: now, impact: 'none', caution: true, reason, site: {}, side: 'new' }];
  });
}

/** The changes to the controller, which reach every pool. */
export function controllerFindings(before: Side, after: Side): Finding[] {
  return [...targetFindings(before, after), ...versionFindings(before, after), ...valuesFindings(before, after)];
}

/** The config only states the cluster's version. It is the upgrade of the cluster that makes an alias move on. */
export function clusterUpgradeFindings(before: Side, after: Side, nodeClass: EC2NodeClass): Finding[] {
  const was = before.kubernetesVersion;
  const is = after.kubernetesVersion;
  if (!was || !is || was === is || !amiAlias(nodeClass.spec)) return [];
  const reason = `Applying this replaces nothing, but upgrading the cluster moves the alias of ${objectId(nodeClass)} to other images, and every node drifts then.`;
  const change = { object: 'Cluster', field: 'kubernetesVersion', old: was, new: is };
  return [{ ...change, impact: 'none', caution: true, reason, site: {}, side: 'new' }];
}
