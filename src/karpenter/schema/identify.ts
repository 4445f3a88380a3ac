// Which documents are Karpenter's, and whether the API server has an endpoint for them.

import type { Code, Problem } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { closest, didYouMean, listed } from '../../base/diagnostics/wording.js';
import { getKey, isMap, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { has } from '../features.js';
import { codes } from './codes.js';
import { isKind, KINDS, type Kind } from './kinds.js';
import { tooNew } from './versions.js';

const GROUPS = ['karpenter.sh', 'karpenter.k8s.aws'];
const RETIRED_KINDS: Record<string, Kind> = {
  Provisioner: 'NodePool',
  AWSNodeTemplate: 'EC2NodeClass',
  Machine: 'NodeClaim',
};

/**
 * Whether a document is meant for Karpenter, even with a wrong kind or API version. Other projects have a NodePool
 * and a CapacityBuffer too, so such a kind counts only where its group is missing or close to Karpenter's.
 */
export function isKarpenterObject(value: unknown): boolean {
  if (!isMap(value)) return false;
  const { apiVersion, kind } = value;
  const [group = '', version] = typeof apiVersion === 'string' ? apiVersion.split('/') : [];
  if (GROUPS.includes(group)) return true;
  if (!isKind(kind)) return false;
  if (kind === 'CapacityBuffer') return apiVersion === KINDS.CapacityBuffer.apiVersion;
  return kind === 'EC2NodeClass' || version === undefined || closest(group, GROUPS) !== undefined;
}

function unknownKind(kind: unknown): Pick<Problem, 'message' | 'fix'> {
  const kinds = Object.keys(KINDS);
  const choose = `Set "kind" to ${listed(kinds, 'or')}.`;
  if (typeof kind !== 'string') return { message: 'The object has no kind.', fix: choose };
  if (kind === 'InstanceTypeSetting') {
    return {
      message: 'Karpenter has no kind InstanceTypeSetting: karpctl compiles it.',
      fix: 'List its file under "resources" in a config.',
    };
  }
  const successor = getKey(RETIRED_KINDS, kind);
  return {
    message: `Karpenter 1 has no kind "${kind}".`,
    fix: successor ? `It has been replaced by ${successor}.` : (didYouMean(kind, kinds) ?? choose),
  };
}

function wrongApiVersion(kind: Kind, written: unknown, minor: number): Pick<Problem, 'message' | 'fix'> {
  const { apiVersion } = KINDS[kind];
  const fix = `Use "apiVersion: ${apiVersion}".`;
  if (typeof written !== 'string') return { message: `The ${kind} has no apiVersion.`, fix };
  const unserved = `Karpenter 1.${minor} does not serve ${kind} as ${written}.`;
  if (written !== `${apiVersion}beta1`) return { message: unserved, fix };
  return {
    message: has(minor, 'v1Only')
      ? unserved
      : `Karpenter 1.0 is the last to serve ${written}, and karpctl checks only v1.`,
    fix: `Convert it to ${apiVersion} with "karpctl import". Some fields moved, so a new apiVersion is not enough.`,
  };
}

/** An object's kind, or the reason why this version of Karpenter does not serve it. */
export function identify({ value, locate }: Located<ValueMap>, minor: number): Kind | [Code, Problem] {
  const { kind, apiVersion } = value;
  if (!isKind(kind)) return [codes.unknownKind, { ...locate(['kind']), ...unknownKind(kind) }];
  const { since } = KINDS[kind];
  if (!has(minor, since)) {
    const { message, fix } = tooNew(`The kind ${kind}`, since);
    return [codes.needsNewerKarpenter, { ...locate(['kind']), message, fix }];
  }
  if (apiVersion === KINDS[kind].apiVersion || holdsUnknown(apiVersion)) return kind;
  return [codes.wrongApiVersion, { ...locate(['apiVersion']), ...wrongApiVersion(kind, apiVersion, minor) }];
}
