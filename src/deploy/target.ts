import { isAbsolute, relative, resolve } from 'node:path';
import { repositoryToPush } from '../compiler/config/provisioner-settings.js';
import type { AwsIdentity } from '../base/aws-identity.js';
import { DEFAULT_NAMESPACE, givenNames, kubeconfigSetting, queueName } from '../compiler/config/terraform-settings.js';
import { failure } from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import type { Secret } from '../compiler/emit/output.js';
import { protectionObjects } from '../compiler/emit/protection.js';
import { RELEASES } from '../compiler/emit/terraform/addresses.js';
import { nodeFacing } from '../analysis/impact/controller-env.js';
import { coalesce } from '../formats/helm-values/coalesce.js';
import type { PlacementGroup } from '../karpenter/placement.js';
import type { KubeObject } from '../karpenter/types.js';
import type { KarpenterVersion } from '../karpenter/version.js';
import type { Lowered } from '../compiler/lower/fleet.js';
import { getPath, type ValueMap } from '../base/tree.js';
import { codes } from './codes.js';
import { needsOf, type ClusterNeeds } from './preconditions/needs.js';

export type ReleaseKey = keyof typeof RELEASES;
export const RELEASE_KEYS = Object.keys(RELEASES) as readonly ReleaseKey[];

/** What a config wants of one cluster. It is plain data but for the locators, so that a saved plan can hold it. */
export interface Target {
  readonly cluster: string;
  readonly region: string | undefined;
  /** The only account that may be worked in. */
  readonly account?: string | undefined;
  readonly identity?: AwsIdentity | undefined;
  readonly namespace: string;
  /** Absolute, under `~`, or relative to the output folder. Without one, the AWS CLI gives a token. */
  readonly kubeconfig: string | undefined;
  readonly context: string | undefined;
  readonly version: KarpenterVersion;
  /** The names that the config gives AWS resources in place of karpctl's own. */
  readonly awsNames?: readonly string[];
  /** The controller's values that can reach running nodes. */
  readonly controllerValues: ValueMap;
  /** All values of the controller's release, and who manages what is around it. An older saved plan has none. */
  readonly controllerSetup?: { readonly values: ValueMap; readonly terraform: ValueMap };
  /** The tag that the controller's values give its image. */
  readonly imageTag: string | undefined;
  /** The Helm releases that the config installs. */
  readonly releases: readonly ReleaseKey[];
  /** The objects of the `resources` release: classes first, since a pool needs its class. */
  readonly objects: readonly Located<KubeObject>[];
  readonly workloads: readonly Located<KubeObject>[];
  readonly placementGroups: readonly PlacementGroup[];
  /** The `set_sensitive` values, by Terraform variable. */
  readonly secrets: Readonly<Record<string, string>>;
  /** Where `apply` pushes the provisioner's image, if it builds one. */
  readonly image: { readonly repository: string; readonly baseImage: string | undefined } | undefined;
  readonly needs?: ClusterNeeds;
  /** How long `apply` waits for readiness. */
  readonly readySeconds?: number | undefined;
  /** The config as the user wrote it, for its lines. As a function, it stays out of a saved plan. */
  readonly written?: () => Pick<Lowered, 'config' | 'controller' | 'merged'>;
}

/** A value as it comes back from the API server, whose JSON has no `bigint`. */
function stored<T>(value: T): T {
  return JSON.parse(JSON.stringify(value, (_, item: unknown) => (typeof item === 'bigint' ? Number(item) : item))) as T;
}

function asJson({ value, locate }: Located<KubeObject>): Located<KubeObject> {
  return { value: stored(value), locate };
}

function controllerSetupOf({ config, controller, fleet }: Lowered, clusterName: string): Target['controllerSetup'] {
  const { controllerRole, nodeRole, queue, crds = config.terraform.controller } = config.terraform;
  const wiring = stored({ settings: { clusterName, interruptionQueue: queueName(clusterName, config.terraform) } });
  const values = [fleet.controllerValues, wiring as ValueMap].reduce(
    (above, below) => coalesce(above, below, 3),
    controller.value,
  );
  return stored({ values, terraform: { controllerRole, nodeRole, queue, crds } as ValueMap });
}

function releasesOf({ config, fleet }: Lowered): ReleaseKey[] {
  const { controller = true, crds = controller } = config.terraform;
  const provisioner = config.provisioner.enabled === true;
  const installed = { crds, controller, provisioner, resources: true, workloads: fleet.workloads.length > 0 };
  return RELEASE_KEYS.filter((key) => installed[key]);
}

function kubeconfigOf({ config }: Lowered, folder: string): string | undefined {
  const path = kubeconfigSetting(config.terraform);
  if (path === undefined || path.startsWith('~') || isAbsolute(path)) return path;
  return relative(folder, resolve(config.folder, path));
}

/** The target, as yet without its secrets, which rendering names. */
export function targetOf(lowered: Lowered, folder: string): Target {
  const { config, fleet, version } = lowered;
  if (config.name === undefined) {
    throw failure(codes.notDeployable, {
      message: 'No cluster is named.',
      fix: 'Set "name" in the config, or give --name. "karpctl init" writes a config.',
    });
  }
  const repository = repositoryToPush(config.provisioner);
  const tag = getPath(lowered.controller.supplied, ['controller', 'image', 'tag']);
  return {
    cluster: config.name,
    region: config.region,
    account: config.terraform.account?.toString(),
    identity: { profile: config.terraform.profile, assumeRole: config.terraform.assumeRole },
    namespace: config.terraform.namespace ?? DEFAULT_NAMESPACE,
    kubeconfig: kubeconfigOf(lowered, folder),
    context: config.terraform.kubeContext,
    version,
    awsNames: givenNames(config.terraform),
    controllerValues: nodeFacing(lowered.controller.value),
    controllerSetup: controllerSetupOf(lowered, config.name),
    imageTag: typeof tag === 'string' ? tag : undefined,
    releases: releasesOf(lowered),
    objects: [...fleet.nodeClasses, ...fleet.nodePools, ...fleet.extras, ...protectionObjects(config)].map(asJson),
    workloads: fleet.workloads.map(asJson),
    placementGroups: fleet.placementGroups,
    secrets: {},
    image: repository === undefined ? undefined : { repository, baseImage: config.provisioner.baseImage },
    needs: needsOf(lowered, config.name),
    readySeconds: config.terraform.timeouts?.ready,
    written: () => lowered,
  };
}

export function withSecrets(target: Target, secrets: readonly Secret[]): Target {
  return { ...target, secrets: Object.fromEntries(secrets.map(({ variable, value }) => [variable, String(value)])) };
}
