// The look-ups that selectors come down to, whether they are an EC2NodeClass's or a Nomad pool's.

import {
  paginateDescribeImages,
  paginateDescribeSecurityGroups,
  paginateDescribeSubnets,
  type DescribeImagesRequest,
  type EC2Client,
  type Filter,
  type Image,
  type SecurityGroup,
  type Subnet,
} from '@aws-sdk/client-ec2';
import { awsErrorCode, awsFailure, callAws } from './errors.js';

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
