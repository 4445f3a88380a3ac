import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { count } from '../../base/diagnostics/wording.js';
import type { ResolvedImage, ResolvedSelectors } from '../../analysis/impact/types.js';
import { objectId, type EC2NodeClass, type EC2NodeClassSpec } from '../../karpenter/types.js';
import { equal, getPath } from '../../base/tree.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import { codes } from '../codes.js';
import type { LiveClaim } from '../live.js';
import type { Resolver } from '../selectors/resolver.js';

const SELECTORS = [
  { key: 'subnets', field: 'subnetSelectorTerms', noun: 'subnet' },
  { key: 'securityGroups', field: 'securityGroupSelectorTerms', noun: 'security group' },
  { key: 'amis', field: 'amiSelectorTerms', noun: 'AMI' },
  { key: 'capacityReservations', field: 'capacityReservationSelectorTerms', noun: undefined },
] as const;

type Selector = (typeof SELECTORS)[number];
type Matches = readonly string[] | readonly ResolvedImage[] | undefined;

/** What each class's selectors match before the change and after it, by the class's name. */
export interface Resolution {
  readonly before: Map<string, ResolvedSelectors>;
  readonly after: Map<string, ResolvedSelectors>;
  /** Whether a class's subnet terms change, so that it matters where each node is. */
  readonly movesSubnets: boolean;
}

function idsOf(matches: Matches = []): string[] {
  return [...new Set(matches.map((match) => (typeof match === 'string' ? match : match.id)))].sort();
}

/** Karpenter's own answer, where it has given one. */
async function matchedNow(live: LiveObject, { key }: Selector, resolver: Resolver): Promise<Matches> {
  const status = getPath(live.status, [key]) as ResolvedImage[] | undefined;
  if (status?.length) return key === 'amis' ? status : status.map(({ id }) => id);
  return (await resolver.resolve(live.spec as EC2NodeClassSpec))[key];
}

function reportMovedImage(
  name: string,
  amis: readonly ResolvedImage[],
  claims: readonly LiveClaim[],
  report: Report,
): void {
  const behind = claims.filter(
    ({ spec, status, metadata }) =>
      spec?.nodeClassRef?.name === name &&
      !metadata.deletionTimestamp &&
      status?.imageID &&
      !amis.some(({ id }) => id === status.imageID),
  );
  if (behind.length === 0) return;
  report(codes.alreadyDrifted, {
    object: `EC2NodeClass/${name}`,
    message: `The AMI selector of the class "${name}" no longer selects the image of ${count(behind.length, 'node')}. Karpenter replaces such nodes with or without this change.`,
    fix: 'To choose the moment yourself, pin the alias to the version that they run.',
  });
}

/** Resolves the selectors of the classes that the config manages, and reports those that match nothing. */
export async function resolveSelectors(
  classes: readonly Located<EC2NodeClass>[],
  live: { readonly classes: readonly LiveObject[]; readonly claims: readonly LiveClaim[] },
  resolver: Resolver,
  report: Report,
): Promise<Resolution> {
  const liveClasses = new Map(live.classes.map((object) => [object.metadata.name, object]));
  const resolution = { before: new Map(), after: new Map(), movesSubnets: false };
  for (const { value, locate } of classes) {
    const { name } = value.metadata;
    const current = liveClasses.get(name);
    const resolved = await resolver.resolve(value.spec);
    const before: Record<string, Matches> = {};
    const after: Record<string, Matches> = {};
    for (const selector of SELECTORS) {
      const { key, field, noun } = selector;
      const edited = current !== undefined && !equal(current.spec?.[field], value.spec[field]);
      const matches = resolved[key];
      const old = edited ? await matchedNow(current, selector, resolver) : matches;
      if (noun && matches?.length === 0) {
        report(codes.selectorMatchesNothing, {
          ...locate(['spec', field]),
          object: objectId(value),
          severity: old?.length ? 'error' : undefined,
          message: `No ${noun} in this account and region matches the selector of the class "${name}", so it can launch no node.`,
          fix:
            key === 'amis'
              ? "Check the selector terms, and that the alias's version exists for the cluster's Kubernetes version."
              : `Check the selector terms, or tag the ${noun}s.`,
        });
      }
      before[key] = old;
      after[key] = matches;
      if (key === 'subnets' && edited) resolution.movesSubnets = true;
      if (key === 'amis' && resolved.amis?.length && equal(idsOf(old), idsOf(matches)))
        reportMovedImage(name, resolved.amis, live.claims, report);
    }
    resolution.before.set(name, before);
    resolution.after.set(name, after);
  }
  return resolution;
}
