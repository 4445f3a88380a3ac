import { isIP } from 'node:net';
import { getPath } from '../../base/tree.js';
import { DAEMON_SETS, SERVICE_ACCOUNTS } from '../../clients/kube/resources.js';
import { objectId } from '../../karpenter/types.js';
import { codes as deployCodes } from '../codes.js';
import { siteOfField, siteOfSetting } from '../sites.js';
import { codes } from './codes.js';
import {
  awsCommand,
  classesOf,
  creates,
  isNewObject,
  type Lack,
  type Precondition,
  type Circumstances,
} from './precondition.js';

const VPC_CNI = { name: 'aws-node', namespace: 'kube-system' };
const STOCK_POLICY = /^Amazon(EKSWorkerNodePolicy|EKS_CNI_Policy|EC2ContainerRegistry|SSMManagedInstanceCore)/;

async function cniUsesNodeRole({ cluster, account }: Circumstances): Promise<boolean> {
  if (!(await cluster().get(DAEMON_SETS, VPC_CNI))) return false;
  const own = await cluster().get(SERVICE_ACCOUNTS, VPC_CNI);
  if (own?.metadata.annotations?.['eks.amazonaws.com/role-arn']) return false;
  return !(await account.hasAssociation(VPC_CNI.namespace, VPC_CNI.name));
}

export const cniPolicy: Precondition = {
  what: 'that the VPC CNI may assign IPv6 addresses',
  async check(circumstances) {
    const { eks, needs, account, proposal, target } = circumstances;
    if (eks.ipFamily !== 'ipv6' || needs.ipFamily === 'ipv6' || needs.nodeRole === undefined) return [];
    if (!(await cniUsesNodeRole(circumstances))) return [];
    const isNew = creates(proposal, /^aws_iam_role\.node$/);
    const isLosing = proposal.changes.some(({ address }) => address === 'aws_iam_role_policy.node_cni_ipv6');
    const others = isNew || isLosing ? [] : await account.policiesOf(needs.nodeRole);
    if (others.some((name) => !STOCK_POLICY.test(name)))
      return [{ because: 'The node role has policies of your own, which karpctl does not read.' }];
    return [
      {
        code: codes.wrongIpFamily,
        blocks: isNew || isLosing,
        ...siteOfSetting(target, 'ipFamily'),
        message: `The cluster "${eks.name}" is IPv6, and the node role may assign only IPv4 addresses, so pods on its nodes get none.`,
        fix: 'Set terraform.ipFamily to ipv6.',
      },
    ];
  },
};

export const dnsFamily: Precondition = {
  what: "the cluster's IP family",
  check(circumstances) {
    const { eks, target } = circumstances;
    return classesOf(target).flatMap((nodeClass): Lack[] => {
      const { value } = nodeClass;
      const server = getPath(value, ['spec', 'kubelet', 'clusterDNS', 0]);
      const family = typeof server === 'string' ? isIP(server) : 0;
      // In an IPv6 cluster a pod still reaches IPv4 addresses outside it, but in an IPv4 one it reaches no IPv6.
      if (family !== 6 || eks.ipFamily !== 'ipv4') return [];
      return [
        {
          code: codes.wrongIpFamily,
          blocks: isNewObject(value, circumstances),
          ...siteOfField(target, nodeClass, ['spec', 'kubelet', 'clusterDNS']),
          object: objectId(value),
          message: `The class "${value.metadata.name}" gives pods an IPv6 name server, and the cluster "${eks.name}" is IPv4, so they resolve no name.`,
          fix: 'Remove clusterDNS, or give the address of the Service kube-dns.',
        },
      ];
    });
  },
};

const SELECTED = [
  { key: 'subnets', field: 'subnetSelectorTerms', noun: 'subnet', example: 'SUBNET_IDS' },
  { key: 'securityGroups', field: 'securityGroupSelectorTerms', noun: 'security group', example: 'GROUP_ID' },
] as const;

/** The review has the classes that exist, and says where a look-up fails. */
export const selectedNetwork: Precondition = {
  what: 'the subnets and security groups',
  async check(circumstances) {
    const { eks, target, resolver } = circumstances;
    const lacks: Lack[] = [];
    for (const nodeClass of classesOf(target).filter(({ value }) => isNewObject(value, circumstances))) {
      const { value } = nodeClass;
      const resolved = await resolver.resolve(value.spec);
      for (const { field, noun, example } of SELECTED.filter(({ key }) => resolved[key]?.length === 0)) {
        const tags = Object.entries(value.spec[field][0]?.tags ?? {});
        const isPlain = tags.length > 0 && tags.flat().every((text) => /^[\w./:@+-]+$/.test(text));
        const command = `${awsCommand(eks, 'ec2 create-tags')} --resources ${example} --tags ${tags.map(([name, text]) => `Key=${name},Value=${text}`).join(' ')}`;
        lacks.push({
          code: deployCodes.selectorMatchesNothing,
          blocks: true,
          ...siteOfField(target, nodeClass, ['spec', field]),
          object: objectId(value),
          message: `No ${noun} in this account and region matches the selector of the class "${value.metadata.name}", so it can launch no node.`,
          fix: isPlain
            ? `Check the selector terms, or tag the nodes' ${noun}s:\n${command}`
            : `Check the selector terms, or tag the ${noun}s.`,
        });
      }
    }
    return lacks;
  },
};
