// A node whose role the cluster does not know launches, never joins, and is replaced every 15 minutes.
// Karpenter finds its class Ready all the same.

import { bareRoleName } from '../../base/aws-names.js';
import { CONFIG_MAPS } from '../../clients/kube/resources.js';
import { codes as stackCodes } from '../../compiler/emit/terraform/codes.js';
import { AMI_TRAITS, effectiveAmiFamily } from '../../karpenter/ami.js';
import { objectId } from '../../karpenter/types.js';
import { siteOfField } from '../sites.js';
import { awsCommand, classesOf, type Lack, type Precondition, type Circumstances } from './precondition.js';

/** The names of the roles that an access entry or aws-auth lets in. IAM's names ignore case. */
async function admittedRoles({ eks, account, cluster }: Circumstances): Promise<string[]> {
  const entries = eks.authenticationMode === 'CONFIG_MAP' ? [] : await account.accessEntries();
  const map =
    eks.authenticationMode === 'API'
      ? undefined
      : await cluster().get<{ data?: { mapRoles?: string } }>(CONFIG_MAPS, {
          name: 'aws-auth',
          namespace: 'kube-system',
        });
  const mapped = map?.data?.mapRoles?.match(/:role\/[\w+=.@/-]+(,[\w+=.@/-]+)*/g) ?? [];
  return [...entries, ...mapped].map((arn) => bareRoleName(arn).toLowerCase());
}

export const nodesCanJoin: Precondition = {
  what: "that the nodes' roles may join the cluster",
  async check(circumstances) {
    const { target, needs, eks } = circumstances;
    const others = classesOf(target).filter(
      ({ value: { spec } }) => spec.role && bareRoleName(spec.role) !== needs.admittedRole,
    );
    const admitted = others.length > 0 ? await admittedRoles(circumstances) : [];
    const lacks = new Map<string, Lack>();
    for (const nodeClass of others) {
      const { value } = nodeClass;
      const role = bareRoleName(value.spec.role ?? '');
      if (lacks.has(role) || admitted.includes(role.toLowerCase())) continue;
      const type = AMI_TRAITS[effectiveAmiFamily(value.spec)].os === 'windows' ? 'EC2_WINDOWS' : 'EC2_LINUX';
      lacks.set(role, {
        code: stackCodes.noAccessEntry,
        // The role may be made by this very apply, and can be let in only afterwards.
        blocks: false,
        ...siteOfField(target, nodeClass, ['spec', 'role']),
        object: objectId(value),
        message: `Neither an access entry nor aws-auth lets the role ${role} into the cluster, so the nodes of the class "${value.metadata.name}" launch and never join.`,
        fix:
          eks.authenticationMode === 'CONFIG_MAP'
            ? 'Add it to mapRoles in the ConfigMap kube-system/aws-auth.'
            : `Give it an entry:\n${awsCommand(eks, 'eks create-access-entry')} --cluster-name ${eks.name} --type ${type} --principal-arn ROLE_ARN`,
      });
    }
    return [...lacks.values()];
  },
};
