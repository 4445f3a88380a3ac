// The admission policies of `deletionProtection`. They travel in the chart of pools, so they reach the cluster however
// that is installed, and are marked to stay when its release goes.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { ValueMap } from '../../base/tree.js';
import { LABEL } from '../../karpenter/labels.js';
import { LIFT_ANNOTATION, LIFTED_BY, PROTECTION } from '../../karpenter/marks.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { Config } from '../config/config.js';
import { codes } from './codes.js';

const API_VERSION = 'admissionregistration.k8s.io/v1';
const FIRST_KUBERNETES_MINOR = 30;

/** Helm, Argo CD and Flux would otherwise delete the policies first, and the pools next. */
const KEEP = {
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

/** The API server's defaults are spelt out here and below, so that they do not read as hand edits. */
function deletionsOf(group: string, resource: string): ValueMap {
  return { apiGroups: [group], apiVersions: ['*'], operations: ['DELETE'], resources: [resource], scope: '*' };
}

const POOLS = deletionsOf('karpenter.sh', 'nodepools');
const CLASSES = deletionsOf('karpenter.k8s.aws', 'ec2nodeclasses');
const CRDS = deletionsOf('apiextensions.k8s.io', 'customresourcedefinitions');

/** A request that deletes a whole collection has no name, so every expression reads the object instead. */
const APPLIES = [
  {
    name: 'not-lifted',
    expression: `!(oldObject.metadata.?annotations[?'${LIFT_ANNOTATION}'].orValue('') in ['${LIFTED_BY.user}', '${LIFTED_BY.karpctl}'])`,
  },
  { name: 'not-already-deleted', expression: '!has(oldObject.metadata.deletionTimestamp)' },
];

/** Refuses to delete an object of this kind while the CEL expression `inUse` holds. */
function refusal(kind: string, inUse: string, why: string): ValueMap {
  const name = "' + oldObject.metadata.name + '";
  const lift = `kubectl annotate ${kind.toLowerCase()} ${name} ${LIFT_ANNOTATION}=${LIFTED_BY.user}`;
  return {
    expression: `request.kind.kind != '${kind}' || !(${inUse})`,
    reason: 'Forbidden',
    messageExpression: `'${kind} ${name} ${why}, and deletionProtection is on. To delete it anyway, first run: ${lift}'`,
  };
}

function poolRefusal(inUse: string): ValueMap {
  return refusal('NodePool', inUse, 'has nodes, which would all end at once');
}

function policyAndBinding(name: string, rules: ValueMap[], spec: ValueMap, binding: ValueMap = {}): KubeObject[] {
  const metadata = { name, labels: { [PROTECTION.label]: 'true' }, annotations: KEEP };
  const matchConstraints = {
    matchPolicy: 'Equivalent',
    namespaceSelector: {},
    objectSelector: {},
    resourceRules: rules,
  };
  return [
    {
      apiVersion: API_VERSION,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: { matchConstraints, matchConditions: APPLIES, ...spec },
    },
    {
      apiVersion: API_VERSION,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ];
}

/**
 * The API server runs this once for each NodeClaim, so it sees a node from before its launch, with or without a
 * controller. It must fail open: where the NodeClaims' CRD is missing, it would refuse to delete any CRD at all.
 */
function byClaims(): KubeObject[] {
  const validations = [
    poolRefusal(`params.metadata.?labels[?'${LABEL.nodePool}'].orValue('') == oldObject.metadata.name`),
    // A class cannot be undeleted. It waits for its nodes, and its pools launch no more.
    refusal(
      'EC2NodeClass',
      "params.spec.nodeClassRef.kind == 'EC2NodeClass' && params.spec.nodeClassRef.name == oldObject.metadata.name",
      'is in use by nodes',
    ),
    // The objects of a deleted CRD go without passing admission.
    refusal(
      'CustomResourceDefinition',
      "oldObject.spec.group in ['karpenter.sh', 'karpenter.k8s.aws']",
      'is needed by Karpenter, which has nodes',
    ),
  ];
  return policyAndBinding(
    PROTECTION.name,
    [POOLS, CLASSES, CRDS],
    { failurePolicy: 'Ignore', paramKind: { apiVersion: 'karpenter.sh/v1', kind: 'NodeClaim' }, validations },
    { paramRef: { selector: {}, parameterNotFoundAction: 'Allow' } },
  );
}

/** This one fails closed, and covers an API server that has yet to list the NodeClaims. Karpenter's count lags by seconds. */
function byStatus(): KubeObject[] {
  const validations = [poolRefusal("string(oldObject.?status.?resources.?nodes.orValue('0')) != '0'")];
  return policyAndBinding(`${PROTECTION.name}-by-status`, [POOLS], { failurePolicy: 'Fail', validations });
}

/** The policies and their bindings. There are none while the protection is off. */
export function protectionObjects({ deletionProtection, locate }: Config): Located<KubeObject>[] {
  if (!deletionProtection) return [];
  return [...byClaims(), ...byStatus()].map((value) => ({ value, locate: () => locate(['deletionProtection']) }));
}

export function checkProtection({ deletionProtection, kubernetesVersion, locate }: Config, report: Report): void {
  if (!deletionProtection || kubernetesVersion === undefined) return;
  if (Number(kubernetesVersion.split('.')[1]) >= FIRST_KUBERNETES_MINOR) return;
  report(codes.protectionUnavailable, {
    ...locate(['deletionProtection']),
    message: `deletionProtection needs the ValidatingAdmissionPolicy of Kubernetes 1.${FIRST_KUBERNETES_MINOR}, and the cluster runs ${kubernetesVersion}.`,
    fix: 'Set it to false until the cluster is upgraded.',
  });
}
