// What an IPv6 cluster and an isolated VPC need of IAM.

import { isIPv6 } from 'node:net';
import { fitName } from '../../base/aws-names.js';
import type { Path } from '../../base/diagnostics/path.js';
import { getPath } from '../../base/tree.js';
import { isTrue } from '../../karpenter/gates.js';
import type { EC2NodeClass } from '../../karpenter/types.js';
import { nameStem } from '../config/terraform-settings.js';
import type { Lowered } from './fleet.js';

export const NODE_PROFILE_PREFIX = 'KarpctlNodeProfile';
export const IPV6_POLICY = 'KarpctlIPv6CNI';
const PROFILE_LIMIT = 128;

function showsIpv6({ spec }: EC2NodeClass): boolean {
  const servers = getPath(spec, ['kubelet', 'clusterDNS']);
  const hasServer = Array.isArray(servers) && servers.some((each) => typeof each === 'string' && isIPv6(each));
  return hasServer || spec.metadataOptions?.httpProtocolIPv6 === 'enabled';
}

/** The cluster's IP family as the config states it, or else as its classes show it. */
export function ipFamilyOf({ config, fleet }: Lowered): 'ipv4' | 'ipv6' {
  return config.terraform.ipFamily ?? (fleet.nodeClasses.some(({ value }) => showsIpv6(value)) ? 'ipv6' : 'ipv4');
}

/** The value that tells the controller of an isolated VPC, where one does. */
export function isolationPath({ controller }: Lowered): Path | undefined {
  const env = getPath(controller.supplied, ['controller', 'env']);
  const index = Array.isArray(env) ? env.findLastIndex((each) => getPath(each, ['name']) === 'ISOLATED_VPC') : -1;
  const path = index < 0 ? ['settings', 'isolatedVPC'] : ['controller', 'env', index, 'value'];
  return isTrue(getPath(controller.supplied, path)) ? path : undefined;
}

/** The instance profile in which Terraform can put the node role. */
export function nodeProfileName({ config }: Pick<Lowered, 'config'>): string {
  return fitName(`${NODE_PROFILE_PREFIX}-${nameStem(config.name ?? '', config.terraform)}`, PROFILE_LIMIT);
}
