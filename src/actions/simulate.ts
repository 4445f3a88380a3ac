import { codes } from '../analysis/simulate/codes.js';
import { simulate as schedule } from '../analysis/simulate/index.js';
import type { SimulatedNode, Simulation } from '../analysis/simulate/result.js';
import { cached } from '../base/cached.js';
import { fails } from '../base/diagnostics/collect.js';
import {
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../base/diagnostics/diagnostic.js';
import type { Located } from '../base/diagnostics/origin.js';
import { listed } from '../base/diagnostics/wording.js';
import { displayPath } from '../base/files/read.js';
import type { ValueMap } from '../base/tree.js';
import { isIgnored } from '../compiler/check/present.js';
import { workloadDiagnostics } from '../compiler/check/topology/index.js';
import { compile, type Compiled } from '../compiler/compile.js';
import { findConfig } from '../compiler/config/find.js';
import { inputKind } from '../compiler/config/input-kind.js';
import type { CompileOptions } from '../compiler/config/options.js';
import { launchOf } from '../compiler/lower/launch.js';
import { lowerManifests } from '../compiler/lower/lower.js';
import { admitted, policyOf } from '../compiler/lower/workloads/policy.js';
import type { ClusterState } from '../karpenter/cluster-state.js';
import { formatAmount } from '../karpenter/pods/requests.js';
import { STORAGE_KINDS } from '../karpenter/pods/volumes.js';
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
async function compilePools(
  options: CompileOptions,
  state: ClusterState | undefined,
  report: Report,
  host: Host,
): Promise<Compiled> {
  const { config } = options;
  if (config !== undefined) return compile(await poolsUnder(options, host));
  if (options.values?.length || findConfig()) return compile(options);
  report(codes.assumed, {
    message: `There is no config, so this uses ${state?.pools ? "the snapshot's pools" : "the chart's default pool"}.`,
    fix: 'Pass --config to use your own pools.',
  });
  const plain = await compile({ ...options, set: [...DEFAULT_POOL, ...(options.set ?? [])] });
  if (!state?.pools) return plain;
  const objects = [...state.pools.filter(({ isDeleting }) => !isDeleting), ...(state.classes ?? [])];
  return { ...plain, ...lowerManifests({ ...plain, config: { ...plain.config, form: 'manifests' } }, objects, report) };
}

/** What a simulation takes for granted where a snapshot lacks a kind. */
const WITHOUT: Readonly<Record<string, string>> = {
  Pod: 'its nodes are empty',
  Node: 'only its NodeClaims run',
  DaemonSet: 'none runs on a new node',
};

async function readCluster(
  { snapshot = [] }: SimulateOptions,
  report: Report,
): Promise<{ state?: ClusterState; storage: readonly Located<ValueMap>[] }> {
  const paths = [snapshot].flat();
  if (paths.length === 0) return { storage: [] };
  const { state, inventory } = (await import('../sources/snapshot.js')).readSnapshot(paths);
  const lacks = (kind: string, assumption: string): void =>
    report(codes.assumed, {
      message: `The snapshot has no ${kind}s, so this assumes that ${assumption}.`,
      fix: 'Save the whole cluster with "karpctl snapshot".',
    });
  for (const [kind, assumption] of Object.entries(WITHOUT)) if (state.unread.includes(kind)) lacks(kind, assumption);
  if (state.pods?.some(({ node, claims }) => !node && claims.some((claim) => !state.volumes?.get(claim)?.terms)))
    lacks('PersistentVolume', 'none ties a pending pod to a zone');
  return { state, storage: STORAGE_KINDS.flatMap((kind) => inventory.of(kind) ?? []) };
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
  const { state, storage } = await readCluster(options, report);
  const lowered = await compilePools({ ...options, config, checks: false }, state, report, host);
  const documents = paths.length > 0 ? readWorkloadFiles(paths, report) : [];
  const input = readWorkloads([...storage, ...(paths.length > 0 ? documents : lowered.fleet.workloads)], report);
  if (hasErrors(found)) throw new KarpctlError(found);
  const isIdle = input.workloads.every(({ kind }) => kind === 'DaemonSet' && !state);
  if (isIdle && (!state || paths.length > 0)) throw noWorkloads(paths);

  const policy = policyOf(lowered.fleet, lowered);
  const workloads = input.workloads.map((workload) => admitted(workload, policy));
  const simulation = schedule(
    workloads,
    documents,
    { ...lowered, launch: launchOf(lowered.fleet, lowered) },
    report,
    state,
  );
  const notes = found.filter((each) => !isIgnored(each, lowered.config));
  const diagnostics = [...lowered.diagnostics, ...workloadDiagnostics(input, lowered), ...notes];
  host.report(diagnostics);
  return { simulation, failed: simulation.unschedulable.length > 0 || fails(diagnostics, options.strict) };
}

export function simulationJson(simulation: Simulation): SimulationReport {
  const { zones, nodes, cost, onRunningNodes = [], unschedulable, workloads, ignored } = simulation;
  const written = (amounts: Iterable<readonly [string, number]>): StringMap =>
    Object.fromEntries(
      [...amounts]
        .filter(([, amount]) => amount !== Infinity)
        .map(([name, amount]) => [name, formatAmount(name, amount)]),
    );
  const byType = new Map<SimulatedNode['allocatable'], StringMap>();
  return {
    estimate: true,
    zones: [...zones],
    nodes: nodes.map((node) => ({
      ...node,
      hourlyPrice: node.hourlyPrice ?? null,
      pods: node.pods.map(({ name }) => name),
      daemonSets: [...node.daemonSets],
      taints: [...node.taints],
      requested: written(node.requested),
      allocatable: cached(byType, node.allocatable, () => written(Object.entries(node.allocatable))),
    })),
    monthlyCost: cost.monthly ?? null,
    monthlyCostAtMost: cost.monthlyAtMost ?? null,
    prices: [...cost.sources],
    onRunningNodes: [...onRunningNodes],
    unschedulable: [...unschedulable],
    workloads: [...workloads],
    ignored: ignored.map(({ feature, objects }) => ({ feature, objects: [...objects] })),
  };
}
