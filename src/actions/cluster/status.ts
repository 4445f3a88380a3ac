// `status --snapshot`.

import type { Located } from '../../base/diagnostics/origin.js';
import { getPath, SENSITIVE_PLACEHOLDER } from '../../base/tree.js';
import { loadPrices, shippedCatalog } from '../../catalog/store.js';
import type { LiveObject } from '../../clients/kube/resources.js';
import { catalogOf } from '../../compiler/lower/launch.js';
import type { Status } from '../../deploy/status-report.js';
import { fleetStatus, healthOf } from '../../deploy/status.js';
import { kept, keptKindOf, type KeptKindName } from '../../karpenter/cluster/keep.js';
import type { KubeObject } from '../../karpenter/types.js';
import { readSnapshot } from '../../sources/snapshot.js';
import { misuse } from '../codes.js';
import type { Host } from '../host.js';
import type { StatusOptions } from '../options.js';
import { checkSameCluster, optionalConfig, snapshotPaths } from './open.js';

export async function snapshotStatus(options: StatusOptions, host: Host): Promise<Status> {
  const { inventory, state } = readSnapshot(snapshotPaths(options));
  if (!state.pools || state.unread.includes('NodeClaim')) {
    throw misuse(
      `status needs the NodePools and the NodeClaims, and the snapshot has no ${state.pools ? 'NodeClaim' : 'NodePool'}.`,
      'Save one with "karpctl snapshot", or with "kubectl get nodepools,ec2nodeclasses,nodeclaims,pods -A -o yaml".',
    );
  }
  const lowered = await optionalConfig(options, host);
  checkSameCluster(inventory, lowered?.config.name);
  const live = (kind: KeptKindName): LiveObject[] => inventory.of(kind)?.map(({ value }) => value as LiveObject) ?? [];
  // The config is compared as far as a snapshot keeps it.
  const { nodeClasses = [], nodePools = [], extras = [] } = lowered?.fleet ?? {};
  const objects = [...nodeClasses, ...nodePools, ...extras].flatMap(({ value, locate }): Located<KubeObject> | [] => {
    const kind = keptKindOf(value);
    return kind && inventory.kinds.has(kind) ? { value: kept(value, kind) as KubeObject, locate } : [];
  });
  const [pools, classes] = [live('NodePool'), live('EC2NodeClass')];
  const { differences, ...fleet } = fleetStatus(
    { objects, namespace: '' },
    {
      ...{ pools, classes, claims: live('NodeClaim'), state, releases: undefined },
      existing: [...pools, ...classes, ...live('NodeOverlay')],
      prices: loadPrices(lowered ? catalogOf(lowered.config) : shippedCatalog(), state.region),
    },
  );
  const health = (isProvisioner: boolean): Status['controller'] => {
    const name = (each: LiveObject): unknown => getPath(each, ['metadata', 'labels', 'app.kubernetes.io/name']);
    const deployment = live('Deployment').find((each) => (name(each) === 'karpctl-provisioner') === isProvisioner);
    return deployment ? healthOf(deployment) : null;
  };
  return {
    cluster: inventory.cluster ?? { name: '', region: state.region ?? '', version: '', arn: '' },
    releases: null,
    controller: health(false),
    provisioner: health(true),
    ...fleet,
    differences: differences.filter((each) => !JSON.stringify(each.live).includes(SENSITIVE_PLACEHOLDER)),
    snapshot: {
      takenAt: state.takenAt?.toISOString() ?? null,
      unread: [...state.unread],
      compared: lowered !== undefined,
    },
  };
}
