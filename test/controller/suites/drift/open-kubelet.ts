// What 1.15 adds to a class, and the spellings of a `kubelet` that is hashed as text.

import type { Json } from '../../../e2e/rig/kube-client.js';
import { edited } from './edits.js';

const of = (name: string, field: string, was: Json, is: Json) => ({
  ...edited(`new-${name}`, { class: { [field]: was } }, { class: { [field]: is } }),
  since: 15,
});
const ofKubelet = (name: string, was: Json, is: Json) => of(name, 'kubelet', was, is);

/** `render` drops a null, and `kubectl create` does not. */
function asWritten(name: string, was: Json, is: Json) {
  const { config, edit, ...scenario } = ofKubelet(name, was, is);
  return { ...scenario, config: { ...config, unchecked: true }, edit: { ...edit, unchecked: true } };
}

const SYSCTLS = ['net.core.somaxconn', 'kernel.msg*'];
const PODS = { maxPods: 20 };
const CPU = { cpu: '100m' };

export const openKubeletScenarios = [
  ofKubelet('field', undefined, { registryPullQPS: 10 }),
  ofKubelet('field-changed', { containerLogMaxSize: '10Mi' }, { containerLogMaxSize: '20Mi' }),
  ofKubelet('field-false', PODS, { ...PODS, serializeImagePulls: false }),
  ofKubelet('field-zero', PODS, { ...PODS, podsPerCore: 0 }),
  ofKubelet('duration', { imageMinimumGCAge: '2m' }, { imageMinimumGCAge: '120s' }),
  ofKubelet('list-order', { allowedUnsafeSysctls: SYSCTLS }, { allowedUnsafeSysctls: SYSCTLS.toReversed() }),
  ofKubelet(
    'key-order',
    { ...PODS, kubeReserved: { ...CPU, memory: '1Gi' } },
    { kubeReserved: { memory: '1Gi', ...CPU }, ...PODS },
  ),
  ofKubelet('empty-map', undefined, { kubeReserved: {} }),
  ofKubelet('empty-list', PODS, { ...PODS, clusterDNS: [] }),
  ofKubelet('emptied', {}, undefined),
  ofKubelet('rendered-null', { kubeReserved: CPU }, { maxPods: null, kubeReserved: { ...CPU, memory: null } }),
  asWritten('null', PODS, { ...PODS, podsPerCore: null }),
  asWritten('only-null', undefined, { maxPods: null }),
  asWritten('nested-null', { logging: { format: 'json' } }, { logging: { format: 'json', verbosity: null } }),
  of('enclave', 'enclaveOptions', undefined, { enabled: true }),
  of('enclave-false', 'enclaveOptions', undefined, { enabled: false }),
  {
    ...edited(
      'new-default-consolidation',
      { pool: { 'disruption.consolidateAfter': '0s' } },
      { pool: { 'disruption.consolidateAfter': undefined } },
    ),
    since: 15,
  },
];
