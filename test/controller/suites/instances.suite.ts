// Pools and classes in a region with every instance type. Each pod asks for nothing, so it rules no type out.

import type { Json } from '../../e2e/rig/kube-client.js';
import { DISCOVERY, RELEASES } from '../../e2e/rig/living/world.js';
import type { Scenario, Suite } from '../scenario.js';
import * as families from './launch/case.js';
import { nodeClass, nodePool, pod, requirement, type Fields } from './objects.js';

const aws = (label: string, operator: string, ...values: string[]) =>
  requirement(`karpenter.k8s.aws/instance-${label}`, operator, ...values);
const ARM = requirement('kubernetes.io/arch', 'In', 'arm64');
const SMALL = aws('cpu', 'Lt', '3');
const HUGE = aws('cpu', 'Gt', '127');

// The controller caches offerings by a class's subnets and not by its AMI family, so classes with the same subnets share
// the verdict on a1 of whichever came first. One more subnet keeps these families apart from AL2023.
const APART = { subnetSelectorTerms: [{ tags: DISCOVERY }, { id: 'subnet-0a2' }] };
const BOTTLEROCKET = { ...families.BOTTLEROCKET, ...APART };
const WINDOWS = { ...families.WINDOWS, ...APART };

function offer(name: string, requirements: Json[], classFields: Fields = {}, since?: number): Scenario {
  const documents = [nodeClass(name, classFields), nodePool(name, { 'template.spec.requirements': requirements })];
  return { name, since, config: { documents }, workloads: [pod('app', name, {}, {})] };
}

const INTERFACES = [
  { networkCardIndex: 0, deviceIndex: 0, interfaceType: 'interface' },
  { networkCardIndex: 0, deviceIndex: 1, interfaceType: 'efa-only' },
];

export const suite: Suite = {
  name: 'instances',
  runs: ['1.15.0', '1.14.4'],
  // Only the classes of AL2023.
  samples: { '1.14.4': /^(?!(by-gpu|by-accelerator|spot-arm|windows-small|many-pods)$)/ },
  keepsOfferings: true,
  scenarios: [
    offer('any-type', []),
    offer('by-category', [aws('category', 'NotIn', 'c', 'm', 'r'), aws('generation', 'Gt', '2')]),
    offer('by-generation', [aws('generation', 'Lt', '5')]),
    offer('by-size', [aws('size', 'In', 'nano', 'micro', 'medium', 'metal', 'metal-24xl')]),
    offer('by-memory', [
      aws('memory', 'Gte', '16384'),
      aws('memory', 'Lte', '16384'),
      aws('local-nvme', 'DoesNotExist'),
    ]),
    offer('by-disk', [aws('local-nvme', 'Gt', '7000')], { instanceStorePolicy: 'RAID0' }),
    offer('by-maker', [aws('cpu-manufacturer', 'In', 'amd'), aws('cpu-sustained-clock-speed-mhz', 'Gt', '3500')]),
    offer('by-hypervisor', [
      aws('hypervisor', 'NotIn', 'nitro'),
      aws('encryption-in-transit-supported', 'In', 'false'),
    ]),
    offer('by-network', [aws('network-bandwidth', 'Gt', '49999')]),
    offer('by-ebs', [aws('ebs-bandwidth', 'Lt', '2500')]),
    offer('by-flex', [aws('capability-flex', 'In', 'true')]),
    offer('by-gpu', [aws('gpu-manufacturer', 'Exists'), aws('gpu-memory', 'Gt', '10000')], BOTTLEROCKET),
    offer('by-gpu-count', [aws('gpu-count', 'Lt', '2')]),
    offer('by-accelerator', [aws('accelerator-name', 'Exists')], BOTTLEROCKET),
    offer('by-zone', [requirement('topology.kubernetes.io/zone', 'In', 'eu-west-1c'), HUGE]),
    offer('by-zone-id', [
      requirement('topology.k8s.aws/zone-id', 'In', 'euw1-az3'),
      aws('category', 'In', 'g', 'p', 'x'),
    ]),
    offer('spot-arm', [ARM, SMALL, requirement('karpenter.sh/capacity-type', 'In', 'spot')], BOTTLEROCKET),
    offer('al2023-arm', [ARM, aws('category', 'In', 'a', 'g', 't')]),
    offer('windows-small', [aws('cpu', 'Lt', '5'), aws('category', 'NotIn', 'c', 'm', 'r')], WINDOWS),
    offer('much-reserved', [SMALL], { kubelet: { kubeReserved: { memory: '3Gi' }, systemReserved: { cpu: '1' } } }),
    offer('many-pods', [SMALL], {
      ...BOTTLEROCKET,
      kubelet: { maxPods: 250, evictionHard: { 'memory.available': '15%' } },
    }),
    offer('pinned-image', [HUGE], { amiSelectorTerms: [{ alias: `al2023@${RELEASES.eks[0]}` }] }),
    offer('efa-interfaces', [aws('cpu', 'Lt', '65')], { networkInterfaces: INTERFACES }, 11),
    offer('tracked-connections', [aws('generation', 'Lt', '6')], { connectionTracking: { udpTimeout: 40 } }, 13),
    offer('nested-virtualization', [], { cpuOptions: { nestedVirtualization: 'enabled' } }, 13),
    offer('with-enclaves', [aws('cpu', 'Lt', '5')], { enclaveOptions: { enabled: true } }, 15),
  ],
};
