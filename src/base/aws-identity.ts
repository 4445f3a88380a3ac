/** As whom a config works in AWS. It means what `profile` and `assume_role` mean to Terraform's provider. */
export interface AwsIdentity {
  /** It outranks keys in the environment, and must exist. */
  readonly profile?: string | undefined;
  /** An ARN. The role is assumed with the profile's credentials, or else with the usual ones. */
  readonly assumeRole?: string | undefined;
}

/** What CloudTrail shows for karpctl's own calls and for its Terraform's. */
export const SESSION_NAME = 'karpctl';

/** The arguments of the AWS CLI that give a cluster's token, for karpctl and for the Helm provider alike. */
export function tokenArguments(cluster: string, region: string, { profile, assumeRole }: AwsIdentity = {}): string[] {
  return [
    ...['eks', 'get-token', '--cluster-name', cluster, '--region', region, '--output', 'json'],
    ...(profile === undefined ? [] : ['--profile', profile]),
    ...(assumeRole === undefined ? [] : ['--role-arn', assumeRole]),
  ];
}
