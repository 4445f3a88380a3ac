// Everything that a launch needs to know, found with calls that only read.

import { paginateDescribeInstanceTypeOfferings, type EC2Client } from '@aws-sdk/client-ec2';
import { regionOf } from '../../clients/aws/clients.js';
import { callAws } from '../../clients/aws/errors.js';
import { Catalog } from '../../catalog/catalog.js';
import { fetchTypes } from '../../catalog/fetch.js';
import type { InstanceType } from '../../catalog/instance-type.js';
import { shippedCatalog } from '../../catalog/store.js';
import { allItems } from '../../clients/aws/describe.js';
import { diagnostic, failure, KarpctlError, type Report } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { LABEL } from '../../karpenter/labels.js';
import { byText } from '../../base/tree.js';
import { launchGaps } from '../check.js';
import { codes } from '../codes.js';
import { CAPACITY_TYPES, fitPool, poolAllows, whyNothingFits, type PoolFilter } from '../fit.js';
import { paramSite, type NomadPool } from '../pool.js';
import { ownerTags } from '../tags.js';
import { preferredTypes, type LaunchPlan } from './offers.js';
import { findSubnets, type Subnet } from './selectors.js';
import { findTemplates, type Template } from './templates.js';

/** Up to this many types are named in the request for offerings, which makes its answer short. */
const FEW_TYPES = 100;

/** The shipped table, unless the pool asks for something that only EC2 may know. */
async function catalogFor(ec2: EC2Client, pool: NomadPool): Promise<Catalog> {
  const shipped = shippedCatalog();
  if (fitPool(shipped, pool).newer.length === 0) return shipped;
  return new Catalog({ types: await fetchTypes(ec2, () => undefined) }, { shipped });
}

function fittingTypes(catalog: Catalog, pool: NomadPool, more?: readonly PoolFilter[]): readonly InstanceType[] {
  const fit = fitPool(catalog, pool, more);
  if (fit.types.length === 0) throw failure(codes.nothingFits, whyNothingFits(catalog, fit));
  return fit.types;
}

async function checkRegion(ec2: EC2Client, pool: NomadPool): Promise<void> {
  const region = await regionOf(ec2, 'ec2:CreateFleet');
  if (poolAllows(pool, LABEL.region, region)) return;
  throw failure(codes.nothingFits, {
    ...pool.requirements.find(({ key }) => key === LABEL.region)?.locate(['Key']),
    message: `Pool "${pool.name}" does not allow the region ${region}.`,
    fix: 'Change the requirement, or the region.',
  });
}

/** The zones, of those given, that offer each type. */
async function findOfferings(
  client: EC2Client,
  types: readonly InstanceType[],
  zones: string[],
): Promise<Map<string, Set<string>>> {
  const byName = types.length <= FEW_TYPES ? [{ Name: 'instance-type', Values: types.map(({ name }) => name) }] : [];
  const pages = paginateDescribeInstanceTypeOfferings(
    { client, pageSize: 1000 },
    { LocationType: 'availability-zone', Filters: [{ Name: 'location', Values: zones }, ...byName] },
  );
  const offerings = await callAws('ec2:DescribeInstanceTypeOfferings', () =>
    allItems(pages, (page) => page.InstanceTypeOfferings),
  );
  const zonesByType = new Map<string, Set<string>>();
  for (const { InstanceType: name, Location: zone } of offerings) {
    if (name && zone) zonesByType.set(name, (zonesByType.get(name) ?? new Set<string>()).add(zone));
  }
  return zonesByType;
}

function osOf({ image }: Template): string {
  return image.Platform?.toLowerCase() === 'windows' ? 'windows' : 'linux';
}

/** EC2 does not tell a Windows image's build, so there a requirement on it passes. */
function allowsImage(pool: NomadPool, template: Template): boolean {
  const os = osOf(template);
  return poolAllows(pool, LABEL.os, os) && (os === 'windows' || poolAllows(pool, LABEL.windowsBuild, undefined));
}

function imageFilter(catalog: Catalog, pool: NomadPool, templates: readonly Template[]): PoolFilter {
  const images = templates.map((each) => `${each.image.ImageId} (${each.arch}, ${osOf(each)})`);
  const usable = templates.filter((template) => allowsImage(pool, template));
  return {
    description: `the architecture and system of ${listed(images, 'or')}`,
    types: catalog.where(({ arch }) => usable.some((template) => template.arch === arch)),
    site: paramSite(pool, pool.launchTemplate === undefined ? 'ami' : 'launchtemplate'),
  };
}

function zonesOf(subnets: readonly Subnet[]): string[] {
  return [...new Set(subnets.map(({ zone }) => zone))].sort(byText);
}

/** Throws where the pool cannot launch, with the cause at the user's line. */
export async function planLaunch(
  ec2: EC2Client,
  cluster: string,
  pool: NomadPool,
  report: Report,
): Promise<LaunchPlan> {
  const owner = { cluster, pool: pool.name };
  const tags = ownerTags(owner);
  const gaps = launchGaps(pool).map((gap) => diagnostic(codes.incomplete, { ...gap, severity: 'error' }));
  if (gaps.length > 0) throw new KarpctlError(gaps);
  await checkRegion(ec2, pool);
  const catalog = await catalogFor(ec2, pool);
  fittingTypes(catalog, pool);

  const subnets = await findSubnets(ec2, pool, report);
  const templates = await findTemplates(ec2, owner, pool, subnets, report);
  const byImage = imageFilter(catalog, pool, templates);
  const offered = await findOfferings(ec2, fittingTypes(catalog, pool, [byImage]), zonesOf(subnets));
  const byZone = {
    description: `an offering in ${listed(zonesOf(subnets), 'or')}`,
    types: catalog.where(({ name }) => offered.has(name)),
    site: paramSite(pool, 'subnets'),
  };
  const types = preferredTypes(fittingTypes(catalog, pool, [byImage, byZone]));
  const offers = CAPACITY_TYPES.filter((each) => poolAllows(pool, LABEL.capacityType, each)).flatMap((capacityType) =>
    types
      .filter(({ features }) => features.has(capacityType))
      .flatMap((type) =>
        subnets
          .filter(({ zone }) => offered.get(type.name)?.has(zone))
          .map((subnet) => ({ capacityType, type, subnet })),
      ),
  );
  return { owner, tags, templates, offers };
}
