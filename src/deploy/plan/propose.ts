import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { RELEASES, VARIABLES } from '../../compiler/emit/terraform/addresses.js';
import { NODE_CLASSES } from '../../clients/kube/resources.js';
import { releaseId } from '../../clients/helm/ownership.js';
import type { Release } from '../../clients/helm/records.js';
import { describeImage } from '../image/index.js';
import { findRelease, releaseName } from '../live.js';
import { checkProviders, readState, type Contact, type Session } from '../session.js';
import { withTakeover, type Takeover } from '../takeover/index.js';
import { namesInUse } from '../takeover/names.js';
import type { Target } from '../target.js';
import { creationsOf, type Creation } from '../apply/in-flight.js';
import {
  isChange,
  typeOf,
  type Change,
  type TerraformPlan,
  type TerraformState,
} from '../../clients/terraform/plan-json.js';
import type { Import } from '../../clients/terraform/terraform.js';
import { putsOf, stillNamed, type Put, type StillNamed } from './account/handover.js';
import { unaccounted } from './account/index.js';
import { removesNodeAccess } from './account/node-access.js';
import { checkUnchanged, fingerprint, foreignFiles, type Fingerprint } from './folder.js';
import { groupAddress, readCustody, type Custody } from './custody.js';
import { recoveryImports, unrecorded } from './recovery.js';
import { isStaying, releaseKeyOf, releasesWithCharts, revisionsOf, type ReleaseChanges } from './releases.js';
import type { Rendered } from './rendered.js';

export type PlannedChange = Pick<Change, 'address' | 'action' | 'imported' | 'attributes'>;

/** Terraform's plan, with what karpctl must know to judge and apply it. It is plain data, so that it can be saved. */
export interface Proposal {
  readonly clusterArn: string;
  /** The resources that change. */
  readonly changes: readonly PlannedChange[];
  /** Whether Terraform has anything to do. */
  readonly hasChanges: boolean;
  readonly releases: ReleaseChanges;
  /** Why the plan may do what karpctl cannot foresee. */
  readonly alterations: readonly string[];
  /** The addresses of the changes that take something from the nodes' role. */
  readonly accessLosses: readonly string[];
  /** The names that must still be free in AWS. */
  readonly puts: readonly Put[];
  readonly stillNamed: readonly StillNamed[];
  readonly creations: readonly Creation[];
  /** Resources that are imported after a killed apply, and that may be someone else's. */
  readonly unconfirmed: readonly string[];
  /** What the plan imports from another owner in AWS. */
  readonly takeover?: Takeover | undefined;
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
  const held = [...state.resources].filter(([address]) => typeOf(address) === 'helm_release');
  return target.releases.flatMap((key) => {
    if (held.some(([, values]) => releaseKeyOf(values) === key)) return [];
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

/** What a plan does to the releases and to the nodes' role, by what its changes hold. */
export async function effectsOf(
  plan: TerraformPlan,
  folder: string,
): Promise<Pick<Proposal, 'releases' | 'accessLosses'>> {
  return {
    releases: await releasesWithCharts(plan, folder),
    accessLosses: plan.changes.filter(removesNodeAccess).map(({ address }) => address),
  };
}

/** Has Terraform plan the output folder. It changes nothing, in the state, the cluster, AWS or a registry. */
export async function propose(
  session: Session,
  rendered: Rendered,
  met: Contact | KarpctlError,
  args: readonly string[],
): Promise<Planned> {
  const { target, folder, eks, terraform, ec2, progress } = session;
  const known = met instanceof KarpctlError ? undefined : met;
  const files = fingerprint(folder);
  const foreign = foreignFiles(files, rendered);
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
  const first = await terraform.plan({ args, variables, imports, importsIfThere });
  checkProviders(first, eks);
  const { plan, takeover } = await withTakeover(
    {
      plan: first,
      planWith(more) {
        progress('Planning again, with what AWS already has...');
        const others = importsIfThere.filter(({ to }) => !more.some((each) => each.to === to));
        // A queue need not have a policy.
        const unsure = more.filter(({ to }) => typeOf(to) === 'aws_sqs_queue_policy');
        const sure = more.filter((each) => !unsure.includes(each));
        return terraform.plan({
          args,
          variables,
          imports: [...imports, ...sure],
          importsIfThere: [...others, ...unsure],
        });
      },
      names: rendered.given?.names ?? {},
      inUse: namesInUse(target, first, classes ?? [], known?.releases ?? []),
      begun: inFlight.map(({ address }) => address),
    },
    eks,
  );
  checkUnchanged(folder, files);
  const effects = await effectsOf(plan, folder);
  const proposal = {
    clusterArn: eks.arn,
    changes: plan.changes
      .filter(isChange)
      .map(({ address, action, imported, attributes }) => ({ address, action, imported, attributes })),
    hasChanges: plan.hasChanges,
    takeover,
    ...effects,
    alterations: unaccounted(plan, { target, rendered, folder, foreign, variables }),
    puts: putsOf(plan.changes).filter((put) => !inFlight.some(({ address }) => address === put.address)),
    stillNamed: stillNamed(plan.changes, rendered.own),
    creations: creationsOf(plan.changes, eks.arn),
    unconfirmed: inFlight
      .filter(
        ({ address, surelyOurs }) => !surelyOurs && plan.changes.some((it) => it.address === address && it.imported),
      )
      .map(({ address }) => address),
    // A plan that leaves the provisioner out, as `-target` can, hands nothing over to it.
    groups: isStaying(effects.releases.provisioner) ? groups : { ...groups, released: [] },
    image,
    files,
    revisions: known && revisionsOf(known.releases),
  };
  return { proposal, file: plan.file, text: plan.text };
}
