import { formatPath } from '../base/diagnostics/path.js';
import { RELEASES } from '../compiler/emit/terraform/addresses.js';
import { holdsSecret } from '../analysis/impact/finding.js';
import type { Located } from '../base/diagnostics/origin.js';
import { objectId, type KubeObject, type NodePoolSpec } from '../karpenter/types.js';
import { byText, equal, getPath, getKey, SENSITIVE_PLACEHOLDER, type Value } from '../base/tree.js';
import type { Prices } from '../catalog/prices.js';
import type { ClusterState } from '../karpenter/cluster-state.js';
import { unlessForbidden, type Reached } from './cluster/reach.js';
import { addLive, liveState, readInventory, TROUBLES } from './cluster/read.js';
import { summaryOf } from './cluster/summary.js';
import type { KubeClient } from '../clients/kube/client.js';
import { asManifest, condition, DEPLOYMENTS, type LiveObject } from '../clients/kube/resources.js';
import { editsOf } from '../analysis/edits.js';
import type { Release } from '../clients/helm/records.js';
import {
  findRelease,
  findResources,
  poolOf,
  readControllers,
  readFleet,
  readOwnReleases,
  releaseName,
} from './live.js';
import type { Live, LiveClaim } from './live.js';
import { Redactor } from '../base/secrets.js';
import { secretsOfReleases } from './secrets.js';
import type { DifferenceStatus, Health, PoolStatus, PoolSummary, Readiness, Status } from './status-report.js';
import type { Target } from './target.js';

type Deployment = LiveObject<
  { replicas?: number; template?: { spec?: { containers?: { image?: string }[] } } },
  { availableReplicas?: number }
>;

function readiness(object: LiveObject): Readiness {
  if (object.metadata.deletionTimestamp) return { ready: false, reason: 'It is being deleted.' };
  const { status, message, reason } = condition(object, 'Ready') ?? {};
  if (status === 'True') return { ready: true, reason: null };
  // `Ready` only names the conditions that fail. They say why.
  const cause = object.status?.conditions?.find((each) => each.type !== 'Ready' && each.status === 'False');
  return { ready: status === 'False' ? false : null, reason: cause?.message || message || reason || null };
}

function poolStatus(
  pool: LiveObject,
  claims: readonly LiveClaim[],
  inConfig: boolean,
): Omit<PoolStatus, keyof PoolSummary> {
  const { limits = {}, template } = pool.spec as NodePoolSpec;
  const used = (pool.status?.resources ?? {}) as Record<string, string | number>;
  const having = (type: string): number => claims.filter((claim) => condition(claim, type)?.status === 'True').length;
  const use = (name: string): PoolStatus['resources'][string] => ({
    used: String(getKey(used, name) ?? (name === 'nodes' ? claims.length : 0)),
    limit: getKey(limits, name)?.toString() ?? null,
  });
  return {
    name: pool.metadata.name,
    inConfig,
    ...readiness(pool),
    nodeClass: template.spec.nodeClassRef.name,
    nodes: {
      total: claims.length,
      ready: having('Ready'),
      drifted: having('Drifted'),
      deleting: claims.filter(({ metadata }) => metadata.deletionTimestamp).length,
    },
    resources: Object.fromEntries(['cpu', 'memory', ...Object.keys(limits)].map((name) => [name, use(name)])),
  };
}

export function healthOf(deployment: Deployment | undefined): Health {
  if (!deployment) return { healthy: false, available: 0, wanted: 0, image: null, reason: 'It is not installed.' };
  const { spec, status } = deployment;
  const available = status?.availableReplicas ?? 0;
  const failing = status?.conditions?.find(
    (each) => each.status === (each.type === 'ReplicaFailure' ? 'True' : 'False'),
  );
  return {
    healthy: available > 0,
    available,
    wanted: spec?.replicas ?? 1,
    image: spec?.template?.spec?.containers?.[0]?.image ?? null,
    reason: failing?.message ?? (available > 0 ? null : 'No pod is ready.'),
  };
}

interface Compared {
  readonly wanted: Located<KubeObject>;
  readonly live: KubeObject | undefined;
  /** As last applied. Null where it never was, and undefined where that is not known. */
  readonly applied: KubeObject | null | undefined;
}

function differencesOf({ wanted, live, applied }: Compared, redactor: Redactor): DifferenceStatus[] {
  const object = objectId(wanted.value);
  const cause = (byHand: boolean): DifferenceStatus['cause'] => {
    if (applied === undefined) return 'unknown';
    return byHand ? 'edited' : 'unapplied';
  };
  if (!live) return [{ object, field: null, live: null, config: null, cause: cause(applied !== null) }];
  const byHand = applied ? editsOf(live, applied) : [];
  const field = (path: readonly (string | number)[]): typeof path => {
    const index = path.findIndex((step) => typeof step === 'number');
    return index < 0 ? path : path.slice(0, index);
  };
  return editsOf(live, wanted.value).map((edit) => {
    const secret = holdsSecret(wanted, field(edit.path)) || redactor.finds([edit.live, edit.wanted]);
    const shown = (value: Value | undefined): Value =>
      secret && value !== undefined ? SENSITIVE_PLACEHOLDER : (value ?? null);
    const edited = byHand.some(({ path }) => equal(field(path), field(edit.path)));
    return {
      object,
      field: formatPath(edit.path),
      live: shown(edit.live),
      config: shown(edit.wanted),
      cause: cause(edited),
    };
  });
}

