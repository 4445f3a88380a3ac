// What a pool's selectors match in the account.

import {
  paginateDescribeImages,
  paginateDescribeSecurityGroups,
  paginateDescribeSubnets,
  type DescribeImagesRequest,
  type EC2Client,
  type Filter,
  type Image,
} from '@aws-sdk/client-ec2';
import { awsErrorCode, awsFailure, callAws } from '../../clients/aws/errors.js';
import { allItems } from '../../clients/aws/selectors/filters.js';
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

/** `named` gives EC2's filter for each key that is no tag. As in Karpenter, values may hold EC2's wildcards. */
function filtersOf(selector: Selector, named: Readonly<Record<string, string>>): Filter[] {
  return [...selector].map(([key, values]) => {
    if (Object.hasOwn(named, key)) return { Name: named[key], Values: [...values] };
    return values.includes('*') ? { Name: 'tag-key', Values: [key] } : { Name: `tag:${key}`, Values: [...values] };
  });
}

/** Those in the zones that the pool allows, with the most free addresses first. */
export async function findSubnets(client: EC2Client, pool: NomadPool, report: Report): Promise<Subnet[]> {
  const pages = paginateDescribeSubnets({ client }, { Filters: filtersOf(pool.subnets, { [IDS_KEY]: 'subnet-id' }) });
  const all = await callAws('ec2:DescribeSubnets', () => allItems(pages, (page) => page.Subnets));
  if (all.length === 0) throw notFound(pool, 'subnets', `No subnet has ${describeSelector(pool.subnets)}.`);
  reportUnusedIds(
    pool,
    'subnets',
    pool.subnets,
    all.map(({ SubnetId }) => SubnetId),
    report,
  );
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

/** Their ids. A group serves only its own VPC, so those of others are left out. */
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
  const Filters = filtersOf(pool.securityGroups, { [IDS_KEY]: 'group-id' });
  const pages = paginateDescribeSecurityGroups({ client }, { Filters });
  const groups = await callAws('ec2:DescribeSecurityGroups', () => allItems(pages, (page) => page.SecurityGroups));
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

/** The available ones, newest first. */
export async function describeImages(client: EC2Client, request: DescribeImagesRequest): Promise<Image[]> {
  try {
    const images = await allItems(paginateDescribeImages({ client }, request), (page) => page.Images);
    return images
      .filter(({ State }) => State === 'available')
      .sort((a, b) => byText(b.CreationDate ?? '', a.CreationDate ?? '') || byText(b.Name ?? '', a.Name ?? ''));
  } catch (error) {
    if (awsErrorCode(error)?.startsWith('InvalidAMIID.')) return [];
    throw awsFailure(error, 'ec2:DescribeImages');
  }
}

/** Anyone can publish an image of any name, so without ids or owners only the account's and Amazon's count. */
export async function findImages(client: EC2Client, pool: NomadPool, report: Report): Promise<Image[]> {
  const terms = new Map([...pool.images].filter(([key]) => key !== OWNERS_KEY));
  const owners = pool.images.get(OWNERS_KEY) ?? (terms.has(IDS_KEY) ? undefined : ['self', 'amazon']);
  const images = await describeImages(client, {
    Filters: terms.size > 0 ? filtersOf(terms, { [IDS_KEY]: 'image-id', 'aws::name': 'name' }) : undefined,
    Owners: owners && [...owners],
    IncludeDeprecated: terms.has(IDS_KEY) || undefined,
  });
  const whose = owners ? ` of ${listed(owners, 'or')}` : '';
  if (images.length === 0)
    throw notFound(pool, 'ami', `No available image${whose} has ${describeSelector(pool.images)}.`);
  reportUnusedIds(
    pool,
    'ami',
    pool.images,
    images.map(({ ImageId }) => ImageId),
    report,
  );
  return images;
}
