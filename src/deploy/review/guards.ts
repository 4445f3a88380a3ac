import { diagnostic, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';
import type { FleetImpact, PoolImpact } from '../../analysis/impact/types.js';
import { codes } from '../codes.js';
import { HOOK } from '../../karpenter/marks.js';
import { releaseId, type ReleaseName } from '../../clients/helm/ownership.js';
import type { LiveClaim } from '../live.js';
import { NODE_CLASSES } from '../../clients/kube/resources.js';
import { describeTakeover, type Takeover } from '../takeover/index.js';
import { idsOf, type Adoption } from './adoption.js';
import type { DeletionCause, Forecast } from './forecast.js';

export const CONSENTS = {
  allowNodeReplacement: { flag: '--allow-node-replacement', code: codes.nodeReplacement },
  allowPoolDeletion: { flag: '--allow-pool-deletion', code: codes.poolDeletion },
  adopt: { flag: '--adopt', code: codes.adoptionNeeded },
} as const;

export type Consent = keyof typeof CONSENTS;

/** Something that an apply does only with a flag, even under `--auto-approve`. */
export interface Guard {
  readonly consent: Consent;
  readonly message: string;
  /** A safer way, if there is one. */
  readonly instead?: string | undefined;
}

function describePool({ name, impact, nodes }: PoolImpact): string {
  const { total = 0, affected = 0, uncertain = 0 } = nodes ?? {};
  const bound = uncertain > 0 ? 'up to ' : '';
  const share = impact === 'deleted' ? '' : `${bound}${affected + uncertain} of `;
  return `"${name}" (${share}${count(total, 'node')})`;
}

export function replacementGuards({ pools }: FleetImpact): Guard[] {
  const touched = pools.filter(
    ({ impact, nodes }) => impact !== 'deleted' && nodes && nodes.affected + nodes.uncertain > 0,
  );
  if (touched.length === 0) return [];
  const verb = touched.some(({ nodes }) => nodes?.affected) ? 'replaces' : 'has an unknown effect, and may replace';
  const message = `The plan ${verb} nodes of ${listed(touched.map(describePool), 'and', 6)}.`;
  return [{ consent: 'allowNodeReplacement', message }];
}

function saferThanDeleting(causes: readonly (DeletionCause | undefined)[]): string {
  const removal = causes.find((each) => each?.by === 'release');
  if (removal) {
    return `Find out why the plan removes ${RELEASES[removal.key].address}. To stop managing a release without uninstalling it, use "terraform state rm". To remove everything, use "karpctl destroy".`;
  }
  return causes.some((each) => each?.by === 'hook')
    ? `Take the annotation ${HOOK} out of the config.`
    : 'Set "retire: true" on the pool, and remove the pool after its pods have moved.';
}

export function deletionGuards({ pools }: FleetImpact, { removals }: Pick<Forecast, 'removals'>): Guard[] {
  const deleted = pools.filter(({ impact, nodes }) => impact === 'deleted' && (nodes?.total ?? 0) > 0);
  if (deleted.length === 0) return [];
  const noun = deleted.length === 1 ? 'pool' : 'pools';
  return [
    {
      consent: 'allowPoolDeletion',
      message: `The plan deletes the ${noun} ${listed(deleted.map(describePool), 'and', 6)}. The nodes are deleted at once: disruption budgets do not apply, and no replacement is launched first.`,
      instead: saferThanDeleting(deleted.map(({ name }) => removals.get(`NodePool/${name}`))),
    },
  ];
}

/** No replicas at all is a deletion in all but name. */
export function emptyingGuards({ pools }: FleetImpact): Guard[] {
  const emptied = pools.filter(
    ({ causes, nodes }) =>
      nodes?.total && causes.some((cause) => cause.field === 'spec.replicas' && cause.impact === 'all'),
  );
  if (emptied.length === 0) return [];
  const message = `The plan lowers replicas to 0 in ${listed(emptied.map(describePool), 'and', 6)}. The nodes are deleted at once: disruption budgets do not apply, and no replacement is launched first.`;
  return [{ consent: 'allowPoolDeletion', message }];
}

export function accessGuards(addresses: readonly string[], nodes: number): Guard[] {
  if (addresses.length === 0 || nodes === 0) return [];
  return [
    {
      consent: 'allowPoolDeletion',
      message: `The plan deletes or narrows ${listed(addresses)}. Every node that uses the node role can lose its access at once, before any is replaced.`,
      instead:
        'To keep such a resource until the old nodes are gone, remove it from the state with "terraform state rm".',
    },
  ];
}

/** A class's finalizer waits for its NodeClaims, and meanwhile nothing launches from it. */
export function classGuards(claims: readonly LiveClaim[], { removals }: Pick<Forecast, 'removals'>): Guard[] {
  const used = claims.flatMap(({ metadata, spec }) => {
    const { name, kind = NODE_CLASSES.kind } = spec?.nodeClassRef ?? {};
    return !metadata.deletionTimestamp && removals.has(`${kind}/${name}`) ? [`${kind}/${name}`] : [];
  });
  if (used.length === 0) return [];
  return [
    {
      consent: 'allowNodeReplacement',
      message: `The plan deletes ${listed([...new Set(used)], 'and', 6)}, still in use by ${count(used.length, 'node')}. A deleted class launches no node, and stays in Terminating until its nodes are gone.`,
      instead: 'Keep the class until no NodeClaim names it, and remove it then.',
    },
  ];
}

/** Where the result cannot be foreseen, neither a replacement nor a deletion can be ruled out. */
export function unknownGuards(reason: string): Guard[] {
  return [
    { consent: 'allowNodeReplacement', message: `${reason} The impact is unknown, so the plan may replace nodes.` },
    { consent: 'allowPoolDeletion', message: `${reason} The impact is unknown, so the plan may delete pools.` },
  ];
}

export function adoptionGuards({
  releases,
  objects,
}: Pick<Adoption, 'objects'> & { releases: readonly ReleaseName[] }): Guard[] {
  const names = [
    ...releases.map((release) => `the Helm release ${releaseId(release)}`),
    ...(objects.length > 0 ? [idsOf(objects.map(({ object }) => object))] : []),
  ];
  if (names.length === 0) return [];
  return [
    {
      consent: 'adopt',
      message: `These already exist in the cluster, but are not in Terraform's state: ${names.join('; ')}.`,
      instead:
        releases.length > 0
          ? "If karpctl installed them with another state, set terraform.backend to that state's backend."
          : undefined,
    },
  ];
}

export function takeoverGuards(takeover: Takeover | undefined): Guard[] {
  if (!takeover?.resources.length) return [];
  const message = `AWS already has ${describeTakeover(takeover)}, which Terraform's state lacks.`;
  const instead =
    "To keep managing them outside karpctl, set terraform.nodeRole, controllerRole or queue. If karpctl created them with another state, set terraform.backend to that state's backend.";
  return [{ consent: 'adopt', message, instead }];
}

export function recoveryGuards(unconfirmed: readonly string[]): Guard[] {
  const message = `AWS has ${listed(unconfirmed)}, which Terraform's state lacks. karpctl cannot tell whether an interrupted apply or someone else created them.`;
  return unconfirmed.length > 0 ? [{ consent: 'adopt', message }] : [];
}

/** The errors for the guards whose flags were not given. */
export function unmetGuards(guards: readonly Guard[], given: Partial<Record<Consent, boolean>>): Diagnostic[] {
  return guards
    .filter(({ consent }) => !given[consent])
    .map(({ consent, message, instead }) => {
      const { flag, code } = CONSENTS[consent];
      const fix = instead ? `${instead}\nOr, if you mean it, add ${flag}.` : `If you mean it, add ${flag}.`;
      return diagnostic(code, { message, fix });
    });
}
