// The pools that a rehearsal plays with: a config's, the cluster's own, or both.

import { editsOf } from '../../analysis/edits.js';
import type { SimulatedConfig } from '../../analysis/simulate/input.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { startsWith } from '../../base/diagnostics/path.js';
import { compile } from '../../compiler/compile.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { launchOf } from '../../compiler/lower/launch.js';
import type { ClusterState } from '../../karpenter/cluster-state.js';
import { objectId, type EC2NodeClass, type KubeObject, type NodePool } from '../../karpenter/types.js';
import type { KarpenterVersion } from '../../karpenter/version.js';

type Objects = readonly Located<KubeObject>[];

/** Where there is no config: Karpenter's default settings, in this version. */
export async function withoutConfig(version: KarpenterVersion | undefined): Promise<Lowered> {
  const bare = await compile({ found: { documents: [] }, checks: false });
  return version ? { ...bare, version } : bare;
}

/** `lowered`, with these pools and classes in place of its own. Of two with one name, the first counts. */
export function staged(lowered: Lowered, objects: Objects): SimulatedConfig {
  const unique = [...new Map(objects.toReversed().map((each) => [objectId(each.value), each])).values()].reverse();
  const of = <T>(kind: string): Located<T>[] => unique.filter(({ value }) => value.kind === kind) as Located<T>[];
  const fleet = {
    ...lowered.fleet,
    nodePools: of<NodePool>('NodePool'),
    nodeClasses: of<EC2NodeClass>('EC2NodeClass'),
  };
  return { ...lowered, fleet, launch: launchOf(fleet, lowered) };
}

export function liveObjects({ pools = [], classes = [] }: ClusterState): Objects {
  return [...pools.filter(({ isDeleting }) => !isDeleting), ...classes];
}

/** A live object that points to the config's lines, wherever the two agree. */
function traced(live: Located<KubeObject>, written: Located<KubeObject> | undefined): Located<KubeObject> {
  if (!written) return live;
  const fields = editsOf(live.value, written.value).map(({ path }) => {
    const index = path.findIndex((step) => typeof step === 'number');
    return index < 0 ? path : path.slice(0, index);
  });
  const agrees = (path: Parameters<typeof startsWith>[0]): boolean =>
    !fields.some((field) => startsWith(path, field) || (field[0] === 'spec' && startsWith(field, path)));
  return { value: live.value, locate: (path, part) => (agrees(path) ? written : live).locate(path, part) };
}

/** The cluster as it is, since that is what Karpenter goes by. The config stands in for a kind that was not read. */
export function stagedAsLive(lowered: Lowered, state: ClusterState): SimulatedConfig {
  const { nodePools, nodeClasses } = lowered.fleet;
  const written = new Map([...nodePools, ...nodeClasses].map((each) => [objectId(each.value), each]));
  const live = liveObjects(state).map((each) => traced(each, written.get(objectId(each.value))));
  return staged(lowered, [...live, ...(state.pools ? [] : nodePools), ...(state.classes ? [] : nodeClasses)]);
}
