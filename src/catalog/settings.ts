import { ifKnown } from '../base/gaps.js';
import { holdsUnknown } from '../base/unknown.js';
import { effectiveAmiFamily } from '../karpenter/ami.js';
import { autoModeClassOf, BUILT_IN_CLASS, type AutoModeClassSpec } from '../karpenter/auto-mode.js';
import type { PlacementGroup } from '../karpenter/placement.js';
import type { AmiFamily, EC2NodeClassSpec, KubeObject, NodePool } from '../karpenter/types.js';
import { karpenterVersion, NEWEST_MINOR } from '../karpenter/version.js';
import type { Located } from '../base/diagnostics/origin.js';
import { getPath, type Value, type ValueMap, withPath } from '../base/tree.js';

export const DEFAULT_VM_MEMORY_OVERHEAD = 0.075;

/** The controller's settings that change what it expects of a node. */
export interface ControllerSettings {
  /** The share of memory that the hypervisor and kernel are assumed to take. */
  readonly vmMemoryOverhead: number;
  readonly reservedEnis: number;
}

/** Everything besides the type itself that decides a node's labels and resources. */
export interface NodeSettings extends ControllerSettings {
  readonly minor: number;
  /** For what changed in a patch release. The default is the newest patch of `minor`. */
  readonly release: string;
  readonly spec: Partial<EC2NodeClassSpec>;
  /** Absent where no class tells it. Then any `os` passes, and resources are those of a custom image. */
  readonly family: AmiFamily | undefined;
  /** Of the class's placement group, where that is known. */
  readonly placementStrategy: PlacementGroup['strategy'] | undefined;
  /** The nodes are those of EKS Auto Mode, which has labels and limits of its own. */
  readonly isAutoMode?: boolean | undefined;
}

function amount(value: Value | undefined): number | undefined {
  const number = typeof value === 'number' || (typeof value === 'string' && value.trim() !== '') ? Number(value) : NaN;
  return Number.isFinite(number) && number >= 0 ? number : undefined;
}

/** A variable of the controller's `controller.env`. It comes last in the pod, so it wins over a setting. */
export function envValue(env: Value | undefined, variable: string): Value | undefined {
  return Array.isArray(env)
    ? getPath(
        env.findLast((each) => getPath(each, ['name']) === variable),
        ['value'],
      )
    : undefined;
}

/** Whether the controller's values let a pool that has no room remove a drifted node before it launches the new one. */
export function terminatesFirst(values: ValueMap | undefined): boolean {
  const gates = envValue(getPath(values, ['controller', 'env']), 'FEATURE_GATES');
  if (typeof gates === 'string') return /\bTerminateFirstDrift=true\b/.test(gates);
  const gate = getPath(values, ['settings', 'featureGates', 'terminateFirstDrift']);
  return gate === true || gate === 'true';
}

/** The chart drops a setting that is the number 0. */
function controllerSetting(layers: readonly ValueMap[], setting: string, variable: string): number | undefined {
  const last = (...path: string[]): Value | undefined =>
    layers.map((values) => getPath(values, path)).findLast((value) => value !== undefined);
  return amount(envValue(last('controller', 'env'), variable)) ?? amount(last('settings', setting) || undefined);
}

/** Reads the values of the controller's release, lowest layer first. */
export function controllerSettings(...layers: readonly ValueMap[]): ControllerSettings {
  return {
    vmMemoryOverhead:
      controllerSetting(layers, 'vmMemoryOverheadPercent', 'VM_MEMORY_OVERHEAD_PERCENT') ?? DEFAULT_VM_MEMORY_OVERHEAD,
    reservedEnis: Math.floor(controllerSetting(layers, 'reservedENIs', 'RESERVED_ENIS') ?? 0),
  };
}

/** The settings of a class, or of none. What `others` leaves out is the newest Karpenter's default. */
export function nodeSettings(
  spec: Partial<EC2NodeClassSpec> | undefined,
  others: Partial<Omit<NodeSettings, 'spec' | 'family'>> = {},
): NodeSettings {
  const minor = others.minor ?? NEWEST_MINOR;
  return {
    minor,
    release: others.release ?? karpenterVersion(minor).release,
    vmMemoryOverhead: others.vmMemoryOverhead ?? DEFAULT_VM_MEMORY_OVERHEAD,
    reservedEnis: others.reservedEnis ?? 0,
    placementStrategy: others.placementStrategy,
    spec:
      spec && holdsUnknown(spec.networkInterfaces) ? withPath(spec, ['networkInterfaces'], undefined) : (spec ?? {}),
    family: spec && ifKnown(() => effectiveAmiFamily(spec)),
  };
}

/** Auto Mode's nodes run a Bottlerocket. With a class that is neither given nor built in, their disk is unknown. */
export function autoModeSettings(pool: NodePool, objects: readonly Located<KubeObject>[] | undefined): NodeSettings {
  const nodeClass = autoModeClassOf(pool, objects);
  const isBuiltIn = !nodeClass && pool.spec.template.spec.nodeClassRef.name === BUILT_IN_CLASS;
  const given = (isBuiltIn ? {} : nodeClass?.value.spec) as AutoModeClassSpec | undefined;
  const volumeSize = given && ifKnown(() => given.ephemeralStorage?.size ?? '80Gi');
  const reservations = given?.capacityReservationSelectorTerms;
  const spec: Partial<EC2NodeClassSpec> = {
    amiFamily: 'Bottlerocket',
    blockDeviceMappings: [{ rootVolume: true, ebs: { ...(volumeSize && { volumeSize }) } }],
    ...(reservations && { capacityReservationSelectorTerms: reservations }),
  };
  return { ...nodeSettings(volumeSize && !holdsUnknown(volumeSize) ? spec : undefined), isAutoMode: true };
}
