// Why a running node has drifted, from what Karpenter wrote and what the cluster shows.

import type { Located, Site } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { getKey } from '../../base/tree.js';
import { conditionOf, type ClusterNode, type ClusterState } from '../../karpenter/cluster-state.js';
import { LABEL } from '../../karpenter/labels.js';
import { describeRequirement, requirementsOf, unmetLabels } from '../../karpenter/requirements.js';
import type { NodePool, StringMap } from '../../karpenter/types.js';

const REQUIREMENTS = ['spec', 'template', 'spec', 'requirements'];
const POOL_HASH = 'karpenter.sh/nodepool-hash';
const CLASS_HASH = 'karpenter.k8s.aws/ec2nodeclass-hash';

/** What each of Karpenter's reasons for drift means. */
const DRIFT_REASONS: Readonly<StringMap> = {
  NodePoolDrifted: "The pool's template has changed since the launch.",
  RequirementsDrifted: "The pool's requirements no longer allow the node's labels.",
  InstanceTypeNotFound: 'The instance type is no longer offered in that zone or capacity type.',
  NodeClassDrift: 'A field of the class, such as its user data, tags or disks, has changed since the launch.',
  AMIDrift: 'The class now selects another image.',
  SubnetDrift: "The class no longer selects the node's subnet.",
  SecurityGroupDrift: 'The class now selects other security groups.',
  CapacityReservationDrift: "The class no longer selects the node's capacity reservation.",
  PlacementGroupDrift: 'The class now selects another placement group.',
};

export function meaningOfDrift(reason: string): string | undefined {
  return getKey(DRIFT_REASONS, reason);
}

export interface Explained {
  readonly text: string;
  readonly site?: Site | undefined;
}

/** Each requirement of a pool that a node's labels do not meet. */
export function unmetRequirements(
  { claim, labels: own }: ClusterNode,
  { value, locate }: Located<NodePool>,
): Explained[] {
  const labels = claim?.labels ?? own;
  return value.spec.template.spec.requirements.flatMap((requirement, index) => {
    const [key] = unmetLabels(requirementsOf([requirement]), labels);
    if (key === undefined) return [];
    const has = getKey(labels, key);
    const text = `The pool requires ${describeRequirement(requirement)}, and the node has ${has ?? 'no such label'}.`;
    return { text, site: locate([...REQUIREMENTS, index]) };
  });
}

/** Karpenter keeps only a hash of the template, but the node shows some of what was in it. */
function templateChanges({ claim, taints, labels }: ClusterNode, { value, locate }: Located<NodePool>): Explained[] {
  const { metadata, spec } = value.spec.template;
  const at = (...path: (string | number)[]): Site => locate(['spec', 'template', ...path]);
  const ofLabels = Object.entries(metadata?.labels ?? {})
    .filter(([key, wanted]) => getKey(labels, key) !== wanted)
    .map(([key, wanted]) => ({
      text: `The node lacks the label ${key}=${wanted}.`,
      site: at('metadata', 'labels', key),
    }));
  const ofTaints = (spec.taints ?? []).flatMap(({ key, effect }, index) =>
    taints.some((taint) => taint.key === key && taint.effect === effect)
      ? []
      : { text: `The node lacks the taint ${key}:${effect}.`, site: at('spec', 'taints', index) },
  );
  const length = (text: string | undefined): string | undefined => text?.replace(/(?<=[hm])(0m)?0s$/, '');
  const ofTimes = (['expireAfter', 'terminationGracePeriod'] as const)
    .filter((field) => claim && length(spec[field]) !== length(claim[field]))
    .map((field) => ({
      text: `The pool's ${field} is ${spec[field] ?? 'not set'}, and the node's is ${claim?.[field] ?? 'not set'}.`,
      site: at('spec', field),
    }));
  return [...ofLabels, ...ofTaints, ...ofTimes];
}

/** What the cluster shows of the cause, beyond Karpenter's one word for it. */
export function driftDetails(node: ClusterNode, pool: Located<NodePool> | undefined, state: ClusterState): Explained[] {
  const reason = conditionOf(node.claim, 'Drifted')?.reason;
  if (!pool) return [];
  if (reason === 'RequirementsDrifted') return unmetRequirements(node, pool);
  if (reason === 'NodePoolDrifted') return templateChanges(node, pool);
  const nodeClass = state.classes?.find(
    ({ value }) => value.metadata.name === pool.value.spec.template.spec.nodeClassRef.name,
  );
  if (!nodeClass) return [];
  const selects = (field: string, ids: readonly string[], own = ''): Explained[] => [
    {
      text: `${own}The class selects ${listed(ids, 'and', 6) || 'none'}.`,
      site: nodeClass.locate(['spec', field], 'key'),
    },
  ];
  const { images, securityGroups, subnets } = nodeClass.selected;
  if (reason === 'AMIDrift') return selects('amiSelectorTerms', images, `The node runs ${node.claim?.imageID}. `);
  if (reason === 'SecurityGroupDrift') return selects('securityGroupSelectorTerms', securityGroups);
  if (reason === 'SubnetDrift')
    return selects('subnetSelectorTerms', subnets, `The node is in ${node.labels[LABEL.zone]}. `);
  return [];
}

/** Whether Karpenter is about to mark a node as drifted: a hash or a requirement says so already. */
export function isAboutToDrift(node: ClusterNode, { pools, classes }: ClusterState): boolean {
  const pool = pools?.find(({ value }) => value.metadata.name === node.pool);
  if (!pool || !node.claim || conditionOf(node.claim, 'Launched')?.status !== 'True') return false;
  const { name } = pool.value.spec.template.spec.nodeClassRef;
  const nodeClass = classes?.find(({ value }) => value.metadata.name === name);
  const own = node.claim.hashes;
  const differs = (theirs: Readonly<StringMap> = {}, key: string): boolean =>
    Boolean(own[key] && theirs[key] && own[key] !== theirs[key]) && own[`${key}-version`] === theirs[`${key}-version`];
  return (
    differs(pool.hashes, POOL_HASH) ||
    differs(nodeClass?.hashes, CLASS_HASH) ||
    unmetRequirements(node, pool).length > 0
  );
}
