// Karpenter's v1 objects, with every field of the newest version that karpctl knows. These are type aliases, not
// interfaces, so that an object can be passed where a plain `Value` is wanted. The schema and the tables in
// fields.ts take their keys from these types, so a new field starts here.

import type { Value } from '../base/tree.js';

export const NODE_POOL_API = 'karpenter.sh/v1';
export const NODE_CLASS_API = 'karpenter.k8s.aws/v1';

export type StringMap = Record<string, string>;

export type Metadata = { name: string; namespace?: string; labels?: StringMap; annotations?: StringMap };

/** Any Kubernetes object. */
export type KubeObject = { apiVersion: string; kind: string; metadata: Metadata; [field: string]: Value };

export type Operator = 'In' | 'NotIn' | 'Exists' | 'DoesNotExist' | 'Gt' | 'Lt' | 'Gte' | 'Lte';
export type Requirement = { key: string; operator: Operator; values?: string[]; minValues?: number };

export type TaintEffect = 'NoSchedule' | 'PreferNoSchedule' | 'NoExecute';
export type Taint = { key: string; value?: string; effect: TaintEffect; timeAdded?: string };

export type DisruptionReason = 'Underutilized' | 'Empty' | 'Drifted' | 'Unhealthy';
export type Budget = {
  nodes?: string;
  /** From 1.15 it may also hold `Unhealthy`. A wider type would break programs that read it. */
  reasons?: Exclude<DisruptionReason, 'Unhealthy'>[];
  schedule?: string;
  duration?: string;
};

export type Disruption = {
  consolidationPolicy?: 'WhenEmpty' | 'WhenEmptyOrUnderutilized' | 'Balanced';
  consolidateAfter?: string;
  budgets?: Budget[];
};

export type NodeTemplateSpec = {
  nodeClassRef: { group: string; kind: string; name: string };
  requirements: Requirement[];
  taints?: Taint[];
  startupTaints?: Taint[];
  expireAfter?: string;
  terminationGracePeriod?: string;
};

export type NodeMetadata = { labels?: StringMap; annotations?: StringMap };

export type NodePoolSpec = {
  template: { metadata?: NodeMetadata; spec: NodeTemplateSpec };
  disruption?: Disruption;
  limits?: Record<string, string | number>;
  weight?: number;
  replicas?: number;
};

export type NodePool = { apiVersion: typeof NODE_POOL_API; kind: 'NodePool'; metadata: Metadata; spec: NodePoolSpec };

export type AmiFamily = 'AL2' | 'AL2023' | 'Bottlerocket' | 'Custom' | 'Windows2019' | 'Windows2022' | 'Windows2025';

export type AmiSelectorTerm = {
  alias?: string;
  id?: string;
  name?: string;
  owner?: string;
  ssmParameter?: string;
  tags?: StringMap;
};

/** The fields that Karpenter reads itself. From 1.15, any other field of the kubelet's configuration may be there too. */
export type Kubelet = {
  clusterDNS?: string[];
  cpuCFSQuota?: boolean;
  evictionHard?: StringMap;
  evictionMaxPodGracePeriod?: number;
  evictionSoft?: StringMap;
  evictionSoftGracePeriod?: StringMap;
  imageGCHighThresholdPercent?: number;
  imageGCLowThresholdPercent?: number;
  kubeReserved?: StringMap;
  /** From 1.15 it may also be the text of a CEL expression. A wider type would break programs that read it. */
  maxPods?: number;
  podsPerCore?: number;
  systemReserved?: StringMap;
};

export type BlockDeviceMapping = {
  deviceName?: string;
  rootVolume?: boolean;
  ebs?: {
    deleteOnTermination?: boolean;
    encrypted?: boolean;
    iops?: number;
    kmsKeyID?: string;
    snapshotID?: string;
    throughput?: number;
    volumeInitializationRate?: number;
    volumeSize?: string;
    volumeType?: string;
  };
};

export type EC2NodeClassSpec = {
  amiFamily?: AmiFamily;
  amiSelectorTerms: AmiSelectorTerm[];
  subnetSelectorTerms: { id?: string; tags?: StringMap }[];
  securityGroupSelectorTerms: { id?: string; name?: string; tags?: StringMap }[];
  capacityReservationSelectorTerms?: {
    id?: string;
    ownerID?: string;
    instanceMatchCriteria?: 'open' | 'targeted';
    tags?: StringMap;
  }[];
  placementGroupSelector?: { id?: string; name?: string };
  role?: string;
  instanceProfile?: string;
  associatePublicIPAddress?: boolean;
  blockDeviceMappings?: BlockDeviceMapping[];
  connectionTracking?: { tcpEstablishedTimeout?: number; udpStreamTimeout?: number; udpTimeout?: number };
  context?: string;
  cpuOptions?: { nestedVirtualization?: 'enabled' | 'disabled' };
  detailedMonitoring?: boolean;
  enclaveOptions?: { enabled: boolean };
  instanceStorePolicy?: 'RAID0';
  ipPrefixCount?: number;
  kubelet?: Kubelet;
  metadataOptions?: {
    httpEndpoint?: 'enabled' | 'disabled';
    httpProtocolIPv6?: 'enabled' | 'disabled';
    httpPutResponseHopLimit?: number;
    httpTokens?: 'required' | 'optional';
  };
  networkInterfaces?: { networkCardIndex: number; deviceIndex: number; interfaceType: 'interface' | 'efa-only' }[];
  tags?: StringMap;
  userData?: string;
};

export type EC2NodeClass = {
  apiVersion: typeof NODE_CLASS_API;
  kind: 'EC2NodeClass';
  metadata: Metadata;
  spec: EC2NodeClassSpec;
};

/** `NodePool/default`: how diagnostics and reports name an object. */
export function objectId(object: { kind: string; metadata: { name: string } }): string {
  return `${object.kind}/${object.metadata.name}`;
}
