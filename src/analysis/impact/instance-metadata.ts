// What a pool's pods lose of the instance metadata service once their nodes are replaced.

import type { Located } from '../../base/diagnostics/origin.js';
import { getPath } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { objectId, type EC2NodeClass } from '../../karpenter/types.js';
import { cautious, differenceAt, finding, type Finding } from './finding.js';

const OPTIONS = ['spec', 'metadataOptions'];
const LOSES =
  "lose the instance metadata service, and with it the node role's credentials, the region and the VPC that they read there. Give them Pod Identity or IRSA, and those values, first.";

/** The field that takes something away, and what. The hop limit holds back only the tokens of IMDSv2. */
function lossOf(before: EC2NodeClass, after: EC2NodeClass): [field: string, loss: string] | undefined {
  const [was, is] = [before, after].map((nodeClass) => {
    const option = (name: string): unknown => getPath(nodeClass, [...OPTIONS, name]);
    const isOn = option('httpEndpoint') !== 'disabled';
    return {
      isOn,
      hasTokens: isOn && Number(option('httpPutResponseHopLimit') ?? 1) > 1,
      hasV1: isOn && option('httpTokens') === 'optional',
      hasIpv6: isOn && option('httpProtocolIPv6') === 'enabled',
    };
  });
  if (!was?.isOn || !is) return undefined;
  if (!is.isOn) return ['httpEndpoint', `All pods on the new nodes ${LOSES}`];
  if ((was.hasTokens || was.hasV1) && !is.hasTokens && !is.hasV1) {
    return [
      was.hasTokens ? 'httpPutResponseHopLimit' : 'httpTokens',
      `On the new nodes, pods without hostNetwork ${LOSES}`,
    ];
  }
  if (was.hasV1 && !is.hasV1)
    return ['httpTokens', 'On the new nodes, pods that speak only IMDSv1 lose the instance metadata service.'];
  if (was.hasTokens && !is.hasTokens) {
    return [
      'httpPutResponseHopLimit',
      'On the new nodes, pods without hostNetwork reach the instance metadata service only through IMDSv1.',
    ];
  }
  return was.hasIpv6 && !is.hasIpv6
    ? ['httpProtocolIPv6', 'On the new nodes, pods with only an IPv6 address lose the instance metadata service.']
    : undefined;
}

/** A pool's findings, with that loss said. Its class may be the same one, or another. */
export function withMetadataLoss(
  findings: readonly Finding[],
  before: Located<EC2NodeClass> | undefined,
  after: Located<EC2NodeClass> | undefined,
): Finding[] {
  const isKnown = before && after && ![before, after].some(({ written }) => holdsUnknown(getPath(written, OPTIONS)));
  const [field, loss] = (isKnown && lossOf(before.value, after.value)) || [];
  if (!isKnown || field === undefined || loss === undefined) return [...findings];
  const pair = { id: objectId(after.value), before, after };
  const own = finding(pair, differenceAt(pair, [...OPTIONS, field]), cautious(loss));
  const isSame = (each: Finding): boolean => each.object === own.object && each.field === own.field;
  if (!findings.some(isSame)) return [...findings, own];
  return findings.map((each) => (isSame(each) ? { ...each, caution: true, reason: `${loss} ${each.reason}` } : each));
}
