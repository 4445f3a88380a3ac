import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { RELEASES, VARIABLES } from '../../compiler/emit/terraform/addresses.js';
import { NODE_CLASSES } from '../../clients/kube/resources.js';
import { releaseId } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { describeImage } from '../image/index.js';
import { findRelease, releaseName } from '../live.js';
import { checkProviders, readState, type Contact, type Session } from '../session.js';
import type { Target } from '../target.js';
import { creationsOf, type Creation } from '../apply/in-flight.js';
import { isChange, type Change, type TerraformState } from '../../clients/terraform/plan-json.js';
import type { Import } from '../../clients/terraform/terraform.js';
import { fingerprint, type Fingerprint } from './folder.js';
import { groupAddress, readCustody, type Custody } from './custody.js';
import { recoveryImports, unrecorded } from './recovery.js';
import { alterations, isStaying, releaseChanges, revisionsOf, type ReleaseChanges } from './releases.js';

export type PlannedChange = Omit<Change, 'before' | 'after'>;

/** Terraform's plan, with what karpctl must know to judge and apply it. It is plain data, so that it can be saved. */
export interface Proposal {
  readonly clusterArn: string;
  /** The resources that change. */
  readonly changes: readonly PlannedChange[];
  /** Whether Terraform has anything to do. */
  readonly hasChanges: boolean;
  readonly releases: ReleaseChanges;
  /** Why the plan may install other pools than the config's. */
  readonly alterations: readonly string[];
  readonly creations: readonly Creation[];
  /** Resources that are imported after a killed apply, and that may be someone else's. */
  readonly unconfirmed: readonly string[];
  readonly groups: Custody;
  /** The provisioner's image, which the apply pushes. `base` is pinned, so that it can be built again. */
  readonly image: { readonly reference: string; readonly base: string } | undefined;
  readonly files: Fingerprint;
  /** The Helm releases when the plan was made. Absent where the cluster could not be read. */
  readonly revisions: Readonly<Record<string, string>> | undefined;
}

export interface Planned {
  readonly proposal: Proposal;
  /** Terraform's plan file. */
  readonly file: Buffer;
  /** Terraform's own account of it. */
  readonly text: string;
}

/** Releases of our names that the state lacks. A first install that never finished is simply installed again. */
export function releaseImports(target: Target, state: TerraformState, releases: readonly Release[]): Import[] {
  return target.releases.flatMap((key) => {
    const release = findRelease(releases, releaseName(key, target));
    const { address } = RELEASES[key];
    const importable = release?.everDeployed && release.status !== 'uninstalled' && !state.resources.has(address);
    return importable ? [{ to: address, id: releaseId(release) }] : [];
  });
}

async function planImage({ image }: Target): Promise<Proposal['image']> {
  if (!image) return undefined;
  const { base, digest } = await describeImage(image);
  return { reference: `${image.repository}@${digest}`, base };
}

/** Has Terraform plan the output folder. It changes nothing, in the state, the cluster, AWS or a registry. */
export async function propose(
  session: Session,
  met: Contact | KarpctlError,
  args: readonly string[],
): Promise<Planned> {
  const { target, folder, eks, terraform, ec2, progress } = session;
  const known = met instanceof KarpctlError ? undefined : met;
  const files = fingerprint(folder);
  const state = await readState(session);
  const classes = await known?.cluster.list(NODE_CLASSES).catch(() => undefined);
  const groups = await readCustody(ec2, target, state, classes);
  const image = await planImage(target);
  const variables = {
    ...target.secrets,
    [VARIABLES.retainedPlacementGroups]: JSON.stringify(groups.retained),
    ...(image && { [VARIABLES.provisionerImage]: image.reference }),
  };
  const imports = [
    ...releaseImports(target, state, known?.releases ?? []),
    ...groups.imported.map((name) => ({ to: groupAddress(name), id: name })),
  ];

  const inFlight = unrecorded(terraform.folder, eks, state);
  const importsIfThere = await recoveryImports(inFlight, eks);

  progress(`Planning with ${terraform.engine.name}...`);
  const plan = await terraform.plan({ args, variables, imports, importsIfThere });
  checkProviders(plan, eks);
  const releases = releaseChanges(plan);
  const proposal = {
    clusterArn: eks.arn,
    changes: plan.changes.filter(isChange).map(({ before, after, ...change }) => change),
    hasChanges: plan.hasChanges,
    releases,
    alterations: alterations(plan, target, folder),
    creations: creationsOf(plan.changes, eks.arn),
    unconfirmed: inFlight
      .filter(
        ({ address, surelyOurs }) => !surelyOurs && plan.changes.some((it) => it.address === address && it.imported),
      )
      .map(({ address }) => address),
    // A plan that leaves the provisioner out, as `-target` can, hands nothing over to it.
    groups: isStaying(releases.provisioner) ? groups : { ...groups, released: [] },
    image,
    files,
    revisions: known && revisionsOf(known.releases),
  };
  return { proposal, file: plan.file, text: plan.text };
}
