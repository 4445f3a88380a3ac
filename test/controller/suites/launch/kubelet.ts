// From 1.15 the controller checks `kubelet`, and the API server takes anything.

import { BOTTLEROCKET, type LaunchCase } from './case.js';

const kubelet = (settings: object, fields = {}): LaunchCase => ({
  since: 15,
  nodeClass: { ...fields, kubelet: settings },
});
const sharing = (mode: string): LaunchCase => ({
  since: 15,
  annotations: { 'karpenter.k8s.aws/nvidia-consumable-capacity': mode },
});
const memory = (value: string) => ({ 'memory.available': value });

export const KUBELET: Record<string, LaunchCase> = {
  'field-misspelt': kubelet({ cpuManagerPolcy: 'static' }),
  'field-in-other-case': kubelet({ cpumanagerpolicy: 'static' }),
  'field-known': kubelet({ cpuManagerPolicy: 'static' }),
  'field-mistyped': kubelet({ serializeImagePulls: 'no' }),
  'field-typed': kubelet({ serializeImagePulls: false }),
  'duration-unitless': kubelet({ shutdownGracePeriod: '30' }),
  'duration-with-unit': kubelet({ shutdownGracePeriod: '30s' }),
  'taints-owned': kubelet({ registerWithTaints: [{ key: 'team', effect: 'NoSchedule' }] }),
  'signal-unknown': kubelet({ evictionHard: { 'memory.free': '5%' } }),
  'threshold-over': kubelet({ evictionMinimumReclaim: memory('101%') }),
  'threshold-within': kubelet({ evictionMinimumReclaim: memory('100%'), evictionHard: memory('5%') }),
  'grace-missing': kubelet({ evictionSoft: memory('5%') }),
  'grace-negative': kubelet({ evictionSoft: memory('5%'), evictionSoftGracePeriod: memory('-1m') }),
  'grace-given': kubelet({ evictionSoft: memory('5%'), evictionSoftGracePeriod: memory('1m') }),
  'resource-unknown': kubelet({ kubeReserved: { gpu: '1' } }),
  'resource-known': kubelet({ kubeReserved: { pid: '100' } }),
  'gc-equal': kubelet({ imageGCHighThresholdPercent: 80, imageGCLowThresholdPercent: 80 }),
  'gc-ordered': kubelet({ imageGCHighThresholdPercent: 81, imageGCLowThresholdPercent: 80 }),
  'per-core-negative': kubelet({ podsPerCore: -1 }),
  'family-lacks-field': kubelet({ cpuManagerPolicy: 'static' }, BOTTLEROCKET),
  'family-lacks-per-core': { nodeClass: { ...BOTTLEROCKET, kubelet: { podsPerCore: 4 } } },
  'family-two-addresses': { nodeClass: { ...BOTTLEROCKET, kubelet: { clusterDNS: ['10.0.0.1', '10.0.0.2'] } } },
  'family-one-address': kubelet({ clusterDNS: ['10.0.0.1'] }, BOTTLEROCKET),
  'quantity-misspelt': kubelet({ kubeReserved: { memory: '1GB' } }),
  'quantity-as-number': kubelet({ kubeReserved: { cpu: 1 } }),
  'pods-fraction': kubelet({ maxPods: 1.5 }),
  'header-kept': kubelet({ apiVersion: 'kubelet.config.k8s.io/v1beta1', kind: 'KubeletConfiguration' }),
  'nested-misspelt': kubelet({ logging: { verbosty: 2 } }),
  'nested-known': kubelet({ logging: { verbosity: 2 }, featureGates: { Anything: true } }),
  'custom-takes-any': kubelet(
    { cpuManagerPolicy: 'static' },
    { amiFamily: 'Custom', amiSelectorTerms: [{ id: 'ami-0a1' }] },
  ),
};

/** What depends on the controller's feature gates. */
export const GATED: Record<string, LaunchCase> = {
  'expression-known': kubelet({ maxPods: 'vcpus * 10' }),
  'expression-unknown': kubelet({ maxPods: 'cpus * 10' }),
  'expression-quoted-number': kubelet({ maxPods: '110' }),
  'expression-reserves': kubelet({ kubeReserved: { memory: 'max_pods * 11 + 255' } }),
  'sharing-four': sharing('4'),
  'sharing-unknown': sharing('half'),
  'sharing-disabled': sharing('disabled'),
};
