// The pool that an `AddInstances` call describes.

import { hasErrors, KarpctlError, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { StringMap } from '../../karpenter/types.js';
import type { ValueMap } from '../../base/tree.js';
import { readEntry } from '../file/entry.js';
import type { NomadPool } from '../pool.js';

/** `AddInstancesSpec`, with defaults filled in. */
export interface Spec {
  readonly SecurityGroups: StringMap;
  readonly Subnets: StringMap;
  readonly Ami: StringMap;
  readonly InstanceProfile: string;
  readonly LaunchTemplate?: string | null;
  readonly Requirements: readonly { Key: string; Operator: string; Values: string[] }[];
  readonly Resources: StringMap;
}

/** The scaler writes whole cores with an `m`, as if they were millicores. */
function coresOf(cpu = '0'): number | string {
  return /^\d+m?$/.test(cpu) ? parseInt(cpu, 10) : cpu;
}

/** Reads a spec as the entry of a pool file that it came from, so that both get the same checks. */
export function poolOfSpec(name: string, spec: Spec): NomadPool {
  const { cpu, memory = 0, storage = 0 } = spec.Resources;
  const params: ValueMap = {
    name,
    freqPerCpuCore: 1,
    launchtemplate: spec.LaunchTemplate || null,
    profile: spec.InstanceProfile,
    subnets: spec.Subnets,
    securitygroups: spec.SecurityGroups,
    ami: spec.Ami,
    reqs: spec.Requirements.map(({ Key, Operator, Values }) => ({ Key, Op: Operator || 'In', Values })),
  };
  const value = { cpu: coresOf(cpu), mem: memory, disk: storage, provider: { name: 'karpenter', params } };
  const diagnostics: Diagnostic[] = [];
  const pool = readEntry({ value, locate: () => ({}) }, reportTo(diagnostics));
  if (!pool || hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return { ...pool, needs: { ...pool.needs, coresFrom: undefined } };
}
