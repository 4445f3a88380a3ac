import { codes } from '../analysis/simulate/codes.js';
import { simulate as schedule } from '../analysis/simulate/index.js';
import type { SimulatedNode, Simulation } from '../analysis/simulate/result.js';
import { cached } from '../analysis/simulate/sizes.js';
import { fails } from '../base/diagnostics/collect.js';
import {
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../base/diagnostics/diagnostic.js';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath } from '../base/files/read.js';
import { isIgnored } from '../compiler/check/present.js';
import { workloadDiagnostics } from '../compiler/check/topology/index.js';
import { compile, type Compiled } from '../compiler/compile.js';
import { findConfig } from '../compiler/config/find.js';
import { inputKind } from '../compiler/config/input-kind.js';
import type { CompileOptions } from '../compiler/config/options.js';
import { launchOf } from '../compiler/lower/launch.js';
import { admitted, policyOf } from '../compiler/lower/workloads/policy.js';
import { formatAmount } from '../karpenter/pods/requests.js';
import { readWorkloads } from '../karpenter/pods/workload.js';
import type { StringMap } from '../karpenter/types.js';
import { readWorkloadFiles } from '../sources/workloads.js';
import { misuse } from './codes.js';
import { poolsUnder } from './finding.js';
import type { Host } from './host.js';
import type { SimulateOptions } from './options.js';
import type { SimulationReport } from './results.js';

/** What a config with only a name would give. */
const DEFAULT_POOL = [
  'nodePools.default.enabled=true,ec2NodeClasses.default.enabled=true',
  'global.role=nodes,global.eksDiscovery.enabled=true,global.eksDiscovery.clusterName=cluster',
];

/** A config may also stand among the workloads, as it can for `validate`. */
function sortInputs(
  inputs: readonly string[],
  flag: string | undefined,
): { config?: string | undefined; paths: string[] } {
  const named = inputs.filter((path) => inputKind(path) === 'config');
  const configs = [...(flag === undefined ? [] : [flag]), ...named];
  if (configs.length <= 1) return { config: configs[0], paths: inputs.filter((path) => !named.includes(path)) };
  throw misuse(
    `simulate takes one config, but ${listed(configs.map(displayPath))} are all configs.`,
    "Give one with --config, and name the workloads' files one by one.",
  );
}

/** The rules of pools are off: `validate` is for those, and a pool that cannot launch shows in the result. */
async function compilePools(options: CompileOptions, report: Report, host: Host): Promise<Compiled> {
  const { config } = options;
  if (config !== undefined) return compile(await poolsUnder(options, host));
  if (options.values?.length || findConfig()) return compile(options);
  report(codes.assumed, {
    message: "There is no config, so this uses the chart's default pool.",
    fix: 'Pass --config to use your own pools.',
  });
  return compile({ ...options, set: [...DEFAULT_POOL, ...(options.set ?? [])] });
}

function noWorkloads(paths: readonly string[]): KarpctlError {
  const where = listed(paths.map(displayPath), 'or', 3);
  return failure(codes.noWorkloads, {
    message: where
      ? `There is no Deployment or StatefulSet (apps/v1), Job (batch/v1) or Pod (v1) in ${where}.`
      : 'There is no workload to simulate.',
    fix: 'Name files that hold workloads, or add "workloads" to the values of a config.',
  });
}

export async function simulate(
  options: SimulateOptions,
  host: Host,
): Promise<{ simulation: Simulation; failed: boolean }> {
  const found: Diagnostic[] = [];
  const report = reportTo(found);
  const { config, paths } = sortInputs(options.workloads ?? [], options.config);
  const lowered = await compilePools({ ...options, config, checks: false }, report, host);
  const documents = paths.length > 0 ? readWorkloadFiles(paths, report) : [];
  const input = readWorkloads(paths.length > 0 ? documents : lowered.fleet.workloads, report);
  if (hasErrors(found)) throw new KarpctlError(found);
  if (input.workloads.every(({ kind }) => kind === 'DaemonSet')) throw noWorkloads(paths);

  const policy = policyOf(lowered.fleet, lowered);
  const workloads = input.workloads.map((workload) => admitted(workload, policy));
  const simulation = schedule(workloads, documents, { ...lowered, launch: launchOf(lowered.fleet, lowered) }, report);
  const notes = found.filter((each) => !isIgnored(each, lowered.config));
  const diagnostics = [...lowered.diagnostics, ...workloadDiagnostics(input, lowered), ...notes];
  host.report(diagnostics);
  return { simulation, failed: simulation.unschedulable.length > 0 || fails(diagnostics, options.strict) };
}

export function simulationJson({ zones, nodes, unschedulable, workloads, ignored }: Simulation): SimulationReport {
  const written = (amounts: Iterable<readonly [string, number]>): StringMap =>
    Object.fromEntries([...amounts].map(([name, amount]) => [name, formatAmount(name, amount)]));
  const byType = new Map<SimulatedNode['allocatable'], StringMap>();
  return {
    estimate: true,
    zones: [...zones],
    nodes: nodes.map((node) => ({
      ...node,
      pods: node.pods.map(({ name }) => name),
      daemonSets: [...node.daemonSets],
      taints: [...node.taints],
      requested: written(node.requested),
      allocatable: cached(byType, node.allocatable, () => written(Object.entries(node.allocatable))),
    })),
    unschedulable: [...unschedulable],
    workloads: [...workloads],
    ignored: ignored.map(({ feature, objects }) => ({ feature, objects: [...objects] })),
  };
}
