// What the cluster and its account must have before the config can work.

import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { accountReader } from '../../clients/aws/account.js';
import { isIgnored } from '../../compiler/check/present.js';
import type { Live } from '../live.js';
import type { Proposal } from '../plan/propose.js';
import type { Contact, Session } from '../session.js';
import { codes } from './codes.js';
import { dnsForController, fargateIdentity, roomForController } from './controller-pods.js';
import { defaultEbsKey } from './ebs-key.js';
import { ownControllersGates } from './gates.js';
import { accessEntries, oidcProvider, podIdentityAgent } from './identity.js';
import { nodesCanJoin } from './joining.js';
import { cniPolicy, dnsFamily, selectedNetwork } from './network.js';
import type { Lack, Precondition, Circumstances, Unsettled } from './precondition.js';
import { spotRole } from './spot.js';

const PRECONDITIONS: readonly Precondition[] = [
  ...[accessEntries, nodesCanJoin, podIdentityAgent, fargateIdentity, oidcProvider],
  ...[cniPolicy, dnsFamily, selectedNetwork, spotRole, defaultEbsKey],
  ...[roomForController, dnsForController, ownControllersGates],
];

/** The user's own Terraform beside karpctl's may bring what is missing, in this very apply. */
const MAY_CURE =
  /(^|\.)(aws_(eks_(addon|cluster|node_group|fargate_profile)|ec2_tag|subnet|security_group|autoscaling_group|kms_\w+|ebs_\w+|iam_(openid_connect_provider|service_linked_role)))\./;

async function attempt({ check }: Precondition, circumstances: Circumstances): Promise<(Lack | Unsettled)[]> {
  try {
    return await check(circumstances);
  } catch (error) {
    if (!(error instanceof KarpctlError)) throw error;
    return [{ because: error.diagnostics[0]?.message ?? '' }];
  }
}

export async function checkPreconditions(circumstances: Circumstances): Promise<Diagnostic[]> {
  const { proposal, needs } = circumstances;
  const mayBeCured = proposal.changes.some(({ address, action }) => action !== 'delete' && MAY_CURE.test(address));
  const results = await Promise.all(PRECONDITIONS.map((each) => attempt(each, circumstances)));
  const found: Diagnostic[] = [];
  const unchecked = new Map<string, string[]>();
  PRECONDITIONS.forEach(({ what }, index) => {
    for (const result of results[index] ?? []) {
      if ('because' in result) {
        unchecked.set(result.because, [...(unchecked.get(result.because) ?? []), what]);
      } else {
        const { code, blocks, ...problem } = result;
        found.push(diagnostic(code, { ...problem, severity: blocks && !mayBeCured ? 'error' : 'warning' }));
      }
    }
  });
  for (const [because, all] of unchecked)
    found.push(diagnostic(codes.unchecked, { message: `karpctl could not check ${listed(all, 'or')}. ${because}` }));
  // The user may know better than a look from outside, so these errors can be silenced.
  return found.filter((each) => !isIgnored(each, needs, new Set([each.code])));
}

/** A plan that an earlier karpctl saved states no needs, and nothing is checked. */
export async function unmetPreconditions(
  { target, eks, ec2, resolver }: Session,
  proposal: Proposal,
  met: Contact | KarpctlError,
  live: Live | KarpctlError,
): Promise<Diagnostic[]> {
  if (!target.needs) return [];
  return checkPreconditions({
    target,
    needs: target.needs,
    proposal,
    eks,
    resolver,
    account: accountReader(eks, eks.name, ec2),
    cluster: () => {
      if (!(met instanceof KarpctlError)) return met.cluster;
      throw new KarpctlError([diagnostic(codes.unchecked, { message: 'The cluster could not be read.' })]);
    },
    live: live instanceof KarpctlError ? undefined : live,
  });
}
