// The objects that templates/provisioner/ gives, built without Helm. An end-to-end test holds the two equal.

import { PROVISIONER_NAME as NAME } from '../config/provisioner-settings.js';
import { DEFAULT_NAMESPACE } from '../config/terraform-settings.js';
import { LABEL } from '../../karpenter/labels.js';
import type { KubeObject, Metadata, StringMap } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { byText, type ValueMap } from '../../base/tree.js';
import { provisionerValues, type ProvisionerValues } from './provisioner-values.js';

const LABELS = { 'app.kubernetes.io/name': NAME };
const RBAC = 'rbac.authorization.k8s.io';
const PORT = 8080;
const USER = 65532;

function metadata(name: string, namespace?: string): Metadata {
  return { name, ...(namespace !== undefined && { namespace }), labels: LABELS };
}

function sorted(map: StringMap): [string, string][] {
  return Object.entries(map).sort(([a], [b]) => byText(a, b));
}

/** Kubernetes expands `$(NAME)` in a container's arguments and variables, and reads `$$` as `$`. */
function literal(text: string): string {
  return text.split('$').join('$$');
}

function partName(index: number): string {
  return `${NAME}-rendered-${index}`;
}

function configMaps({ rendered, cluster, region }: ProvisionerValues, namespace: string): KubeObject[] {
  return rendered.map((objects, index) => ({
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: metadata(partName(index), namespace),
    data: { cluster, region, parts: String(rendered.length), objects },
  }));
}

function access(values: ProvisionerValues, namespace: string): KubeObject[] {
  const grant = (kind: string, meta: Metadata, rules: ValueMap[]): KubeObject[] => [
    { apiVersion: `${RBAC}/v1`, kind, metadata: meta, rules },
    {
      apiVersion: `${RBAC}/v1`,
      kind: `${kind}Binding`,
      metadata: meta,
      roleRef: { apiGroup: RBAC, kind, name: meta.name },
      subjects: [{ kind: 'ServiceAccount', name: NAME, namespace }],
    },
  ];
  const verbs = ['list', 'watch', ...(values.heal ? ['patch'] : [])];
  const resourceNames = values.rendered.map((_, index) => partName(index));
  return [
    { apiVersion: 'v1', kind: 'ServiceAccount', metadata: metadata(NAME, namespace) },
    ...grant('ClusterRole', metadata(NAME), [
      { apiGroups: ['karpenter.sh'], resources: ['nodepools'], verbs },
      { apiGroups: ['karpenter.k8s.aws'], resources: ['ec2nodeclasses'], verbs },
    ]),
    ...grant('Role', metadata(NAME, namespace), [
      { apiGroups: [''], resources: ['configmaps'], resourceNames, verbs: ['get'] },
    ]),
    ...grant('Role', metadata(`${NAME}-events`, 'default'), [
      { apiGroups: [''], resources: ['events'], verbs: ['create'] },
    ]),
  ];
}

function container(values: ProvisionerValues, namespace: string): ValueMap {
  const probe = (path: string): ValueMap => ({ httpGet: { path, port: 'http' }, timeoutSeconds: 5 });
  return {
    name: 'provisioner',
    image: values.image,
    args: [
      `--cluster=${values.cluster}`,
      `--namespace=${namespace}`,
      ...(values.region ? [`--region=${values.region}`] : []),
      `--resync=${values.resyncSeconds}`,
      `--grace=${values.graceSeconds}`,
      `--listen=:${PORT}`,
      ...(values.heal ? ['--heal'] : []),
      ...(values.allowNodeReplacement ? ['--allow-node-replacement'] : []),
      ...sorted(values.tags).map(([key, value]) => literal(`--tag=${key}=${value}`)),
    ],
    env: sorted(values.env).map(([name, value]) => ({ name, value: literal(value) })),
    ports: [{ name: 'http', containerPort: PORT }],
    livenessProbe: { ...probe('/healthz'), initialDelaySeconds: 10 },
    readinessProbe: probe('/readyz'),
    resources: values.resources,
    securityContext: { allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
  };
}

function deployment(values: ProvisionerValues, namespace: string): KubeObject {
  const notKarpenters = { matchExpressions: [{ key: LABEL.nodePool, operator: 'DoesNotExist' }] };
  const pod = {
    serviceAccountName: NAME,
    ...(values.imagePullSecrets.length > 0 && { imagePullSecrets: values.imagePullSecrets.map((name) => ({ name })) }),
    securityContext: {
      runAsNonRoot: true,
      runAsUser: USER,
      runAsGroup: USER,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    nodeSelector: values.nodeSelector,
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [notKarpenters] } },
    },
    tolerations: values.tolerations,
    containers: [container(values, namespace)],
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(NAME, namespace),
    spec: {
      replicas: values.replicas,
      selector: { matchLabels: LABELS },
      template: { metadata: { labels: LABELS }, spec: pod },
    },
  };
}

/** There are none while the provisioner is off. */
export function provisionerObjects(lowered: Lowered): KubeObject[] {
  if (!lowered.config.provisioner.enabled) return [];
  const values = provisionerValues(lowered);
  const namespace = lowered.config.terraform.namespace ?? DEFAULT_NAMESPACE;
  return [...access(values, namespace), ...configMaps(values, namespace), deployment(values, namespace)];
}
