import { EksPodIdentityAssociation } from '@cdktf/provider-aws/lib/eks-pod-identity-association/index.js';
import { TerraformLocal, type ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { ASSOCIATION_PAUSE } from '../addresses.js';
import { hclString } from '../expression.js';
import { clusterArn, iamArn, type Statement } from '../iam/policy.js';
import { commented } from '../layout.js';
import type { KarpenterProps } from '../props.js';
import type { ClusterLookup } from './cluster.js';
import type { StackRole } from './role.js';

export interface ServiceAccount {
  readonly namespace: string;
  readonly name: string;
}

/** A role, connected to a ServiceAccount. */
export interface Binding {
  readonly role: StackRole;
  /** For the ServiceAccount, which its chart creates. */
  readonly annotations?: Readonly<Record<string, string>>;
  /** A pod gets its credentials when it starts, so all of this must come before its release. */
  readonly ready: readonly ITerraformDependable[];
}

/** A way for pods to get a role. */
export interface Identity {
  /** The statement that lets this ServiceAccount, and no other, assume a role. */
  trust(account: ServiceAccount): Statement;
  bind(scope: Construct, id: string, account: ServiceAccount, role: StackRole): Binding;
}

function podIdentity(cluster: ClusterLookup): Identity {
  return {
    trust: ({ namespace, name }) => ({
      Effect: 'Allow',
      Principal: { Service: 'pods.eks.amazonaws.com' },
      Action: ['sts:AssumeRole', 'sts:TagSession'],
      Condition: {
        StringEquals: {
          'aws:RequestTag/eks-cluster-arn': clusterArn(cluster),
          'aws:RequestTag/kubernetes-namespace': namespace,
          'aws:RequestTag/kubernetes-service-account': name,
        },
      },
    }),
    bind(scope, id, { namespace, name }, role) {
      const association = new EksPodIdentityAssociation(scope, `association.${id}`, {
        clusterName: cluster.clusterName,
        namespace,
        serviceAccount: name,
        roleArn: role.arn,
        tags: cluster.tags,
      });
      association.addOverride('provisioner', [
        { 'local-exec': { command: ASSOCIATION_PAUSE, on_failure: '${continue}' } },
      ]);
      commented(
        'EKS takes some seconds to spread a new association, and a pod that starts sooner gets no role.',
        association,
      );
      return { role, ready: [...role.ready, association] };
    },
  };
}

function irsa(cluster: ClusterLookup): Identity {
  let issuer: string | undefined;
  return {
    trust({ namespace, name }) {
      issuer ??= new TerraformLocal(
        cluster,
        'oidc_issuer',
        hclString`trimprefix(${cluster.eks.fqn}.identity[0].oidc[0].issuer, "https://")`,
      ).asString;
      return {
        Effect: 'Allow',
        Principal: { Federated: iamArn(cluster, `oidc-provider/${issuer}`) },
        Action: 'sts:AssumeRoleWithWebIdentity',
        Condition: {
          StringEquals: {
            [`${issuer}:aud`]: 'sts.amazonaws.com',
            [`${issuer}:sub`]: `system:serviceaccount:${namespace}:${name}`,
          },
        },
      };
    },
    bind: (_scope, _id, _account, role) => ({
      role,
      annotations: { 'eks.amazonaws.com/role-arn': role.arn },
      ready: role.ready,
    }),
  };
}

export function identityOf(cluster: ClusterLookup, kind: KarpenterProps['identity']): Identity {
  return kind === 'irsa' ? irsa(cluster) : podIdentity(cluster);
}

/**
 * A pod gets its role when it starts, so this annotation restarts the pods when the role or the way to it changes.
 * The default of both has none, and so the pods of a stack that never had it keep running.
 */
export function restartMark(
  { identity = 'pod-identity', nameSuffix }: KarpenterProps,
  role: StackRole | undefined,
  hasStockName: boolean,
): Record<string, string> | undefined {
  if (identity === 'pod-identity' && nameSuffix === undefined && hasStockName) return undefined;
  return { 'karpctl/identity': role ? `${identity}/${role.name}` : 'external' };
}
