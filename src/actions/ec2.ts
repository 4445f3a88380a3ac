import type { EC2Client } from '@aws-sdk/client-ec2';
import { ec2Client, type AwsOptions } from '../clients/aws/clients.js';

export async function withEc2<T>(
  { region, profile, identity }: AwsOptions,
  work: (ec2: EC2Client) => Promise<T>,
): Promise<T> {
  const ec2 = await ec2Client({ region, profile, identity });
  try {
    return await work(ec2);
  } finally {
    ec2.destroy();
  }
}
