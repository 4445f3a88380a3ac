import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import type { NodeClaim, ResolvedSelectors } from '../../analysis/impact/types.js';
import type { EC2NodeClassSpec } from '../../karpenter/types.js';
import { findImages, type ImageSource } from './images.js';
import { findClaimSubnets, findReservations, findSecurityGroups, findSubnets } from './network.js';

/** Finds what selectors match. What cannot be looked up is left out of its answers, and so stays unknown. */
export interface Resolver {
  readonly resolve: (spec: EC2NodeClassSpec) => Promise<ResolvedSelectors>;
  readonly subnetsOf: (claims: readonly NodeClaim[]) => Promise<ReadonlyMap<string, string> | undefined>;
  /** Why look-ups failed, each cause once. */
  readonly failures: ReadonlyMap<string, KarpctlError>;
}

/** Asks AWS as Karpenter does. Classes mostly share their selectors, so each is looked up once. */
export function awsResolver(source: ImageSource): Resolver {
  const answers = new Map<string, Promise<unknown>>();
  const failures = new Map<string, KarpctlError>();

  function once<T>(kind: string, terms: unknown, find: () => Promise<T>): Promise<T | undefined> {
    const key = `${kind} ${JSON.stringify(terms)}`;
    // A kind of look-up that was denied or timed out would only do so again for each class.
    if (!answers.has(key) && !failures.has(kind)) {
      const answer = find().catch((error: unknown) => {
        if (!(error instanceof KarpctlError)) throw error;
        failures.set(kind, error);
      });
      answers.set(key, answer);
    }
    return Promise.resolve(answers.get(key) as Promise<T | undefined> | undefined);
  }

  async function resolve(spec: EC2NodeClassSpec): Promise<ResolvedSelectors> {
    const { subnetSelectorTerms: subnetTerms, securityGroupSelectorTerms: groupTerms, amiSelectorTerms } = spec;
    const reservationTerms = spec.capacityReservationSelectorTerms ?? [];
    const [subnets, securityGroups, amis, capacityReservations] = await Promise.all([
      once('subnets', subnetTerms, () => findSubnets(source.ec2, subnetTerms)),
      once('security groups', groupTerms, () => findSecurityGroups(source.ec2, groupTerms)),
      once('AMIs', amiSelectorTerms, () => findImages(source, amiSelectorTerms)),
      once('capacity reservations', reservationTerms, () => findReservations(source.ec2, reservationTerms)),
    ]);
    return { subnets, securityGroups, amis, capacityReservations };
  }

  const subnetsOf: Resolver['subnetsOf'] = (claims) =>
    once(
      "nodes' subnets",
      claims.map(({ metadata }) => metadata.name),
      () => findClaimSubnets(source.ec2, claims),
    );

  return { resolve, subnetsOf, failures };
}
