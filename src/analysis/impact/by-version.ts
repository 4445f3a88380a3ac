// The findings that depend on which Karpenter runs.

import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import { firstMinor, has, isNewerThanKnown } from '../../karpenter/features.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { literalDifferences, type Difference, type Spot } from './differences.js';
import { BEHIND_PLACEHOLDER, differenceAt, finding, type Finding, type Pair, type Verdict } from './finding.js';
import { hasPlaceholder } from './spelling.js';

const KUBELET = ['spec', 'kubelet'];
const SINCE = `1.${firstMinor('openKubelet')}`;

const isUnder = (path: Path, { field }: Finding): boolean => `${field}.`.startsWith(`${formatPath(path)}.`);

/** The API server drops a null that is a field of `kubelet`, but stores a deeper one, and that is hashed too. */
export function withKubeletNulls<T extends ValueMap>(defaulted: T, written: T): T {
  const kubelet = getPath(written, KUBELET);
  if (!isMap(kubelet) || !isMap(defaulted.spec)) return defaulted;
  const stored = Object.fromEntries(Object.entries(kubelet).filter(([, value]) => value !== null));
  return { ...defaulted, spec: { ...defaulted.spec, kubelet: stored } };
}

function textVerdict({ before, after }: Difference): Verdict {
  const isInBoth = before.value !== undefined && after.value !== undefined;
  if (isInBoth && hasPlaceholder([before.value, after.value])) return BEHIND_PLACEHOLDER;
  const reason = `Since ${SINCE} Karpenter hashes kubelet as text, so any change to it drifts every node of the class, even a reordered list or an equal value written differently.`;
  return { impact: 'all', reason };
}

/** A class's findings, with those about `kubelet` as this version has them. `findings` take it for a Go struct. */
export function withKubeletOf(
  version: KarpenterVersion | undefined,
  pair: Pair<ValueMap>,
  findings: readonly Finding[],
): readonly Finding[] {
  if (version && !has(version, 'openKubelet')) return findings;
  const { before, after } = differenceAt(pair, KUBELET);
  const orEmpty = (spot: Spot): Spot => ({ ...spot, value: spot.value ?? {} });
  const asText = literalDifferences(orEmpty(before), orEmpty(after)).map((each) =>
    finding(pair, each, textVerdict(each)),
  );
  const others = findings.filter((each) => !isUnder(KUBELET, each));
  if (version) return [...others, ...asText];

  const asStruct = findings.filter((each) => isUnder(KUBELET, each));
  if (asStruct.length > 0 === asText.length > 0) return findings;
  const versions = asText.length > 0 ? `${SINCE} or later` : `before ${SINCE}`;
  const reason = `This drifts every node of the class, but only with Karpenter ${versions}. Give your version with --karpenter-version.`;
  return [...others, ...[...asStruct, ...asText].map((each): Finding => ({ ...each, impact: 'unknown', reason }))];
}

/** A version that karpctl does not know may hash anything under `scope`, in any way, so no edit there is harmless. */
export function withDoubtsOf(
  version: KarpenterVersion | undefined,
  pair: Pair<ValueMap>,
  scope: Path,
  findings: readonly Finding[],
): readonly Finding[] {
  if (!version || !isNewerThanKnown(version.release)) return findings;
  const kept = findings.filter((each) => each.impact !== 'none' || !isUnder(scope, each));
  if (kept.some((each) => each.impact === 'all')) return kept;
  const { before, after } = differenceAt(pair, scope);
  const reason = `Karpenter ${version.release} is newer than karpctl knows, and may drift nodes over this edit.`;
  const doubts = literalDifferences(before, after).map((each) => finding(pair, each, { impact: 'unknown', reason }));
  const isSaid = ({ field }: Finding): boolean =>
    kept.some((each) => each.field === field && each.impact === 'unknown' && !each.hits);
  return [...kept, ...doubts.filter((each) => !isSaid(each))];
}
