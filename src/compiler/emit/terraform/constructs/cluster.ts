import { DataAwsCallerIdentity } from '@cdktf/provider-aws/lib/data-aws-caller-identity/index.js';
import { DataAwsEksCluster } from '@cdktf/provider-aws/lib/data-aws-eks-cluster/index.js';
import { DataAwsPartition } from '@cdktf/provider-aws/lib/data-aws-partition/index.js';
import { DataAwsRegion } from '@cdktf/provider-aws/lib/data-aws-region/index.js';
import { TerraformLocal, Token } from 'cdktf';
import { Construct } from 'constructs';
import { fitName, NAME_HASH_LENGTH, NAME_LIMITS } from '../../../../base/aws-names.js';
import { nameStem } from '../../../config/terraform-settings.js';
import { hclString } from '../expression.js';
import { isComputed } from '../hcl/template.js';
import type { PolicyScope } from '../iam/policy.js';
import type { KarpenterProps } from '../props.js';

type ClusterProps = Pick<KarpenterProps, 'clusterName' | 'nameSuffix' | 'tags' | 'permissionsBoundary'>;

/** `fitName`, for a name that may be known only to Terraform. */
export function fittedName(name: string, limit: number): string {
  if (!isComputed(name)) return fitName(name, limit);
  const kept = limit - NAME_HASH_LENGTH - 1;
  const cut = hclString`format(${`%.${kept}s-%.${NAME_HASH_LENGTH}s`}, ${name}, sha256(${name}))`;
  return hclString`length(${name}) <= ${limit} ? ${name} : ${cut}`;
}

/** The cluster and its account, and what all of its AWS resources have in common. */
export class ClusterLookup extends Construct implements PolicyScope {
  readonly clusterName: string;
  readonly partition: string;
  readonly dnsSuffix: string;
  readonly region: string;
  readonly accountId: string;
  readonly tags: Record<string, string> | undefined;
  readonly permissionsBoundary: string | undefined;
  private readonly stem: string;
  private lookup: DataAwsEksCluster | undefined;

  constructor(scope: Construct, id: string, props: ClusterProps) {
    super(scope, id);
    this.clusterName = props.clusterName;
    this.permissionsBoundary = props.permissionsBoundary;
    this.stem = nameStem(props.clusterName, props);

    const partition = new DataAwsPartition(this, 'partition.current');
    const region = new DataAwsRegion(this, 'region.current');
    const caller = new DataAwsCallerIdentity(this, 'caller.current');
    this.dnsSuffix = partition.dnsSuffix;
    this.partition = new TerraformLocal(this, 'partition', partition.partition).asString;
    this.region = new TerraformLocal(this, 'region', region.region).asString;
    this.accountId = new TerraformLocal(this, 'account_id', caller.accountId).asString;
    this.tags = props.tags && Token.asStringMap(new TerraformLocal(this, 'tags', props.tags).expression);
  }

  /** The cluster as EKS describes it. Terraform reads it only if something asks. */
  get eks(): DataAwsEksCluster {
    return (this.lookup ??= new DataAwsEksCluster(this, 'cluster.this', { name: this.clusterName }));
  }

  /** The name of one of the cluster's resources, such as `KarpenterNodeRole-demo`. */
  nameOf(kind: keyof typeof NAME_LIMITS, prefix: string): string {
    return fittedName(`${prefix}-${this.stem}`, NAME_LIMITS[kind]);
  }
}
