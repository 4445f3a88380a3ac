import { hasErrors, KarpctlError, reportTo, type Diagnostic, type Report } from '../../base/diagnostics/diagnostic.js';
import type { FleetImpact } from '../../analysis/impact/types.js';
import { getPath } from '../../base/tree.js';
import { isKarpenterObject } from '../../karpenter/schema/index.js';
import { objectId, type KubeObject } from '../../karpenter/types.js';
import { codes } from '../codes.js';
import { isStuck, type Release } from '../../clients/helm/records.js';
import { findRelease, poolOf, readLive, releaseName, type Live } from '../live.js';
import type { Proposal } from '../plan/propose.js';
import { isDeploying } from '../plan/releases.js';
import { unmetPreconditions } from '../preconditions/index.js';
import { hasProtectionWork, NO_PROTECTION_STEPS, protectionSteps, type ProtectionSteps } from '../protection/steps.js';
import type { Contact, Session } from '../session.js';
import { RELEASE_KEYS, type Target } from '../target.js';
import { NO_ADOPTION, planAdoption, reportCaveats, reportOtherController, type Adoption } from './adoption.js';
import { chartDoubts } from './charts.js';
import * as findings from './findings.js';
import { forecast, type Forecast, type ForecastInput } from './forecast.js';
import {
  accessGuards,
  adoptionGuards,
  classGuards,
  deletionGuards,
  emptyingGuards,
  recoveryGuards,
  replacementGuards,
  takeoverGuards,
  unknownGuards,
  type Guard,
} from './guards.js';
import { blindImpact, liveImpact, type Tools } from './impact.js';
import { reportStillNamed, reportTakenNames } from './names.js';

/** A plan, judged against the cluster as it is now. */
export interface Review {
  readonly impact: FleetImpact;
  /** Whether the pools and nodes could be read. */
  readonly known: boolean;
  readonly guards: readonly Guard[];
  /** An error among them stops the apply, whatever the flags. */
  readonly diagnostics: readonly Diagnostic[];
  readonly adoption: Adoption;
  /** Releases that an interrupted run left in a state from which Helm cannot go on. */
  readonly stuck: readonly Release[];
  /** The objects that karpctl writes itself, after Terraform. */
  readonly writes: readonly KubeObject[];
  readonly protection: ProtectionSteps;
  /** The pools and classes that the cluster will have, where it could be read. */
  readonly objects?: Forecast['objects'];
}

export interface ReviewInput {
  readonly target: Target;
  readonly proposal: Proposal;
  readonly revertEdits: boolean;
}

type Judgement = Omit<Review, 'diagnostics'>;

function stuckReleases({ target, live, changes }: ForecastInput): Release[] {
  return RELEASE_KEYS.filter((key) => isDeploying(changes[key]))
    .flatMap((key) => findRelease(live.releases, changes[key]?.from ?? releaseName(key, target)) ?? [])
    .filter(isStuck);
}

/** Kubernetes deletes an object whose owner it cannot find. */
function ownerDoubts({ target, changes }: ForecastInput): string[] {
  const objects = isDeploying(changes.resources) ? target.objects.map(({ value }) => value) : [];
  return objects
    .filter((object) => isKarpenterObject(object) && getPath(object, ['metadata', 'ownerReferences', 0]))
    .map((object) => `${objectId(object)} has ownerReferences, so Kubernetes's garbage collector may delete it.`);
}

