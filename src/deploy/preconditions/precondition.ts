import type { Code, Problem } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { AccountReader } from '../../clients/aws/account.js';
import type { KubeClient } from '../../clients/kube/client.js';
import { objectId, type EC2NodeClass, type KubeObject } from '../../karpenter/types.js';
import type { EksCluster } from '../access.js';
import type { Live } from '../live.js';
import type { Proposal } from '../plan/propose.js';
import type { Resolver } from '../selectors/resolver.js';
import type { Target } from '../target.js';
import type { ClusterNeeds } from './needs.js';

export interface Circumstances {
  readonly target: Target;
  readonly needs: ClusterNeeds;
  readonly proposal: Proposal;
  readonly eks: EksCluster;
  readonly account: AccountReader;
  readonly resolver: Resolver;
  /** It throws where the cluster cannot be reached. */
  readonly cluster: () => Pick<KubeClient, 'list' | 'get'>;
  readonly live: Pick<Live, 'pools' | 'classes' | 'controllers'> | undefined;
}

/** Something that the cluster lacks. */
export interface Lack extends Problem {
  readonly code: Code;
  /** Whether this plan brings what needs it. Otherwise it is only a warning, so that it holds up no other change. */
  readonly blocks: boolean;
}

/** It could be read, and that settles nothing. */
export interface Unsettled {
  readonly because: string;
}

export interface Precondition {
  /** It follows "karpctl could not check". */
  readonly what: string;
  /** A worded failure that it throws makes it unchecked. */
  readonly check: (circumstances: Circumstances) => Promise<(Lack | Unsettled)[]> | (Lack | Unsettled)[];
}

export function creates({ changes }: Proposal, address: RegExp): boolean {
  return changes.some((change) => change.action === 'create' && address.test(change.address));
}

export function installsController({ releases }: Proposal): boolean {
  return releases.controller?.action === 'create';
}

export function isNewObject(object: KubeObject, { live }: Circumstances): boolean {
  return live !== undefined && ![...live.pools, ...live.classes].some((each) => objectId(each) === objectId(object));
}

export function classesOf({ objects }: Target): Located<EC2NodeClass>[] {
  return objects.filter(({ value }) => value.kind === 'EC2NodeClass' && value.spec) as Located<EC2NodeClass>[];
}

/** The start of an AWS CLI command that names the cluster's region. */
export function awsCommand({ region }: EksCluster, command: string): string {
  return `aws ${command} --region ${region}`;
}
