// Karpenter decodes `settings.kubernetes` into a struct of its own and writes that back, so other keys are lost.

import { isAtLeast, type KarpenterRelease } from '../features.js';
import type { Kubelet } from '../types.js';

/** What a setting must be. A list or a table holds items of one shape. `fields` is a struct, with keys in lower case. */
export type Shape =
  | 'text'
  | 'integer'
  | 'boolean'
  | { readonly list: Shape }
  | { readonly table: Shape }
  | { readonly fields: Readonly<Record<string, Shape>> };

export interface KubernetesSetting {
  readonly shape: Shape;
  /** The first Karpenter release that keeps it. */
  readonly since?: KarpenterRelease;
  /** What replaces it: Karpenter's own value, or this field of the class's `kubelet` where that is set. */
  readonly replacedBy?: 'karpenter' | keyof Kubelet;
}

const TEXTS: Shape = { list: 'text' };
const TEXT_TABLE: Shape = { table: 'text' };
const tablesOf = (fields: Record<string, Shape>): Shape => ({ table: { fields } });

/** The one other part of `settings` that Karpenter decodes. */
export const BOOTSTRAP_COMMANDS: KubernetesSetting = {
  shape: tablesOf({ commands: { list: TEXTS }, mode: 'text', essential: 'boolean' }),
  since: '1.1.0',
};

/** Parts of `settings` that Karpenter passes on as they are, in the shapes of Bottlerocket's own models. */
export const HOST_SETTINGS: ReadonlyMap<string, Shape> = new Map<string, Shape>([
  [
    'kernel',
    {
      fields: { lockdown: 'text', sysctl: TEXT_TABLE, modules: tablesOf({ allowed: 'boolean', autoload: 'boolean' }) },
    },
  ],
  ['host-containers', tablesOf({ source: 'text', enabled: 'boolean', superpowered: 'boolean', 'user-data': 'text' })],
  ['bootstrap-containers', tablesOf({ source: 'text', mode: 'text', essential: 'boolean', 'user-data': 'text' })],
]);

export const KUBERNETES_SETTINGS: ReadonlyMap<string, KubernetesSetting> = new Map(
  Object.entries<KubernetesSetting>({
    'allowed-unsafe-sysctls': { shape: TEXTS },
    'api-server': { shape: 'text', replacedBy: 'karpenter' },
    'cloud-provider': { shape: 'text' },
    'cluster-certificate': { shape: 'text', replacedBy: 'karpenter' },
    'cluster-dns-ip': { shape: 'text', replacedBy: 'clusterDNS' },
    'cluster-domain': { shape: 'text' },
    'cluster-name': { shape: 'text', replacedBy: 'karpenter' },
    'container-log-max-files': { shape: 'integer' },
    'container-log-max-size': { shape: 'text' },
    'container-log-max-workers': { shape: 'integer', since: '1.6.0' },
    'container-log-monitor-interval': { shape: 'text', since: '1.6.0' },
    'cpu-cfs-quota-enforced': { shape: 'boolean', replacedBy: 'cpuCFSQuota' },
    'cpu-manager-policy': { shape: 'text' },
    'cpu-manager-policy-options': { shape: TEXTS, since: '1.9.0' },
    'cpu-manager-reconcile-period': { shape: 'text' },
    'credential-providers': {
      shape: tablesOf({
        enabled: 'boolean',
        'cache-duration': 'text',
        'image-patterns': TEXTS,
        environment: TEXT_TABLE,
      }),
    },
    'device-ownership-from-security-context': { shape: 'boolean', since: '1.2.2' },
    'event-burst': { shape: 'integer' },
    'event-qps': { shape: 'integer' },
    'eviction-hard': { shape: TEXT_TABLE, replacedBy: 'evictionHard' },
    'eviction-max-pod-grace-period': { shape: 'integer', since: '1.5.0', replacedBy: 'evictionMaxPodGracePeriod' },
    'eviction-soft': { shape: TEXT_TABLE, since: '1.5.0', replacedBy: 'evictionSoft' },
    'eviction-soft-grace-period': { shape: TEXT_TABLE, since: '1.5.0', replacedBy: 'evictionSoftGracePeriod' },
    'hostname-override-source': { shape: 'text', since: '1.9.0' },
    'ids-per-pod': { shape: 'integer', since: '1.9.0' },
    'image-gc-high-threshold-percent': { shape: 'text', replacedBy: 'imageGCHighThresholdPercent' },
    'image-gc-low-threshold-percent': { shape: 'text', replacedBy: 'imageGCLowThresholdPercent' },
    'kube-api-burst': { shape: 'integer' },
    'kube-api-qps': { shape: 'integer' },
    'kube-reserved': { shape: TEXT_TABLE, replacedBy: 'kubeReserved' },
    'log-level': { shape: 'integer', since: '1.9.0' },
    // Karpenter gives `kubelet.maxPods` a value of its own where the class has none.
    'max-pods': { shape: 'integer', replacedBy: 'karpenter' },
    'memory-manager-policy': { shape: 'text', since: '1.10.0' },
    'memory-manager-reserved-memory': {
      shape: tablesOf({ enabled: 'boolean', memory: 'text', 'hugepages-2mi': 'text', 'hugepages-1gi': 'text' }),
      since: '1.15.0',
    },
    'node-labels': { shape: TEXT_TABLE },
    'node-taints': { shape: { table: TEXTS }, replacedBy: 'karpenter' },
    'pod-pids-limit': { shape: 'integer' },
    'registry-burst': { shape: 'integer' },
    'registry-qps': { shape: 'integer' },
    'seccomp-default': { shape: 'boolean' },
    'server-tls-bootstrap': { shape: 'boolean' },
    'shutdown-grace-period': { shape: 'text' },
    'shutdown-grace-period-for-critical-pods': { shape: 'text' },
    'single-process-oom-kill': { shape: 'boolean', since: '1.5.0' },
    'static-pods': { shape: tablesOf({ enabled: 'boolean', manifest: 'text' }) },
    'system-reserved': { shape: TEXT_TABLE, replacedBy: 'systemReserved' },
    'topology-manager-policy': { shape: 'text' },
    'topology-manager-policy-options': {
      shape: { fields: { 'prefer-closest-numa-nodes': 'boolean', 'max-allowable-numa-nodes': 'integer' } },
      since: '1.13.0',
    },
    'topology-manager-scope': { shape: 'text' },
  }),
);

/** Whether a release, such as `1.14.1`, passes a setting on to the node. */
export function keepsSetting({ since = '1.0.0' }: KubernetesSetting, release: string): boolean {
  return isAtLeast(release, since);
}
