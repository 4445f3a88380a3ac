// What a pool's selectors match in the account.

import type { EC2Client, Filter, Image } from '@aws-sdk/client-ec2';
import {
  describeImages,
  describeSecurityGroups,
  describeSubnets,
  tagFilter,
  TRUSTED_OWNERS,
} from '../../clients/aws/describe.js';
import { failure, type KarpctlError, type Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../karpenter/labels.js';
import { byText } from '../../base/tree.js';
import { codes } from '../codes.js';
import { poolAllows } from '../fit.js';
import { IDS_KEY, paramSite, type NomadPool, type Selector } from '../pool.js';

export interface Subnet {
  readonly id: string;
  readonly zone: string;
  readonly vpc: string;
}

const OWNERS_KEY = 'aws::owners';

export function notFound(pool: NomadPool, param: string, message: string, fix?: string): KarpctlError {
  return failure(codes.notFound, {
    ...paramSite(pool, param),
    message,
    fix: fix ?? `Check ${param}, the region and the account.`,
  });
}

function describeSelector(selector: Selector): string {
  return listed([...selector].map(([key, values]) => `${key}=${values.join(',')}`));
}

/** A filter passes over an id that is mistyped or gone. As under the scaler's own plugin, the others are still used. */
function reportUnusedIds(pool: NomadPool, param: string, selector: Selector, found: unknown[], report: Report): void {
  const unused = selector.get(IDS_KEY)?.filter((id) => !found.includes(id)) ?? [];
  if (unused.length === 0) return;
  report(codes.notFound, {
    ...paramSite(pool, param),
    severity: 'warning',
    message: `The launch does without ${listed(unused)}, which ${param} names but does not match.`,
    fix: 'Correct the id, or remove it.',
  });
}

/** `named` gives EC2's filter for each key that is no tag. */
function filtersOf(selector: Selector, named: Readonly<Record<string, string>>): Filter[] {
  return [...selector].map(([key, values]) =>
    Object.hasOwn(named, key) ? { Name: named[key], Values: [...values] } : tagFilter(key, values),
  );
}

/** The pool's subnets in the zones that it allows, with the most free addresses first. */
export async function findSubnets(client: EC2Client, pool: NomadPool, report: Report): Promise<Subnet[]> {
  const all = await describeSubnets(client, filtersOf(pool.subnets, { [IDS_KEY]: 'subnet-id' }));
  if (all.length === 0) throw notFound(pool, 'subnets', `No subnet has ${describeSelector(pool.subnets)}.`);
  const ids = all.map(({ SubnetId }) => SubnetId);
  reportUnusedIds(pool, 'subnets', pool.subnets, ids, report);
  const allowed = all.filter(
    (subnet) =>
      poolAllows(pool, LABEL.zone, subnet.AvailabilityZone) &&
      poolAllows(pool, LABEL.zoneId, subnet.AvailabilityZoneId),
  );
  if (allowed.length === 0) {
    const zones = listed([...new Set(all.map(({ AvailabilityZone = '' }) => AvailabilityZone))].sort(byText));
    const message = `The subnets of pool "${pool.name}" are in ${zones}, which its reqs rule out.`;
    throw notFound(pool, 'subnets', message, 'Allow one of these zones, or select other subnets.');
  }
  return allowed
    .sort((a, b) => (b.AvailableIpAddressCount ?? 0) - (a.AvailableIpAddressCount ?? 0))
    .map(({ SubnetId = '', AvailabilityZone = '', VpcId = '' }) => ({
      id: SubnetId,
      zone: AvailabilityZone,
      vpc: VpcId,
    }));
}

/** The ids of the pool's security groups. A group serves only its own VPC, so those of others are left out. */
export async function findSecurityGroups(
  client: EC2Client,
  pool: NomadPool,
  subnets: readonly Subnet[],
  report: Report,
): Promise<string[]> {
  const [vpc = '', ...others] = new Set(subnets.map((subnet) => subnet.vpc));
  if (others.length > 0) {
    const message = `The subnets of pool "${pool.name}" are in several VPCs: ${listed([vpc, ...others].sort(byText))}.`;
    throw notFound(pool, 'subnets', message, 'Select the subnets of one VPC.');
  }
  if (pool.securityGroups.size === 0) return [];
  const groups = await describeSecurityGroups(client, filtersOf(pool.securityGroups, { [IDS_KEY]: 'group-id' }));
  // A group that is named by its id may be shared with this VPC from another.
  const ids = groups.flatMap(({ GroupId = '', VpcId }) =>
    VpcId === vpc || pool.securityGroups.has(IDS_KEY) ? GroupId : [],
  );
  if (ids.length === 0) {
    throw notFound(pool, 'securitygroups', `No security group in ${vpc} has ${describeSelector(pool.securityGroups)}.`);
  }
  reportUnusedIds(pool, 'securitygroups', pool.securityGroups, ids, report);
  return ids.sort(byText);
}

/** The pool's available images, newest first. */
export async function findImages(client: EC2Client, pool: NomadPool, report: Report): Promise<Image[]> {
  const terms = new Map([...pool.images].filter(([key]) => key !== OWNERS_KEY));
  const owners = pool.images.get(OWNERS_KEY) ?? (terms.has(IDS_KEY) ? undefined : TRUSTED_OWNERS);
  const images = await describeImages(client, {
    Filters: terms.size > 0 ? filtersOf(terms, { [IDS_KEY]: 'image-id', 'aws::name': 'name' }) : undefined,
    Owners: owners && [...owners],
    IncludeDeprecated: terms.has(IDS_KEY) || undefined,
  });
  const whose = owners ? ` of ${listed(owners, 'or')}` : '';
  if (images.length === 0)
    throw notFound(pool, 'ami', `No available image${whose} has ${describeSelector(pool.images)}.`);
  const ids = images.map(({ ImageId }) => ImageId);
  reportUnusedIds(pool, 'ami', pool.images, ids, report);
  return images.sort(
    (a, b) => byText(b.CreationDate ?? '', a.CreationDate ?? '') || byText(b.Name ?? '', a.Name ?? ''),
  );
}
