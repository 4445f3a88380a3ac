// This file loads the EC2 SDK, so import it only where a table is fetched.

import {
  DescribeAvailabilityZonesCommand,
  DescribeInstanceTypeOfferingsCommand,
  DescribeInstanceTypesCommand,
  type EC2Client,
} from '@aws-sdk/client-ec2';
import { awsFailure, callAws } from '../clients/aws/errors.js';
import { failure, type Report } from '../base/diagnostics/diagnostic.js';
import { byText } from '../base/tree.js';
import { codes } from './codes.js';
import { describedType } from './describe.js';
import { nameParts, type InstanceType, type Table } from './instance-type.js';

/** Hears after each page how many items have come so far. */
export type Progress = (
  what: 'instance type' | 'offering' | 'on-demand price' | 'Spot price',
  amount: number,
  page: number,
) => void;

const CHECK_ENDPOINT = 'Check the region and AWS_ENDPOINT_URL, and try again.';

export async function* pages<Page extends { NextToken?: string }>(
  action: string,
  request: (token: string | undefined) => Promise<Page>,
): AsyncGenerator<[page: Page, number: number]> {
  const seen = new Set<string | undefined>();
  let token: string | undefined;
  do {
    if (seen.has(token)) {
      throw failure(codes.refreshFailed, { message: `${action} gave the same page twice.`, fix: CHECK_ENDPOINT });
    }
    seen.add(token);
    const page = await callAws(action, () => request(token));
    yield [page, seen.size];
    token = page.NextToken;
  } while (token);
}

function byFamilyAndSize(a: InstanceType, b: InstanceType): number {
  const families = byText(nameParts(a.name).family ?? '', nameParts(b.name).family ?? '');
  return families || a.vcpus - b.vcpus || a.memoryMiB - b.memoryMiB || byText(a.name, b.name);
}

/** Every type that Karpenter can use, without zones. */
export async function fetchTypes(ec2: EC2Client, progress: Progress): Promise<InstanceType[]> {
  const types = new Map<string, InstanceType>();
  for await (const [page, number] of pages('ec2:DescribeInstanceTypes', (NextToken) =>
    ec2.send(new DescribeInstanceTypesCommand({ MaxResults: 100, NextToken })),
  )) {
    for (const type of (page.InstanceTypes ?? []).map(describedType)) if (type) types.set(type.name, type);
    progress('instance type', types.size, number);
  }
  return [...types.values()].sort(byFamilyAndSize);
}

/** The zones that offer each type, by its name. */
async function fetchOfferings(ec2: EC2Client, progress: Progress): Promise<Map<string, string[]>> {
  const zonesByType = new Map<string, string[]>();
  let amount = 0;
  for await (const [page, number] of pages('ec2:DescribeInstanceTypeOfferings', (NextToken) =>
    ec2.send(
      new DescribeInstanceTypeOfferingsCommand({ LocationType: 'availability-zone', MaxResults: 1000, NextToken }),
    ),
  )) {
    const offerings = page.InstanceTypeOfferings ?? [];
    for (const { InstanceType: name, Location: zone } of offerings) {
      if (name && zone) zonesByType.set(name, [...(zonesByType.get(name) ?? []), zone]);
    }
    progress('offering', (amount += offerings.length), number);
  }
  return zonesByType;
}

/** Few pools select by zone id, so a table without the ids is still worth saving. */
async function fetchZoneIds(ec2: EC2Client, report: Report): Promise<Map<string | undefined, string | undefined>> {
  try {
    const { AvailabilityZones: zones = [] } = await ec2.send(new DescribeAvailabilityZonesCommand({}));
    return new Map(zones.map(({ ZoneName, ZoneId }) => [ZoneName, ZoneId]));
  } catch (error) {
    const { message, diagnostics } = awsFailure(error, 'ec2:DescribeAvailabilityZones');
    report(codes.noZoneIds, { message: `The table has no zone ids. ${message}`, fix: diagnostics[0]?.fix });
    return new Map();
  }
}

/** The types that the client's region offers to its account, with their zones. */
export async function fetchTable(ec2: EC2Client, region: string, progress: Progress, report: Report): Promise<Table> {
  const described = await fetchTypes(ec2, progress);
  const offerings = await fetchOfferings(ec2, progress);
  const types = described.flatMap((type) => {
    const zones = offerings.get(type.name);
    return zones ? [{ ...type, zones: new Set(zones.sort(byText)) }] : [];
  });
  if (types.length === 0) {
    throw failure(codes.refreshFailed, { message: `EC2 offers no instance types in ${region}.`, fix: CHECK_ENDPOINT });
  }
  const ids = await fetchZoneIds(ec2, report);
  const zones = [...new Set(types.flatMap((type) => [...type.zones]))].sort(byText);
  return { region, zones: new Map(zones.map((zone) => [zone, ids.get(zone)])), types };
}
