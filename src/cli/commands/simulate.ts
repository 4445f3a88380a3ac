import { InvalidArgumentError, type Command } from 'commander';
import { isIgnored } from '../../compiler/check/present.js';
import { workloadDiagnostics } from '../../compiler/check/topology/index.js';
import { compile, type Compiled, type CompileOptions } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { inputKind } from '../../compiler/config/input-kind.js';
import { readManifests } from '../../sources/manifests.js';
import { fails } from '../../base/diagnostics/collect.js';
import {
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { readWorkloads } from '../../karpenter/pods/workload.js';
import { codes } from '../../analysis/simulate/codes.js';
import { simulate } from '../../analysis/simulate/index.js';
import { writeJson } from '../../base/json.js';
import { displayPath } from '../../base/files/read.js';
import { codes as cliCodes } from '../codes.js';
import { addCompileOptions, compileOptions, printDiagnostics, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';
import { formatSimulation, simulationJson } from '../views/simulation.js';

interface Flags extends CompileFlags {
  readonly config?: string;
  readonly zones?: string[];
  readonly format: 'text' | 'json';
}

/** What a config with only a name would give. */
const DEFAULT_POOL = [
  'nodePools.default.enabled=true,ec2NodeClasses.default.enabled=true',
  'global.role=nodes,global.eksDiscovery.enabled=true,global.eksDiscovery.clusterName=cluster',
];

function parseZones(text: string): string[] {
  const zones = text.split(',').map((zone) => zone.trim());
  if (zones.includes('')) throw new InvalidArgumentError('Write names between commas, such as eu-west-1a,eu-west-1b.');
  return [...new Set(zones)];
}

/** A config may also stand among the workloads, as it can for `validate`. */
function sortInputs(
  inputs: readonly string[],
  flag: string | undefined,
): { config?: string | undefined; paths: string[] } {
  const named = inputs.filter((path) => inputKind(path) === 'config');
  const configs = [...(flag === undefined ? [] : [flag]), ...named];
  if (configs.length <= 1) return { config: configs[0], paths: inputs.filter((path) => !named.includes(path)) };
  throw failure(cliCodes.usage, {
    message: `simulate takes one config, but ${listed(configs.map(displayPath))} are all configs.`,
    fix: "Give one with --config, and name the workloads' files one by one.",
  });
}

/** The rules of pools are off: `validate` is for those, and a pool that cannot launch shows in the result. */
function compilePools(config: string | undefined, flags: Flags, report: Report): Promise<Compiled> {
  const options: CompileOptions = { ...compileOptions(config, flags), zones: flags.zones, checks: false };
  if (config !== undefined && inputKind(config) === 'manifests') return compile({ ...options, manifests: [config] });
  if (config !== undefined || flags.values || findConfig()) return compile(options);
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

async function action(inputs: readonly string[], flags: Flags, io: Io): Promise<void> {
  const found: Diagnostic[] = [];
  const report = reportTo(found);
  const { config, paths } = sortInputs(inputs, flags.config);
  const lowered = await compilePools(config, flags, report);
  const documents = paths.length > 0 ? readManifests(paths, report) : [];
  const input = readWorkloads(paths.length > 0 ? documents : lowered.fleet.workloads, report);
  if (hasErrors(found)) throw new KarpctlError(found);
  if (input.workloads.every(({ kind }) => kind === 'DaemonSet')) throw noWorkloads(paths);

  const simulation = simulate(input.workloads, documents, lowered, report);
  const notes = found.filter((each) => !isIgnored(each, lowered.config));
  const diagnostics = [...lowered.diagnostics, ...workloadDiagnostics(input, lowered), ...notes];
  printDiagnostics(diagnostics, io);
  io.out.write(
    flags.format === 'json' ? writeJson(simulationJson(simulation)) : formatSimulation(simulation, io.out.paint),
  );
  if (simulation.unschedulable.length > 0 || fails(diagnostics, flags.strict)) io.exitCode = 1;
}

export function define(command: Command, io: Io): void {
  command
    .argument('[workloads...]', "manifests as files, folders or - (default: the config's own workloads)")
    .option('--config <config>', "a config, or manifests of pools and classes (default: the current folder's config)")
    .option('--zones <a,b,c>', "the cluster's zones, in place of the config's", parseZones)
    .addOption(formatOption('text', 'json'))
    .action((inputs: string[], flags: Flags) => action(inputs, flags, io));
  addCompileOptions(command);
  addExamples(
    command,
    'karpctl simulate',
    'karpctl simulate web.yaml daemonsets/ --zones eu-west-1a,eu-west-1b',
    'helm template shop ./chart | karpctl simulate - --config clusters/prod --format json',
  );
}
