import type { EC2Client, Filter, Image } from '@aws-sdk/client-ec2';
import { GetParameterCommand, type SSMClient } from '@aws-sdk/client-ssm';
import { awsErrorCode, awsFailure } from '../../clients/aws/errors.js';
import type { ResolvedImage } from '../../analysis/impact/types.js';
import { amiAlias } from '../../karpenter/ami.js';
import { LABEL } from '../../karpenter/labels.js';
import type { AmiSelectorTerm, Requirement } from '../../karpenter/types.js';
import { byText } from '../../base/tree.js';
import { aliasParameters } from './alias.js';
import { describeImages, tagFilters, TRUSTED_OWNERS } from '../../clients/aws/describe.js';

export interface ImageSource {
  readonly ec2: EC2Client;
  readonly ssm: SSMClient;
  readonly kubernetesVersion: string;
}

/** An image, with what an instance needs for it besides its architecture. */
export interface Candidate {
  readonly image: Image;
  readonly suits: readonly Requirement[];
}

const ARCHITECTURES: Readonly<Record<string, string>> = { x86_64: 'amd64', arm64: 'arm64' };

function describe({ ec2 }: ImageSource, filters: Filter[], Owners?: string[]): Promise<Image[]> {
  const Filters = [...filters, { Name: 'state', Values: ['available'] }];
  return describeImages(ec2, { Filters, Owners, IncludeDeprecated: true, MaxResults: 1000 });
}

async function imageInParameter(source: ImageSource, Name: string): Promise<Image[]> {
  const id = await source.ssm.send(new GetParameterCommand({ Name })).then(
    ({ Parameter }) => Parameter?.Value,
    (error: unknown) => {
      if (awsErrorCode(error) === 'ParameterNotFound') return undefined;
      throw awsFailure(error, 'ssm:GetParameter');
    },
  );
  return id?.startsWith('ami-') ? describe(source, [{ Name: 'image-id', Values: [id] }]) : [];
}

function imagesOfTerm(source: ImageSource, { id, ssmParameter, name, owner, tags }: AmiSelectorTerm): Promise<Image[]> {
  if (id) return describe(source, [{ Name: 'image-id', Values: [id] }]);
  if (ssmParameter) return imageInParameter(source, ssmParameter);
  const filters = [...(name ? [{ Name: 'name', Values: [name] }] : []), ...tagFilters(tags)];
  if (owner) return describe(source, filters, [owner]);
  return describe(source, filters, name ? TRUSTED_OWNERS : undefined);
}

async function candidates(source: ImageSource, terms: AmiSelectorTerm[]): Promise<Candidate[]> {
  const alias = amiAlias({ amiSelectorTerms: terms });
  const found = alias
    ? aliasParameters(alias, source.kubernetesVersion).map(async ({ name, suits }) =>
        (await imageInParameter(source, name)).flatMap((image) => suits.map((each) => ({ image, suits: each }))),
      )
    : terms.map(async (term) => (await imagesOfTerm(source, term)).map((image) => ({ image, suits: [] })));
  return (await Promise.all(found)).flat();
}

/** Karpenter keeps one image for each kind of instance: one that is not deprecated, the newest, the last by name. */
export function chooseImages(all: readonly Candidate[], now: Date): ResolvedImage[] {
  const created = ({ image }: Candidate): number => Math.floor(Date.parse(image.CreationDate ?? '') / 1000) || 0;
  const deprecated = ({ image }: Candidate): number => Number(Date.parse(image.DeprecationTime ?? '') <= now.getTime());
  const bestFirst = all.toSorted(
    (a, b) =>
      deprecated(a) - deprecated(b) || created(b) - created(a) || byText(b.image.Name ?? '', a.image.Name ?? ''),
  );
  const chosen = new Map<string, ResolvedImage & { created: number }>();
  for (const candidate of bestFirst) {
    const { ImageId: id, Architecture = '' } = candidate.image;
    const arch = ARCHITECTURES[Architecture];
    if (id === undefined || arch === undefined) continue;
    const requirements = [{ key: LABEL.arch, operator: 'In', values: [arch] }, ...candidate.suits];
    const key = JSON.stringify(requirements);
    if (!chosen.has(key)) chosen.set(key, { id, requirements, created: created(candidate) });
  }
  return [...chosen.values()]
    .sort((a, b) => b.created - a.created || byText(a.id, b.id))
    .map(({ id, requirements }) => ({ id, requirements }));
}

/** What Karpenter would put in the class's `status.amis`. */
export async function findImages(source: ImageSource, terms: AmiSelectorTerm[]): Promise<ResolvedImage[]> {
  return chooseImages(await candidates(source, terms), new Date());
}
