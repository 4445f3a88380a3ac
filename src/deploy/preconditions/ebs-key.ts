// An encrypted volume that names no key gets the account's default one, and EC2 uses that as whoever launches.

import { getPath, type Value } from '../../base/tree.js';
import type { CustomerKey } from '../../clients/aws/account.js';
import { effectiveAmiFamily } from '../../karpenter/ami.js';
import { objectId, type EC2NodeClassSpec } from '../../karpenter/types.js';
import { stemOf } from '../plan/account/names.js';
import { siteOfField } from '../sites.js';
import { codes } from './codes.js';
import { classesOf, isNewObject, type Precondition, type Circumstances } from './precondition.js';
import { fitsWildcard } from './wildcard.js';

/** No launch with a key works without these two. */
const ACTIONS = ['kms:creategrant', 'kms:generatedatakeywithoutplaintext'];

function usesDefaultKey(spec: EC2NodeClassSpec, byDefault: boolean): boolean {
  const { blockDeviceMappings: mappings = [] } = spec;
  // Karpenter's own mappings are encrypted, and a custom image keeps its own.
  if (mappings.length === 0) return byDefault || effectiveAmiFamily(spec) !== 'Custom';
  return mappings.some(({ ebs }) => ebs && !ebs.kmsKeyID && (byDefault || ebs.encrypted === true));
}

function textsOf(value: Value | undefined): string[] {
  return [value].flat().filter((each) => typeof each === 'string');
}

/** Whether the policy may allow both actions to a principal. Conditions are taken to hold, so only a "no" is sure. */
function mayAllow({ policy }: CustomerKey, isPrincipal: (principal: string) => boolean): boolean {
  const statements = [getPath(JSON.parse(policy), ['Statement'])].flat().filter((statement) => {
    const named = [...textsOf(getPath(statement, ['Principal'])), ...textsOf(getPath(statement, ['Principal', 'AWS']))];
    return getPath(statement, ['Effect']) === 'Allow' && named.some(isPrincipal);
  });
  const covers = (statement: unknown, key: string, action: string): boolean =>
    textsOf(getPath(statement, [key])).some((pattern) => fitsWildcard(pattern.toLowerCase(), action));
  return ACTIONS.every((action) =>
    statements.some((it) =>
      getPath(it, ['NotAction']) ? !covers(it, 'NotAction', action) : covers(it, 'Action', action),
    ),
  );
}

async function accessTo(key: CustomerKey, { needs, eks, account }: Circumstances): Promise<'yes' | 'no' | 'unknown'> {
  const role = needs.controllerRole;
  const accountId = eks.arn.split(':')[4];
  const isRole = (arn: string): boolean => arn.includes(`:${accountId}:role/`) && arn.endsWith(`/${role?.name}`);
  if (mayAllow(key, (it) => it === '*' || isRole(it)) || key.grantees.some(isRole)) return 'yes';
  if (!role) return 'unknown';
  // A statement for the account leaves it to the role's own policies, and karpctl's have no KMS permission.
  if (!mayAllow(key, (it) => it === accountId || it.endsWith(`:${accountId}:root`) || isRole(it))) return 'no';
  if (role.isOwn) return 'unknown';
  const policies = await account.policiesOf(role.name);
  return policies.every((name) => stemOf('aws_iam_policy', { name }) !== undefined) ? 'no' : 'unknown';
}

export const defaultEbsKey: Precondition = {
  what: "that the controller may use the account's default EBS key",
  async check(circumstances) {
    const { target, account, eks, needs } = circumstances;
    const possible = classesOf(target).filter(({ value }) => usesDefaultKey(value.spec, true));
    const key = possible.length > 0 ? await account.defaultEbsKey() : undefined;
    if (!key) return [];
    const certain = possible.filter(({ value }) => usesDefaultKey(value.spec, false));
    const users = certain.length === possible.length || (await account.encryptsByDefault()) ? possible : certain;
    const fresh = users.find(({ value }) => isNewObject(value, circumstances));
    const user = fresh ?? users[0];
    const isEnabled = key.state === 'Enabled';
    const access = user && isEnabled ? await accessTo(key, circumstances) : 'no';
    if (!user || access === 'yes') return [];
    if (access === 'unknown')
      return [{ because: `The key is ${key.arn}, and karpctl does not read IAM policies that you manage.` }];
    const fault = isEnabled
      ? `The role ${needs.controllerRole?.name} may not use that key`
      : `That key is ${key.state}`;
    const allow = `In the key's policy, allow the principal "*" kms:CreateGrant, kms:Decrypt, kms:DescribeKey, kms:Encrypt, kms:GenerateDataKey* and kms:ReEncrypt*, on the conditions that kms:ViaService is ec2.${eks.region}.amazonaws.com and kms:CallerAccount is ${eks.arn.split(':')[4]}.`;
    return [
      {
        code: codes.defaultEbsKey,
        blocks: fresh !== undefined,
        ...siteOfField(target, user, ['spec', 'blockDeviceMappings']),
        object: objectId(user.value),
        message: `The volumes of the class "${user.value.metadata.name}" are encrypted with the account's default key, ${key.arn}. ${fault}, so instances die at launch.`,
        fix: `${isEnabled ? allow : 'Enable the key.'} Or give each volume "kmsKeyID: alias/aws/ebs".`,
      },
    ];
  },
};
