import { diagnostic, failure, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { count, listed } from '../../base/diagnostics/wording.js';
import { RELEASES, VARIABLES } from '../../compiler/emit/terraform/addresses.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { codes } from '../codes.js';
import { isKept, releaseId } from '../../clients/helm/ownership.js';
import { removeRecords, type Release } from '../../clients/helm/records.js';
import {
  findObjects,
  findRelease,
  poolOf,
  readFleet,
  releaseName,
  type AddressedObject,
  type LiveClaim,
} from '../live.js';
import { removesNodeAccess } from '../plan/account/node-access.js';
import { groupAddress, groupsInState } from '../plan/custody.js';
import type { PlannedChange } from '../plan/propose.js';
import { unrecorded } from '../plan/recovery.js';
import { isUninstalling, releaseChanges, type ReleaseChanges } from '../plan/releases.js';
import { findPolicies, installedBy, removePolicies } from '../protection/policies.js';
import { idsOf } from '../review/adoption.js';
import type { Guard } from '../review/guards.js';
import { checkProviders, contact, readState, type Session } from '../session.js';
import { RELEASE_KEYS, type Target } from '../target.js';
import type { EngineArguments } from '../../clients/terraform/arguments.js';
import { codes as engineCodes } from '../../clients/terraform/codes.js';
import type { Creation } from '../apply/in-flight.js';
import { isChange, type TerraformState } from '../../clients/terraform/plan-json.js';
import type { MadePlan } from '../../clients/terraform/terraform.js';
import { awaitEmptyGroups, awaitProvisioner, drainFleet } from './drain.js';
import { scopeOf, strandedBy, type TeardownScope } from './scope.js';
import { Waiter } from './waiter.js';

/** What a destroy will do. */
export interface Teardown {
  readonly changes: readonly PlannedChange[];
  readonly releases: ReleaseChanges;
  readonly scope: TeardownScope;
  /** First installs that never finished, and so never reached the state. */
  readonly unfinished: readonly Release[];
  /** The placement groups that Terraform deletes. */
  readonly groups: readonly string[];
  /** The policies of `deletionProtection`, which go last. */
  readonly protection: readonly AddressedObject[];
  readonly guards: readonly Guard[];
  readonly diagnostics: readonly Diagnostic[];
  readonly plan: MadePlan;
}

function foreignGuards({ foreign }: TeardownScope): Guard[] {
  if (foreign.length === 0) return [];
  return [
    {
      consent: 'allowPoolDeletion',
      message: `The cluster also has ${idsOf(foreign)}, which this config does not own. They cannot outlive Karpenter's controller and CRDs, so they and their nodes would be deleted too.`,
      instead: 'Remove them first, with the tool that created them.',
    },
  ];
}

function strandedGuards(stranded: readonly LiveClaim[]): Guard[] {
  if (stranded.length === 0) return [];
  const pools = [...new Set(stranded.map((claim) => `"${poolOf(claim) ?? claim.metadata.name}"`))];
  return [
    {
      consent: 'allowPoolDeletion',
      message: `The destroy deletes the node role or a class that ${count(stranded.length, 'node')} of ${listed(pools, 'and', 6)} may use. This config does not own those nodes. A node that loses its role drops out of the cluster at once.`,
      instead: 'First move those nodes to a class and a role that this config does not manage.',
    },
  ];
}

/** The Helm provider takes a release that it cannot read for gone. Terraform would then delete only the roles. */
function checkAllSeen(state: TerraformState, { refreshed }: MadePlan, live: readonly Release[]): void {
  const unseen = Object.values(RELEASES).flatMap(({ address, name }) => {
    const namespace = state.resources.get(address)?.namespace;
    return (typeof namespace === 'string' && !refreshed.has(address) && findRelease(live, { name, namespace })) || [];
  });
  if (unseen.length === 0) return;
  throw failure(codes.wrongCluster, {
    message: `The Helm release ${listed(unseen.map(releaseId))} is installed, but Terraform does not see it, and so would not uninstall it.`,
    fix: 'Try again. If it persists, Terraform cannot read this cluster, or its Helm provider is configured for a different cluster.',
  });
}

/** The name of the node role, if the plan takes it or its access away. */
function lostRole({ changes }: MadePlan): string | undefined {
  const { principal_arn: arn, role, name } = changes.find(removesNodeAccess)?.before ?? {};
  return [arn, role, name]
    .find((each) => typeof each === 'string')
    ?.split('/')
    .at(-1);
}

function outsideState(target: Target, state: TerraformState, live: readonly Release[]): Release[] {
  const keys = target.releases.filter((key) => !state.resources.has(RELEASES[key].address));
  return keys.flatMap((key) => findRelease(live, releaseName(key, target)) ?? []);
}

function leftBehind(releases: readonly Release[]): Diagnostic[] {
  const message = `The Helm release ${listed(releases.map(releaseId))} stays installed, since it is not in Terraform's state.`;
  const fix = 'Use the backend that holds its state, or take it over with "karpctl apply --adopt" and destroy again.';
  return releases.length > 0 ? [diagnostic(codes.leftBehind, { message, fix })] : [];
}

function maybeLeft(creations: readonly Creation[]): Diagnostic[] {
  const message = `An interrupted apply may have created ${listed(creations.map(({ address }) => address))} without recording it.`;
  const fix = 'Run "karpctl apply" to the end, which imports what was created. Then run "karpctl destroy" again.';
  return creations.length > 0 ? [diagnostic(codes.leftBehind, { message, fix })] : [];
}

/** Unlike a plan, this fails where the cluster cannot be read. */
export async function planTeardown(session: Session, args: EngineArguments): Promise<Teardown> {
  const { target, eks, terraform, progress } = session;
  const { cluster, releases: live } = await contact(session);
  const state = await readState(session);
  progress(`Planning with ${terraform.engine.name}...`);
  const image = target.image && { [VARIABLES.provisionerImage]: target.image.repository };
  const plan = await terraform.plan({ args: ['-destroy', ...args.plan], variables: { ...target.secrets, ...image } });
  checkProviders(plan, eks);
  checkAllSeen(state, plan, live);

  const changes = plan.changes.filter(isChange);
  const deleted = new Set(changes.map(({ address }) => address));
  const isWhole = [...state.resources.keys()].every((address) => deleted.has(address) || !plan.refreshed.has(address));
  const outside = outsideState(target, state, live);
  const releases = releaseChanges(plan);
  const unfinished = outside.filter(({ everDeployed }) => !everDeployed && isWhole && deleted.size > 0);
  const fleet = await readFleet(cluster);
  const scope = scopeOf(target, fleet, live, { releases, unfinished });
  const own = releaseName('resources', target);
  // A plain `terraform destroy`, or a destroy that was cut short, leaves the policies without their release.
  const onlyPoliciesLeft = !findRelease(live, own) && fleet.claims.length === scope.claims.length;
  const removesPools = isUninstalling(releases.resources) || findRelease(unfinished, own) !== undefined;
  return {
    changes,
    releases,
    scope,
    unfinished,
    groups: groupsInState(state).filter((name) => deleted.has(groupAddress(name))),
    protection: removesPools || onlyPoliciesLeft ? installedBy(own, await findPolicies(cluster)) : [],
    guards: [...foreignGuards(scope), ...strandedGuards(strandedBy(scope, fleet, lostRole(plan)))],
    diagnostics: [
      ...leftBehind(outside.filter((release) => !unfinished.includes(release))),
      ...maybeLeft(unrecorded(terraform.folder, eks, state)),
    ],
    plan,
  };
}

async function deleteEntries(cluster: KubeClient, { last, namespace }: Release): Promise<void> {
  const entries = last.filter(({ metadata }) => !isKept(metadata));
  for (const { resource, object } of await findObjects(cluster, entries, namespace)) {
    await cluster.delete(resource, object.metadata);
  }
}

/** The Helm provider also reports an uninstall as done when it could not reach the cluster. */
async function checkUninstalled(session: Session, changes: ReleaseChanges): Promise<void> {
  const { releases } = await contact(session);
  const left = RELEASE_KEYS.flatMap(
    (key) => (isUninstalling(changes[key]) && findRelease(releases, changes[key]?.from)) || [],
  );
  if (left.length === 0) return;
  throw failure(codes.leftBehind, {
    severity: 'error',
    message: `Terraform has dropped the release ${listed(left.map(releaseId))} from its state, but it is still installed.`,
    fix: 'Remove it with "helm uninstall".',
  });
}

/** Empties the cluster in the safe order, and only then lets Terraform remove the controller, its role and the CRDs. */
export async function tearDown(
  session: Session,
  teardown: Teardown,
  args: EngineArguments,
  timeoutMs: number,
): Promise<void> {
  const { target, terraform, progress } = session;
  const { releases, groups, unfinished, plan } = teardown;
  const { cluster, releases: live } = await contact(session);
  const scope = scopeOf(target, await readFleet(cluster), live, teardown);
  if (scope.foreign.length > teardown.scope.foreign.length) {
    const message = 'The cluster has gained a pool or class since the plan was shown.';
    throw failure(engineCodes.stalePlan, { message, fix: 'Run "karpctl destroy" again, to see the new plan.' });
  }

  // With no pool left to move to, the workloads' own disruption budgets would block the drain for good.
  const workloads = isUninstalling(releases.workloads) && findRelease(live, releases.workloads?.from);
  if (workloads) await deleteEntries(cluster, workloads);
  const waiter = new Waiter(timeoutMs, progress);
  await drainFleet(cluster, scope, waiter, session);
  await awaitEmptyGroups(session, groups, waiter);
  if (isUninstalling(releases.provisioner)) await awaitProvisioner(session, groups, waiter);
  for (const release of unfinished.toReversed()) {
    await deleteEntries(cluster, release);
    await removeRecords(cluster, release);
  }
  if (teardown.changes.length > 0) await terraform.apply(plan.file, args.run);
  await waiter.outlasting(() => checkUninstalled(session, releases));
  await waiter.outlasting(() => removePolicies(cluster, teardown.protection));
}
