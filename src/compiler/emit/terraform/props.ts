// What the `Karpenter` construct takes. As everywhere in CDKTF, a string may be a token, and `${…}` in it is evaluated.

import type { ReleaseConfig } from '@cdktf/provider-helm/lib/release/index.js';
import type { IResolvable } from 'cdktf';
import type { PlacementGroupVariable } from './addresses.js';

/** A chart and its values. Those that tie a release to the cluster are added underneath. */
export type ReleaseProps = Pick<
  ReleaseConfig,
  | 'chart'
  | 'repository'
  | 'version'
  | 'description'
  | 'values'
  | 'set'
  | 'setList'
  | 'setSensitive'
  | 'setWoRevision'
  | 'timeout'
>;

/** What the EC2NodeClasses name, which the controller must be allowed to use. */
export interface NodeClassProps {
  /** The names of roles besides the node role. */
  readonly roles?: readonly string[];
  /** The names of instance profiles. Terraform looks up their roles. */
  readonly instanceProfiles?: readonly string[];
  /** The names or ARNs of your own SSM parameters. */
  readonly parameters?: readonly string[];
}

export interface ProvisionerProps {
  readonly release: ReleaseProps;
  /** Takes the place of the chart's own `image`. */
  readonly image?: string;
}

export interface KarpenterProps {
  /** An EKS cluster that exists, or a token of one that the same stack creates. */
  readonly clusterName: string;
  /** Karpenter's version, which also decides the controller's policy. The default is 1.14.1, and stays so. */
  readonly version?: string;
  /** The default is `kube-system`. */
  readonly namespace?: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly permissionsBoundary?: string;
  /** Ends the names of AWS resources. */
  readonly nameSuffix?: string;
  /** Other names for what the stack creates or has imported. A role's may follow its path, as in `team/Nodes`. */
  readonly names?: {
    readonly nodeRole?: string;
    readonly controllerRole?: string;
    readonly queue?: string;
    /** By `health`, `spot_interruption`, `rebalance`, `state_change` and `reservation`. */
    readonly rules?: Readonly<Record<string, string | undefined>>;
  };
  /** More managed policies for a role that the stack creates: ARNs, or the names of AWS's own. Not tokens. */
  readonly nodePolicies?: readonly string[];
  readonly controllerPolicies?: readonly string[];

  /** The name or ARN of your own role for the nodes. */
  readonly nodeRole?: string;
  /** The node role's access entry. The default is `EC2_LINUX`, and none for your own role. */
  readonly accessEntry?: 'EC2_LINUX' | 'EC2_WINDOWS' | false;
  /** With `ipv6`, a node role that the stack creates may assign IPv6 addresses. */
  readonly ipFamily?: 'ipv4' | 'ipv6';
  /** The name of an instance profile to create for the node role, which classes need in an isolated VPC. */
  readonly nodeProfile?: string;
  readonly nodeClasses?: NodeClassProps;

  /** The name or ARN of your own role for the controller, or false if you also connect it to the pods. */
  readonly controllerRole?: string | false;
  /** The default is `pod-identity`. */
  readonly identity?: 'pod-identity' | 'irsa';
  /** The controller's. The default is `karpenter`. */
  readonly serviceAccount?: string;
  /** The name of your own interruption queue, or false for none. */
  readonly queue?: string | false;

  /** The default is Karpenter's published chart, and none where `controller` is false. */
  readonly crds?: Partial<ReleaseProps> | false;
  /** The default is Karpenter's published chart. */
  readonly controller?: Partial<ReleaseProps> | false;
  /** The chart of NodePools and EC2NodeClasses. */
  readonly resources?: ReleaseProps;
  readonly workloads?: ReleaseProps;
  readonly provisioner?: ProvisionerProps;
  /** By name. */
  readonly placementGroups?: Readonly<Record<string, PlacementGroupVariable>> | IResolvable;
  /** Lets the releases take over objects that already exist. */
  readonly adopt?: boolean | IResolvable;
}
