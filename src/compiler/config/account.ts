// Which AWS account a config is for, and as whom it works there.

import { codes as baseCodes } from '../../base/codes.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate } from '../../base/diagnostics/origin.js';
import type { TerraformSettings } from './terraform-settings.js';

const PARTITIONS = Object.entries({
  'cn-': 'aws-cn',
  'us-gov-': 'aws-us-gov',
  'us-iso-': 'aws-iso',
  'us-isob-': 'aws-iso-b',
  'eu-isoe-': 'aws-iso-e',
  'us-isof-': 'aws-iso-f',
  'eusc-': 'aws-eusc',
});

function partitionOf(region = ''): string {
  return PARTITIONS.find(([start]) => region.startsWith(start))?.[1] ?? 'aws';
}

/** The settings with `account` as the digits that were typed, and `assumeRole` as an ARN. */
export function withAccount(
  terraform: TerraformSettings,
  region: string | undefined,
  locate: Locate,
  report: Report,
): TerraformSettings {
  const refuse = (key: 'account' | 'assumeRole', message: string, fix: string): TerraformSettings => {
    report(baseCodes.invalid, { ...locate(['terraform', key]), message, fix });
    return terraform;
  };
  const { account: given, assumeRole: role } = terraform;
  if (given === undefined) {
    if (role === undefined || role.startsWith('arn:')) return terraform;
    return refuse(
      'assumeRole',
      `Nothing says which account holds the role "${role}".`,
      'Add terraform.account, or give the ARN.',
    );
  }
  // YAML reads digits after a zero as another number.
  const account = typeof given === 'string' ? given : (locate(['terraform', 'account']).origin?.spelling ?? `${given}`);
  if (!/^\d{12}$/.test(account))
    return refuse('account', `An AWS account's ID has 12 digits, and ${account} does not.`, 'Write all 12, in quotes.');
  if (role === undefined) return { ...terraform, account };
  const assumeRole = role.startsWith('arn:') ? role : `arn:${partitionOf(region)}:iam::${account}:role/${role}`;
  const owner = assumeRole.split(':')[4];
  if (owner === account) return { ...terraform, account, assumeRole };
  return refuse(
    'assumeRole',
    `This role is in the account ${owner}, but terraform.account is ${account}.`,
    "Correct one of them. A role's name alone means the role in terraform.account.",
  );
}
