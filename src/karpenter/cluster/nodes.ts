import type { Report } from '../../base/diagnostics/diagnostic.js';
import { conditionOf, DO_NOT_DISRUPT, type ClaimFacts, type ClusterNode } from '../cluster-state.js';
import { LABEL } from '../labels.js';
import { amountsOf, type Amounts } from '../pods/requests.js';
import type { CheckedObject, ClusterInventory } from './inventory.js';

const INITIALIZED = 'karpenter.sh/initialized';
const NO_LIMITS: ReadonlyMap<string, number> = new Map();

export function dateOf(text: string | undefined): Date | undefined {
  return text === undefined ? undefined : new Date(text);
}

function factsOf({ metadata, spec, status }: CheckedObject<'NodeClaim'>): ClaimFacts {
  return {
    name: metadata.name,
    labels: metadata.labels ?? {},
    conditions: status?.conditions ?? [],
    hashes: metadata.annotations ?? {},
    created: dateOf(metadata.creationTimestamp),
    imageID: status?.imageID,
    expireAfter: spec?.expireAfter,
    terminationGracePeriod: spec?.terminationGracePeriod,
    startupTaints: spec?.startupTaints ?? [],
  };
}

/** Until a node is initialized, Karpenter goes by its NodeClaim for the resources that the Node does not report yet. */
function joined(node: CheckedObject<'Node'> | undefined, claim: CheckedObject<'NodeClaim'> | undefined): ClusterNode {
  const labels = { ...claim?.metadata.labels, ...node?.metadata.labels };
  const pool = labels[LABEL.nodePool];
  // Karpenter and the kubelet write their conditions at once. An object without them was cut short, and tells of no fault.
  const step = conditionOf(claim?.status, 'Initialized');
  const hasNode = node !== undefined || Boolean(claim?.status?.nodeName);
  const isInitialized =
    pool === undefined || labels[INITIALIZED] === 'true' || (step ? step.status === 'True' : hasNode);
  const amounts = (field: 'capacity' | 'allocatable'): Amounts => {
    const own = amountsOf(node?.status?.[field]);
    if (node && isInitialized) return own;
    return new Map([...amountsOf(claim?.status?.[field]), ...[...own].filter(([, amount]) => amount > 0)]);
  };
  return {
    name: node?.metadata.name ?? (claim?.status?.nodeName || (claim?.metadata.name ?? '')),
    pool,
    claim: claim && factsOf(claim),
    labels,
    taints: ((node && isInitialized) || !claim ? node : claim)?.spec?.taints ?? [],
    capacity: amounts('capacity'),
    allocatable: amounts('allocatable'),
    volumeLimits: NO_LIMITS,
    isReady: hasNode && (conditionOf((node ?? claim)?.status, 'Ready')?.status ?? 'True') === 'True',
    isInitialized,
    isCordoned: node?.spec?.unschedulable === true,
    isDeleting: Boolean(claim?.metadata.deletionTimestamp ?? node?.metadata.deletionTimestamp),
    doNotDisrupt: (node ?? claim)?.metadata.annotations?.[DO_NOT_DISRUPT] === 'true',
  };
}

export function nodesOf(inventory: ClusterInventory, report: Report): ClusterNode[] | undefined {
  const nodes = inventory.shaped('Node', report);
  const claims = inventory.shaped('NodeClaim', report);
  if (!nodes && !claims) return undefined;
  const byName = new Map(nodes?.map((node) => [node.metadata.name, node]));
  const byProvider = new Map(nodes?.map((node) => [node.spec?.providerID, node]));
  const unclaimed = new Set(nodes);
  const managed = (claims ?? []).map((claim) => {
    const { nodeName = '', providerID = '' } = claim.status ?? {};
    const node = byName.get(nodeName) ?? (providerID ? byProvider.get(providerID) : undefined);
    return joined(node && unclaimed.delete(node) ? node : undefined, claim);
  });
  const drivers = new Map(
    inventory.shaped('CSINode', report)?.map(({ metadata, spec }) => [metadata.name, spec?.drivers]),
  );
  return [...managed, ...[...unclaimed].map((node) => joined(node, undefined))].map((node) => {
    const limits = drivers
      .get(node.name)
      ?.flatMap(({ name, allocatable }) =>
        allocatable?.count === undefined ? [] : [[name, allocatable.count] as const],
      );
    return limits ? { ...node, volumeLimits: new Map(limits) } : node;
  });
}
