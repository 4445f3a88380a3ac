// What AWS's public SSM parameters say of a pin. Karpenter reads the same ones.

import { GetParameterCommand, type Parameter, type SSMClient } from '@aws-sdk/client-ssm';
import { awsErrorCode, awsFailure } from '../../clients/aws/errors.js';
import { AMI_TRAITS } from '../../karpenter/ami.js';
import { LATEST, parametersOf, type Pin } from './pins.js';

export interface Availability {
  /** Whether each kind of instance that the class launches gets an image. */
  readonly exists: boolean;
  /** The parameters that do not exist. */
  readonly missing: readonly string[];
  readonly isPartial: boolean;
}

function newestFirst(a: string, b: string): number {
  return b.localeCompare(a, 'en', { numeric: true });
}

/** Whether one release came after another. Bottlerocket's alias may lack its `v`. */
export function isLater(release: string, other: string): boolean {
  return newestFirst(release.replace(/^v+/, ''), other.replace(/^v+/, '').replace(/-.*/, '')) < 0;
}

export class AmiReleases {
  private readonly answers = new Map<string, Promise<Parameter | undefined>>();

  constructor(private readonly ssm: SSMClient) {}

  private get(Name: string): Promise<Parameter | undefined> {
    const answer =
      this.answers.get(Name) ??
      this.ssm.send(new GetParameterCommand({ Name })).then(
        ({ Parameter }) => Parameter,
        (error: unknown) => {
          // SSM refuses a name with a character that no parameter can have.
          if (['ParameterNotFound', 'ValidationException'].includes(awsErrorCode(error) ?? '')) return undefined;
          throw awsFailure(error, 'ssm:GetParameter');
        },
      );
    this.answers.set(Name, answer);
    return answer;
  }

  private async found({ family, variants }: Pin, release: string, kubernetes: string): Promise<[string, Parameter?][]> {
    const needed = parametersOf(family, release, kubernetes).filter((_, index) => variants.includes(index));
    return Promise.all(needed.map(async ({ name }): Promise<[string, Parameter?]> => [name, await this.get(name)]));
  }

  /** A variant that AWS does not build for a Kubernetes version at all is no fault of one release. */
  async availability(pin: Pin, release: string, kubernetes: string): Promise<Availability> {
    const [own, latest] = await Promise.all([
      this.found(pin, release, kubernetes),
      this.found(pin, LATEST, kubernetes),
    ]);
    const hasAny = own.some(([, parameter]) => parameter);
    const missing = own.filter(([, parameter], at) => !parameter && (!hasAny || latest[at]?.[1])).map(([name]) => name);
    return { exists: missing.length === 0, missing, isPartial: hasAny && missing.length > 0 };
  }

  /** The newest release with every image that the class needs. AWS does not publish all variants at once. */
  async newest(pin: Pin, kubernetes: string): Promise<string | undefined> {
    if (AMI_TRAITS[pin.family].os === 'windows') return undefined;
    // As `1.50.0-80378023` and `1.33.3-20250819`.
    const [leaf, form] =
      pin.family === 'Bottlerocket' ? ['image_version', /^(\d+\.\d+\.\d+)/] : ['release_version', /-(\d{8})$/];
    const stated = await Promise.all(
      (await this.found(pin, LATEST, kubernetes)).map(([name]) => this.get(name.replace(/image_id$/, leaf))),
    );
    const releases = stated.flatMap((each) => form.exec(each?.Value ?? '')?.[1] ?? []).map((each) => `v${each}`);
    for (const release of new Set(releases.sort(newestFirst))) {
      if ((await this.availability(pin, release, kubernetes)).exists) return release;
    }
    return undefined;
  }

  /** EKS names a release by its day. For Bottlerocket, it is the day on which the region got the parameter. */
  async published(pin: Pin, release: string, kubernetes: string): Promise<Date | undefined> {
    const named = new Date(release.replace(/^v(\d{4})(\d\d)(\d\d)$|.+/, '$1-$2-$3T00:00:00Z'));
    if (!Number.isNaN(named.getTime())) return named;
    return (await this.found(pin, release, kubernetes)).find(([, parameter]) => parameter)?.[1]?.LastModifiedDate;
  }
}
