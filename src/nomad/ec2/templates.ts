// The launch templates of a pool: the user's own, or ones that karpctl makes.

import { createHash } from 'node:crypto';
import {
  CreateLaunchTemplateCommand,
  DescribeLaunchTemplateVersionsCommand,
  type CreateLaunchTemplateRequest,
  type EC2Client,
  type Image,
  type LaunchTemplateBlockDeviceMappingRequest,
  type LaunchTemplateVersion,
  type RequestLaunchTemplateData,
  type Tag,
} from '@aws-sdk/client-ec2';
import { describeImages } from '../../clients/aws/describe.js';
import { awsErrorCode, awsFailure } from '../../clients/aws/errors.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { StringMap } from '../../karpenter/types.js';
import type { NomadPool } from '../pool.js';
import { ownerName, ownerTags, type Owner } from '../tags.js';
import { findImages, findSecurityGroups, notFound, type Subnet } from './selectors.js';

export interface Template {
  readonly name: string;
  readonly version: string;
  readonly image: Image;
  /** Of the image, as Kubernetes spells it. */
  readonly arch: string;
  /** How to make it, where it is karpctl's and does not exist yet. */
  readonly creation?: CreateLaunchTemplateRequest | undefined;
}

/** As under the scaler's own plugin. */
const DEFAULT_DISK_GIB = 20;

export function tagList(tags: StringMap): Tag[] {
  return Object.entries(tags).map(([Key, Value]) => ({ Key, Value }));
}

function archOf({ Architecture = 'x86_64' }: Image): string {
  return Architecture === 'x86_64' ? 'amd64' : Architecture;
}

async function describeVersion(
  ec2: EC2Client,
  name: string,
  version: string,
): Promise<LaunchTemplateVersion | undefined> {
  try {
    const request = { LaunchTemplateName: name, Versions: [version], ResolveAlias: true };
    return (await ec2.send(new DescribeLaunchTemplateVersionsCommand(request))).LaunchTemplateVersions?.[0];
  } catch (error) {
    if (awsErrorCode(error)?.startsWith('InvalidLaunchTemplateName.NotFound')) return undefined;
    throw awsFailure(error, 'ec2:DescribeLaunchTemplateVersions');
  }
}

/** The latest version, as under the scaler's own plugin. It is pinned, so that the image that was judged is launched. */
async function usersTemplate(ec2: EC2Client, pool: NomadPool, name: string): Promise<Template> {
  const latest = await describeVersion(ec2, name, '$Latest');
  if (!latest) throw notFound(pool, 'launchtemplate', `There is no launch template "${name}".`);
  const id = latest.LaunchTemplateData?.ImageId;
  const [image] = id ? await describeImages(ec2, { ImageIds: [id] }) : [];
  if (image) return { name, version: String(latest.VersionNumber), image, arch: archOf(image) };
  const fault = id ? `names the image ${id}, which is not available` : 'names no image';
  const message = `The latest version of the launch template "${name}" ${fault}.`;
  throw notFound(pool, 'launchtemplate', message, 'Add a version with an image of this region.');
}

/** Encrypted gp3, of the pool's `disk`, and never smaller than the image. */
function rootVolume(image: Image, diskMiB: number): LaunchTemplateBlockDeviceMappingRequest[] | undefined {
  const { RootDeviceType, RootDeviceName: DeviceName, BlockDeviceMappings = [] } = image;
  if (RootDeviceType === 'instance-store') return undefined;
  const least = BlockDeviceMappings.find((mapping) => mapping.DeviceName === DeviceName)?.Ebs?.VolumeSize ?? 0;
  const VolumeSize = Math.max(least, Math.ceil(diskMiB / 1024) || DEFAULT_DISK_GIB);
  return [{ DeviceName, Ebs: { VolumeSize, VolumeType: 'gp3', Encrypted: true, DeleteOnTermination: true } }];
}

function templateData({ profile, needs }: NomadPool, image: Image, groups: string[]): RequestLaunchTemplateData {
  const profileKey = profile?.startsWith('arn:') ? 'Arn' : 'Name';
  return {
    ImageId: image.ImageId,
    IamInstanceProfile: profile === undefined ? undefined : { [profileKey]: profile },
    SecurityGroupIds: groups.length > 0 ? groups : undefined,
    BlockDeviceMappings: rootVolume(image, needs.diskMiB),
    // Two hops let a container reach the instance's role.
    MetadataOptions: { HttpEndpoint: 'enabled', HttpTokens: 'required', HttpPutResponseHopLimit: 2 },
  };
}

/** Named by its owner and content. Only its first version is used, so a version added by hand changes nothing. */
async function ownTemplate(
  ec2: EC2Client,
  owner: Owner,
  image: Image,
  data: RequestLaunchTemplateData,
): Promise<Template> {
  const digest = createHash('sha256').update(JSON.stringify([ownerName(owner), data]));
  const name = `karpctl-${owner.pool.replace(/[^\w.-]/g, '-').slice(0, 64)}-${digest.digest('hex').slice(0, 16)}`;
  const creation: CreateLaunchTemplateRequest = {
    LaunchTemplateName: name,
    LaunchTemplateData: data,
    TagSpecifications: [{ ResourceType: 'launch-template', Tags: tagList(ownerTags(owner)) }],
  };
  const exists = (await describeVersion(ec2, name, '1')) !== undefined;
  return { name, version: '1', image, arch: archOf(image), creation: exists ? undefined : creation };
}

/** A template for each architecture that the pool has an image for. This creates nothing. */
export async function findTemplates(
  ec2: EC2Client,
  owner: Owner,
  pool: NomadPool,
  subnets: readonly Subnet[],
  report: Report,
): Promise<Template[]> {
  if (pool.launchTemplate !== undefined) return [await usersTemplate(ec2, pool, pool.launchTemplate)];
  const groups = await findSecurityGroups(ec2, pool, subnets, report);
  const newest = new Map((await findImages(ec2, pool, report)).toReversed().map((image) => [archOf(image), image]));
  return Promise.all(
    [...newest.values()].map((image) => ownTemplate(ec2, owner, image, templateData(pool, image, groups))),
  );
}

/** Another launch may have made the same template in the meantime, which is as good. */
export async function createTemplate(ec2: EC2Client, creation: CreateLaunchTemplateRequest): Promise<void> {
  try {
    await ec2.send(new CreateLaunchTemplateCommand(creation));
  } catch (error) {
    if (awsErrorCode(error)?.startsWith('InvalidLaunchTemplateName.AlreadyExists')) return;
    throw awsFailure(error, 'ec2:CreateLaunchTemplate');
  }
}