function imagesOf(nodeClass: LiveObject, redactor: Redactor): string[] {
  const terms = getPath(nodeClass, ['spec', 'amiSelectorTerms']);
  return (Array.isArray(terms) ? terms : []).map((term) => {
    const named = ['alias', 'id', 'ssmParameter', 'name'].map((key) => getPath(term, [key]));
    return redactor.hide(named.find((value) => typeof value === 'string') ?? 'by tags');
  });
}

export interface Observed extends Pick<Live, 'pools' | 'classes' | 'claims'> {
  readonly releases: readonly Release[] | undefined;
  /** The config's objects that exist. */
  readonly existing: readonly LiveObject[];
  readonly state: ClusterState;
  readonly prices: Prices;
}

type FleetStatus = Pick<Status, 'pools' | 'nodeClasses' | 'differences' | 'pendingPods' | 'prices'>;

export function fleetStatus(target: Pick<Target, 'objects' | 'namespace'>, observed: Observed): FleetStatus {
  const { pools, classes, claims, releases, existing } = observed;
  const redactor = new Redactor().add(secretsOfReleases(releases ?? []));
  const hidden = <T extends Readiness>(row: T): T => ({ ...row, reason: row.reason && redactor.hide(row.reason) });
  const { ofPool, ...summary } = summaryOf(observed.state, observed.prices, (text) => redactor.hide(text));
  const wanted = new Set(target.objects.map(({ value }) => objectId(value)));
  const live = new Map(existing.map((object) => [objectId(object), asManifest(object)]));
  const record = releases && findRelease(releases, releaseName('resources', target));
  const applied = new Map(record?.deployed.map((entry) => [objectId(entry), entry]));
  const claimsOf = new Map(pools.map(({ metadata }) => [metadata.name, [] as LiveClaim[]]));
  for (const claim of claims) claimsOf.get(poolOf(claim) ?? '')?.push(claim);
  const byName = (a: { name: string }, b: { name: string }): number => byText(a.name, b.name);
  return {
    ...summary,
    pools: pools
      .map((pool) => hidden(poolStatus(pool, claimsOf.get(pool.metadata.name) ?? [], wanted.has(objectId(pool)))))
      .map((pool) => ({ ...pool, ...ofPool(pool.name) }))
      .sort(byName),
    nodeClasses: classes
      .map((each) =>
        hidden({
          name: each.metadata.name,
          inConfig: wanted.has(objectId(each)),
          ...readiness(each),
          images: imagesOf(each, redactor),
        }),
      )
      .sort(byName),
    differences: target.objects.flatMap((object) => {
      const id = objectId(object.value);
      return differencesOf(
        { wanted: object, live: live.get(id), applied: releases && (applied.get(id) ?? null) },
        redactor,
      );
    }),
  };
}

function releaseStatus(target: Target, releases: readonly Release[]): Status['releases'] {
  return target.releases.map((key) => {
    const name = releaseName(key, target);
    const { status = 'not installed', revision = null, chart } = findRelease(releases, name) ?? {};
    return { ...name, status, revision, version: chart?.version ?? null };
  });
}

async function provisionerHealth(cluster: KubeClient, { releases, namespace }: Target): Promise<Health | null> {
  const deployment = await cluster.get<Deployment>(DEPLOYMENTS, { name: RELEASES.provisioner.name, namespace });
  return deployment || releases.includes('provisioner') ? healthOf(deployment) : null;
}

/** Reads the cluster and compares it with the config. It needs no Terraform, and writes nothing. */
export async function readStatus(target: Target, { eks, cluster }: Reached, prices: Prices): Promise<Status> {
  const releases = await readOwnReleases(cluster, target).catch(unlessForbidden);
  const fleet = await readFleet(cluster);
  const existing = (await findResources(cluster, target, fleet)).map(({ object }) => object);
  const [controller] = (await readControllers(cluster).catch(unlessForbidden)) ?? [];
  const inventory = await readInventory(cluster, TROUBLES);
  for (const claim of fleet.claims) addLive(inventory, claim);
  inventory.kinds.add('NodeClaim');
  return {
    cluster: { name: eks.name, region: eks.region, version: eks.version, arn: eks.arn },
    releases: releases ? releaseStatus(target, releases) : null,
    controller: controller ? healthOf(controller) : null,
    provisioner: await provisionerHealth(cluster, target),
    ...fleetStatus(target, { ...fleet, releases, existing, state: liveState(inventory), prices }),
    snapshot: null,
  };
}
