// The controller cannot launch a node for itself, nor for the DNS server that it needs to reach AWS.

import { count, listed } from '../../base/diagnostics/wording.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { condition, ENDPOINT_SLICES, NODES, type LiveObject } from '../../clients/kube/resources.js';
import { LABEL } from '../../karpenter/labels.js';
import { nodeChoice } from '../../karpenter/pods/node-terms.js';
import type { PodSpec } from '../../karpenter/pods/shapes.js';
import { describeTaint, TOLERATE_PREFERENCES, untolerated } from '../../karpenter/pods/taints.js';
import { unmetLabels } from '../../karpenter/requirements.js';
import type { Taint } from '../../karpenter/types.js';
import { siteOfSetting, siteOfValue } from '../sites.js';
import { codes } from './codes.js';
import { creates, installsController, type Precondition, type Circumstances } from './precondition.js';
import { fitsWildcard } from './wildcard.js';

type ClusterNode = LiveObject<{ unschedulable?: boolean; taints?: Taint[] }>;
type Slice = { endpoints?: { nodeName?: string; conditions?: { ready?: boolean } }[] | null };

const COMPUTE_TYPE = 'eks.amazonaws.com/compute-type';

/** What Karpenter's chart has had in every release since 1.0. */
const CHART_DEFAULTS: ValueMap = {
  nodeSelector: { 'kubernetes.io/os': 'linux' },
  tolerations: [{ key: 'CriticalAddonsOnly', operator: 'Exists' }],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: LABEL.nodePool, operator: 'DoesNotExist' }] }],
      },
    },
  },
};

/** As Helm lays values over a chart's: maps merge, and null deletes. */
function over(under: Value | undefined, value: Value): Value {
  if (!isMap(value)) return value;
  const merged = Object.entries(value).map(([key, item]) => [key, over(getPath(under, [key]), item)] as const);
  const all = Object.entries({ ...(isMap(under) && under), ...Object.fromEntries(merged) });
  return Object.fromEntries(all.filter(([, item]) => item !== null));
}

function runsController({ target, needs }: Circumstances): boolean {
  return target.releases.includes('controller') && Number(needs.pods.replicas ?? 2) !== 0;
}

/** Why a node does not take the pods. It follows "is" or "are". */
function obstacleOn(node: ClusterNode, pod: PodSpec): string | undefined {
  const labels = node.metadata.labels ?? {};
  const unmet = nodeChoice(pod).terms.map((term) => unmetLabels(term, labels));
  if (unmet.every((keys) => keys.length > 0)) {
    const [key = ''] = unmet[0] ?? [];
    const isKarpenters = unmet[0]?.includes(LABEL.nodePool) && labels[LABEL.nodePool] !== undefined;
    return isKarpenters ? "Karpenter's own" : `ruled out by the label ${key}`;
  }
  if (node.spec?.unschedulable) return 'cordoned';
  if (condition(node, 'Ready')?.status !== 'True') return 'not Ready';
  const taint = untolerated(node.spec?.taints, [...(pod.tolerations ?? []), TOLERATE_PREFERENCES]);
  return taint && `tainted ${describeTaint(taint)}`;
}

async function isOnFargate({ account, target, needs: { pods } }: Circumstances): Promise<boolean> {
  const labels = Object.entries({
    'app.kubernetes.io/name': pods.nameOverride || 'karpenter',
    'app.kubernetes.io/instance': 'karpenter',
    ...(isMap(pods.podLabels) && pods.podLabels),
  });
  const hasLabel = ([key, value]: [string, string]): boolean =>
    labels.some(([name, text]) => fitsWildcard(key, name) && typeof text === 'string' && fitsWildcard(value, text));
  return (await account.fargateSelectors()).some(
    ({ namespace = '', labels: wanted = {} }) =>
      fitsWildcard(namespace, target.namespace) && Object.entries(wanted).every(hasLabel),
  );
}