export async function judge(
  { target, proposal, revertEdits }: ReviewInput,
  live: Live,
  tools: Tools,
): Promise<Judgement> {
  const { report } = tools;
  const changes = proposal.releases;
  const adoption = planAdoption(target, live, changes);
  const facts = { target, live, changes, adoption, revertEdits };
  const outcome = forecast(facts);
  const doubts = [...proposal.alterations, ...chartDoubts(facts), ...ownerDoubts(facts)];
  const impact = await liveImpact(facts, outcome, doubts, tools);

  findings.reportOtherView(facts, report);
  reportOtherController(target, live, changes, report);
  findings.reportUnserved(facts, report);
  findings.reportRefusals(impact, report);
  reportCaveats(adoption, report);
  findings.reportLeftAlone(outcome, report);
  findings.reportTerminating(live, report);
  findings.reportDrifted(live, impact, report);
  for (const message of doubts) report(codes.impactUnknown, { message });

  const staying = live.claims.filter((claim) => !outcome.removals.has(`NodePool/${poolOf(claim)}`));
  const guards = [
    ...adoptionGuards(adoption),
    ...(doubts[0] && live.claims.length > 0 ? unknownGuards(doubts[0]) : replacementGuards(impact)),
    ...classGuards(staying, outcome),
    ...deletionGuards(impact, outcome),
    ...emptyingGuards(impact),
    ...accessGuards(proposal.accessLosses, staying.length),
  ];
  const protection = protectionSteps(facts, outcome.removals);
  return {
    impact,
    known: true,
    guards,
    adoption,
    stuck: stuckReleases(facts),
    writes: outcome.writes,
    protection,
    objects: outcome.objects,
  };
}

export async function judgeBlind(
  { target, proposal }: ReviewInput,
  cause: KarpctlError,
  tools: Tools,
): Promise<Judgement> {
  const { message, fix } = cause.diagnostics[0] ?? {};
  tools.report(codes.impactUnknown, { message: `The impact on nodes is unknown. ${message}`, fix });
  const imported = RELEASE_KEYS.flatMap(
    (key) => (proposal.releases[key]?.imported && proposal.releases[key].from) || [],
  );
  const guards = [
    ...adoptionGuards({ releases: imported, objects: [] }),
    ...(proposal.hasChanges ? unknownGuards('The cluster cannot be read.') : []),
  ];
  return {
    impact: await blindImpact(target, tools),
    known: false,
    guards,
    adoption: NO_ADOPTION,
    stuck: [],
    writes: [],
    protection: NO_PROTECTION_STEPS,
  };
}

function reportUnresolved({ resolver }: Session, report: Report): void {
  for (const [what, { diagnostics }] of resolver.failures) {
    const { message, fix } = diagnostics[0] ?? {};
    report(codes.impactUnknown, {
      message: `The ${what} could not be looked up, so the effect of a change to them is unknown. ${message}`,
      fix,
    });
  }
}

/** Reads the cluster, and says what the plan does to it. What cannot be read is unknown, never unchanged. */
export async function review(session: Session, input: ReviewInput, met: Contact | KarpctlError): Promise<Review> {
  const { target, resolver, redactor } = session;
  const found: Diagnostic[] = [];
  const tools = { resolver, redactor, report: reportTo(found) };
  const live =
    met instanceof KarpctlError
      ? met
      : await readLive(met.cluster, target, met.releases).catch((error: unknown) => {
          if (error instanceof KarpctlError) return error;
          throw error;
        });
  const judgement = await (live instanceof KarpctlError ? judgeBlind(input, live, tools) : judge(input, live, tools));
  findings.reportGroups(input.proposal, tools.report);
  reportUnresolved(session, tools.report);
  reportStillNamed(session, input.proposal, tools.report);
  const { takeover, unconfirmed } = input.proposal;
  found.push(...(takeover?.diagnostics ?? []));
  if (!hasErrors(takeover?.diagnostics ?? [])) await reportTakenNames(session, input.proposal, tools.report);
  const unmet = await unmetPreconditions(session, input.proposal, met, live);
  const isRestated = (each: Diagnostic): boolean =>
    unmet.some(({ code, message }) => code === each.code && message === each.message);
  const diagnostics = [...unmet, ...found.filter((each) => !isRestated(each))];
  const guards = [...judgement.guards, ...takeoverGuards(takeover), ...recoveryGuards(unconfirmed)];
  return {
    ...judgement,
    guards,
    diagnostics: diagnostics.map((each) => ({ ...each, message: redactor.hide(each.message) })),
  };
}

/** Whether an apply would do anything. */
export function hasWork({ hasChanges, groups }: Proposal, { adoption, writes, protection }: Review): boolean {
  if (hasProtectionWork(protection)) return true;
  return hasChanges || groups.released.length > 0 || adoption.objects.length > 0 || writes.length > 0;
}
