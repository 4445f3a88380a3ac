import { AMI_TRAITS } from '../karpenter/ami.js';
import { stockLabel } from '../karpenter/auto-mode.js';
import { has } from '../karpenter/features.js';
import { isWellKnownLabel, LABEL } from '../karpenter/labels.js';
import type { StringMap } from '../karpenter/types.js';
import { byText } from '../base/tree.js';
import { nameParts, type Device, type InstanceType } from './instance-type.js';
import type { NodeSettings } from './settings.js';

/** A type with several models of a device gets no label for any. */
function only(devices: readonly Device[] | undefined): Device | undefined {
  return devices?.length === 1 ? devices[0] : undefined;
}

export function gpuOf(type: InstanceType): Device | undefined {
  return only(type.gpus);
}

/** Karpenter 1.0 does not read EC2's Neuron data. It knows trn1 by name, and calls its chips Inferentia. */
export function acceleratorOf(type: InstanceType, minor: number): Device | undefined {
  if (has(minor, 'neuronInfo')) return only(type.neurons ?? type.inferenceAccelerators);
  const trainium = type.name.startsWith('trn1') ? only(type.neurons) : undefined;
  return trainium ? { ...trainium, name: 'inferentia' } : only(type.inferenceAccelerators);
}

type NameLabel = (name: string) => string | undefined;

/** A table lists each family's types together, so a label that they share is worked out once for all of them. */
function perFamily(valueOf: NameLabel): NameLabel {
  let prefix = '';
  let value: string | undefined;
  return (name) => {
    if (prefix && name.startsWith(prefix)) return value;
    prefix = name.slice(0, name.indexOf('.') + 1);
    return (value = valueOf(name));
  };
}

/** The labels that a name alone decides. */
export const NAME_LABELS: ReadonlyMap<string, NameLabel> = new Map<string, NameLabel>([
  [LABEL.instanceType, (name) => name],
  [LABEL.size, (name) => nameParts(name).size],
  [LABEL.family, perFamily((name) => nameParts(name).family)],
  [LABEL.category, perFamily((name) => nameParts(name).category)],
  [LABEL.generation, perFamily((name) => nameParts(name).generation)],
  [LABEL.flex, perFamily((name) => String(/^[^.]*-flex/.test(name)))],
]);

type LabelOf = (type: InstanceType, minor: number) => string | undefined;

/** The labels that a type decides, whatever its class, zone and price. A type may lack some. */
export const TYPE_LABELS: ReadonlyMap<string, LabelOf> = new Map<string, LabelOf>([
  ...[...NAME_LABELS].map(([key, valueOf]): [string, LabelOf] => [key, (type) => valueOf(type.name)]),
  [LABEL.arch, (type) => type.arch],
  [LABEL.cpu, (type) => String(type.vcpus)],
  [LABEL.cpuManufacturer, (type) => type.cpuManufacturer],
  [LABEL.cpuClockSpeed, (type) => String(type.clockMhz)],
  [LABEL.memory, (type) => String(type.memoryMiB)],
  [LABEL.hypervisor, (type) => type.hypervisor],
  [LABEL.encryptionInTransit, (type) => String(type.features.has('encryption-in-transit'))],
  [LABEL.localNvme, (type) => (type.features.has('nvme') ? type.localDiskGB?.toString() : undefined)],
  [LABEL.ebsBandwidth, (type) => type.ebsMbps?.toString()],
  [LABEL.networkBandwidth, (type) => type.networkMbps?.toString()],
  [LABEL.gpuName, (type) => gpuOf(type)?.name],
  [LABEL.gpuManufacturer, (type) => gpuOf(type)?.manufacturer],
  [LABEL.gpuCount, (type) => gpuOf(type)?.count.toString()],
  [LABEL.gpuMemory, (type) => gpuOf(type)?.memoryMiB?.toString()],
  [LABEL.acceleratorName, (type, minor) => acceleratorOf(type, minor)?.name],
  [LABEL.acceleratorManufacturer, (type, minor) => acceleratorOf(type, minor)?.manufacturer],
  [LABEL.acceleratorCount, (type, minor) => acceleratorOf(type, minor)?.count.toString()],
]);

export function isTypeLabel(key: string, settings: Pick<NodeSettings, 'isAutoMode'>): boolean {
  return TYPE_LABELS.has(stockLabel(key, settings));
}

/** The labels that every node of a type and class has, by key. A launch adds its zone, capacity type and pool. */
export function typeLabels(type: InstanceType, settings: NodeSettings): StringMap {
  const { family, minor } = settings;
  const { os, windowsBuild } = AMI_TRAITS[family ?? 'Custom'];
  const labels: [string, string | undefined][] = [
    [LABEL.os, os],
    [LABEL.windowsBuild, windowsBuild],
  ];
  for (const [key, valueOf] of TYPE_LABELS)
    if (isWellKnownLabel(key, minor)) labels.push([stockLabel(key, settings), valueOf(type, minor)]);
  return Object.fromEntries(
    labels.filter((label): label is [string, string] => label[1] !== undefined).sort(([a], [b]) => byText(a, b)),
  );
}
