// How the nodes get into the cluster, and how the controller gets its role.

import { DAEMON_SETS } from '../../clients/kube/resources.js';
import { siteOfSetting } from '../sites.js';
import { codes } from './codes.js';
import { awsCommand, creates, installsController, type Precondition, type Circumstances } from './precondition.js';

const ASSOCIATION = /^aws_eks_pod_identity_association\.(controller|provisioner)$/;

export const accessEntries: Precondition = {
  what: "the cluster's authentication mode",
  check({ eks, proposal, target }) {
    if (eks.authenticationMode !== 'CONFIG_MAP' || !creates(proposal, /^aws_eks_access_entry\.node$/)) return [];
    return [
      {
        code: codes.noAccessEntries,
        blocks: true,
        ...siteOfSetting(target, 'accessEntry'),
        message: `The cluster "${eks.name}" has the authentication mode CONFIG_MAP, so EKS would refuse the access entry that lets the nodes join.`,
        fix: `Enable access entries alongside aws-auth. This cannot be undone:\n${awsCommand(eks, 'eks update-cluster-config')} --name ${eks.name} --access-config authenticationMode=API_AND_CONFIG_MAP\nOr set terraform.accessEntry to false, and add the node role to aws-auth yourself.`,
      },
    ];
  },
};

function bindsBy(identity: string, { needs, target }: Circumstances): boolean {
  return needs.identity === identity && (needs.controllerRole !== undefined || target.releases.includes('provisioner'));
}

export const podIdentityAgent: Precondition = {
  what: 'that the Pod Identity agent runs',
  async check(circumstances) {
    const { eks, proposal, target, cluster } = circumstances;
    // The nodes of Auto Mode have it built in.
    if (!bindsBy('pod-identity', circumstances) || eks.isAutoMode) return [];
    const sets = await cluster().list(DAEMON_SETS, { metadataOnly: true });
    const names = sets.flatMap(({ metadata }) => [metadata.name, metadata.labels?.['app.kubernetes.io/name'] ?? '']);
    if (names.some((name) => name.includes('pod-identity-agent'))) return [];
    return [
      {
        code: codes.noPodIdentityAgent,
        blocks: creates(proposal, ASSOCIATION),
        ...siteOfSetting(target, 'identity'),
        message: 'The cluster does not run the EKS Pod Identity agent, so the controller gets no AWS credentials.',
        fix: `Install it:\n${awsCommand(eks, 'eks create-addon')} --cluster-name ${eks.name} --addon-name eks-pod-identity-agent\nOr set terraform.identity to irsa.`,
      },
    ];
  },
};

export const oidcProvider: Precondition = {
  what: "that IAM has the cluster's OIDC provider",
  async check(circumstances) {
    const { eks, proposal, target, account } = circumstances;
    if (!bindsBy('irsa', circumstances)) return [];
    if (!eks.issuer) return [{ because: 'EKS names no issuer for the cluster.' }];
    const [, partition, , , accountId] = eks.arn.split(':');
    const arn = `arn:${partition}:iam::${accountId}:oidc-provider/${eks.issuer.replace('https://', '')}`;
    if (await account.hasOidcProvider(arn)) return [];
    const switches = proposal.changes.some(({ address, action }) => ASSOCIATION.test(address) && action === 'delete');
    return [
      {
        code: codes.noOidcProvider,
        blocks: switches || installsController(proposal) || creates(proposal, /^aws_iam_role\.controller$/),
        ...siteOfSetting(target, 'identity'),
        message:
          "IAM has no OIDC provider for the cluster's issuer, so with IRSA the controller gets no AWS credentials.",
        fix: `Create it:\naws iam create-open-id-connect-provider --url ${eks.issuer} --client-id-list sts.amazonaws.com`,
      },
    ];
  },
};
