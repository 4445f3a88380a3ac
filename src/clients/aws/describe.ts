// The look-ups that selectors come down to, whether they are an EC2NodeClass's or a Nomad pool's.

import {
  paginateDescribeImages,
  paginateDescribeInstances,
  paginateDescribeSecurityGroups,
  paginateDescribeSubnets,
  type DescribeImagesRequest,
  type EC2Client,
  type Filter,
  type Image,
  type Instance,
  type SecurityGroup,
  type Subnet,
} from '@aws-sdk/client-ec2';
import { awsErrorCode, awsFailure, callAws } from './errors.js';

/** EC2 takes this many filter values in one call. */
const FILTER_VALUES = 200;

/** Anyone can publish an image of any name, so a search that names no owner takes only the account's and Amazon's. */
export const TRUSTED_OWNERS = ['self', 'amazon'];

/** Matches any of the values, which may hold EC2's wildcards. A value of `*` asks only for the key. */
export function tagFilter(key: string, values: readonly string[]): Filter {
  return values.includes('*') ? { Name: 'tag-key', Values: [key] } : { Name: `tag:${key}`, Values: [...values] };
}

/** All of the tags must match. */
export function tagFilters(tags: Readonly<Record<string, string>> = {}): Filter[] {
  return Object.entries(tags).map(([key, value]) => tagFilter(key, [value]));
}

/** Every item of a paged answer. */
export async function allItems<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}

export function describeSubnets(client: EC2Client, Filters: Filter[]): Promise<Subnet[]> {
  const pages = paginateDescribeSubnets({ client }, { Filters });
  return callAws('ec2:DescribeSubnets', () => allItems(pages, (page) => page.Subnets));
}

export function describeSecurityGroups(client: EC2Client, Filters: Filter[]): Promise<SecurityGroup[]> {
  const pages = paginateDescribeSecurityGroups({ client }, { Filters });
  return callAws('ec2:DescribeSecurityGroups', () => allItems(pages, (page) => page.SecurityGroups));
}

export async function describeInstances(client: EC2Client, Filters: Filter[]): Promise<Instance[]> {
  const pages = paginateDescribeInstances({ client, pageSize: 1000 }, { Filters });
  const reservations = await callAws('ec2:DescribeInstances', () => allItems(pages, (page) => page.Reservations));
  return reservations.flatMap(({ Instances = [] }) => Instances);
}

/** The instances of these ids that exist. */
export async function* instancesById(client: EC2Client, ids: readonly string[]): AsyncGenerator<Instance> {
  for (let start = 0; start < ids.length; start += FILTER_VALUES) {
    yield* await describeInstances(client, [{ Name: 'instance-id', Values: ids.slice(start, start + FILTER_VALUES) }]);
  }
}

/** The images that are available. An id that EC2 does not know gives none. */
export async function describeImages(client: EC2Client, request: DescribeImagesRequest): Promise<Image[]> {
  try {
    const images = await allItems(paginateDescribeImages({ client }, request), (page) => page.Images);
    return images.filter(({ State }) => State === 'available');
  } catch (error) {
    if (awsErrorCode(error)?.startsWith('InvalidAMIID.')) return [];
    throw awsFailure(error, 'ec2:DescribeImages');
  }
}