/** Fargate takes the pods that a profile selects, even where a node has room. */
export const fargateIdentity: Precondition = {
  what: "whether the controller's pods go to Fargate, which has no Pod Identity",
  async check(circumstances) {
    const { needs, proposal, target } = circumstances;
    if (!runsController(circumstances) || needs.identity !== 'pod-identity' || !needs.controllerRole) return [];
    if (!(await isOnFargate(circumstances))) return [];
    return [
      {
        code: codes.noPodIdentityAgent,
        blocks: creates(proposal, /^aws_eks_pod_identity_association\.controller$/),
        ...siteOfSetting(target, 'identity'),
        message: `A Fargate profile takes the controller's pods in ${target.namespace}. Fargate has no Pod Identity, so they get no AWS credentials.`,
        fix: 'Set terraform.identity to irsa.',
      },
    ];
  },
};

export const roomForController: Precondition = {
  what: "that the controller's pods have somewhere to run",
  async check(circumstances) {
    const { needs, proposal, target, cluster } = circumstances;
    if (!runsController(circumstances)) return [];
    const pod = over(CHART_DEFAULTS, needs.pods) as PodSpec;
    const all = await cluster().list<ClusterNode>(NODES);
    const nodes = all.filter(({ metadata }) => metadata.labels?.[COMPUTE_TYPE] !== 'fargate');
    const obstacles = nodes.map((node) => obstacleOn(node, pod));
    if (obstacles.includes(undefined) || (await isOnFargate(circumstances))) return [];
    const reasons = [...new Set(obstacles)].map((obstacle) => {
      const amount = obstacles.filter((each) => each === obstacle).length;
      return `${count(amount, 'node is', 'nodes are')} ${obstacle}`;
    });
    return [
      {
        code: codes.noRoomForController,
        blocks: installsController(proposal),
        ...siteOfValue(target, 'nodeSelector', 'affinity', 'tolerations'),
        message: `The controller's pods have nowhere to run: ${listed(reasons) || 'the cluster has no node'}, and no Fargate profile selects them.`,
        fix: `Add a managed node group with two nodes in two zones, or a Fargate profile for ${target.namespace}.${nodes.length > 0 ? " Or fit the controller's nodeSelector, affinity and tolerations to the nodes that there are." : ''}`,
      },
    ];
  },
};

export const dnsForController: Precondition = {
  what: 'that the controller can resolve names',
  async check(circumstances) {
    const { needs, proposal, target, cluster, eks } = circumstances;
    const policy = needs.pods.dnsPolicy ?? 'ClusterFirst';
    const usesClusterDns =
      policy === 'ClusterFirstWithHostNet' || (policy === 'ClusterFirst' && !needs.pods.hostNetwork);
    if (!runsController(circumstances) || !usesClusterDns) return [];
    const selector = { namespace: 'kube-system', labelSelector: 'kubernetes.io/service-name=kube-dns' };
    const slices = await cluster().list<Slice>(ENDPOINT_SLICES, selector);
    const servers = slices.flatMap(({ endpoints }) => endpoints ?? []).filter((it) => it.conditions?.ready !== false);
    // A node of Auto Mode runs a DNS server of its own.
    if (servers.length === 0 && eks.isAutoMode) return [];
    const launched =
      servers.length > 0 ? await cluster().list(NODES, { labelSelector: LABEL.nodePool, metadataOnly: true }) : [];
    const ours = launched.filter(({ metadata }) => metadata.labels?.[COMPUTE_TYPE] !== 'auto');
    if (servers.some(({ nodeName }) => !ours.some(({ metadata }) => metadata.name === nodeName))) return [];
    return [
      {
        code: codes.noDns,
        blocks: servers.length === 0 && installsController(proposal),
        ...siteOfValue(target, 'dnsPolicy'),
        message:
          servers.length === 0
            ? "No pod of the cluster's DNS (the Service kube-dns) is ready, so the controller cannot resolve AWS's endpoints and can launch no node."
            : "The cluster's DNS runs only on Karpenter's nodes. If those nodes are lost, the controller cannot resolve AWS's endpoints to launch new ones.",
        fix: "Give CoreDNS a node outside Karpenter, or set dnsPolicy to Default in the controller's values.",
      },
    ];
  },
};
