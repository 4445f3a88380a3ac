// karpctl as a library. All that this file exports keeps working in every later release.
// Each action is loaded when it is first called, since some bring large dependencies.

import { impactJson } from './actions/diff/json.js';
import { refuseSet } from './actions/environments.js';
import { describeTurn } from './actions/fleet/turn.js';
import { findingsOf } from './actions/fleet/survey.js';
import { reporter } from './actions/host.js';
import { call, CompileError, type CallerHost as Host, type Reported } from './actions/library.js';
import type {
  AmiOptions,
  ApplyOptions,
  DestroyOptions,
  DiffOptions,
  EnvironmentOptions,
  ExplainOptions,
  ImportConfigOptions,
  InstancesOptions,
  PlanOptions,
  ProjectOptions,
  SimulateOptions,
  SnapshotOptions,
  StatusOptions,
  ValidateOptions,
  WhyOptions,
} from './actions/options.js';
import type {
  AdoptedRelease,
  AmiReport,
  DiffReport,
  ExplanationReport,
  FleetPlanReport,
  FleetReport,
  ImportReport,
  InstancesReport,
  PlanReport,
  SimulationReport,
  SnapshotReport,
  TeardownReport,
  WhyReport,
} from './actions/results.js';
import { diagnosticJson, type DiagnosticJson as Diagnostic } from './base/diagnostics/json.js';
import { analyze } from './compiler/compile.js';
import { defaultOutputFolder } from './compiler/config/find.js';
import { fleetManifests } from './compiler/emit/manifests.js';
import type { OutputFile } from './compiler/emit/output.js';
import type { Status } from './deploy/status-report.js';
import type { KubeObject } from './karpenter/types.js';

export type * from './actions/options.js';
export type * from './actions/results.js';
export type { EC2NodeClass, KubeObject, NodePool } from './karpenter/types.js';
export { CompileError, type Diagnostic, type Host, type OutputFile, type Status };

export interface Compilation {
  /** Warnings and notes. */
  readonly diagnostics: readonly Diagnostic[];
  /** What `render --stdout` prints, with a placeholder for each sensitive value. */
  readonly objects: readonly KubeObject[];
  /** The files that `render` would write into `folder`, by default `karpctl.out` beside the config. It writes nothing. */
  readonly files: (folder?: string) => Promise<readonly OutputFile[]>;
}

/** A result that can be bad news. */
interface Judged extends Reported {
  /** The command would exit with 1. */
  failed: boolean;
}

export interface DiffResult extends DiffReport, Judged {}
export interface SimulateResult extends SimulationReport, Judged {}
export interface InstancesResult extends InstancesReport, Judged {}
export interface AmiResult extends AmiReport, Judged {}
export interface ExplainResult extends ExplanationReport, Reported {}
export interface ImportResult extends ImportReport, Reported {}
export interface PlanResult extends PlanReport, Judged {}
export interface DestroyResult extends TeardownReport, Reported {}
export interface StatusResult extends Status, Reported {}
export interface SnapshotResult extends SnapshotReport, Reported {}
export interface WhyResult extends WhyReport, Reported {}
export interface ApplyResult extends PlanReport {
  adopted: AdoptedRelease[];
}

export interface PlanEachResult extends FleetPlanReport, Reported {}
export interface StatusEachResult extends FleetReport<Status>, Reported {}
/** A roll-out that went through. One that stops throws. */
export interface RollOutResult<Result> extends Reported {
  environments: { environment: string; result: Result }[];
}

/** Every problem of a config, of `paths` or of `manifests`. It does not throw for anything that a user wrote. */
export async function validate(options: ValidateOptions = {}): Promise<Diagnostic[]> {
  const action = await import('./actions/validate/index.js');
  const { annotated } = await import('./actions/validate/result.js');
  return annotated(await action.validate(options)).map(diagnosticJson);
}

/** Compiles a config, with all checks. Throws a `CompileError` where `render` would fail. */
export async function compile(options: ProjectOptions = {}): Promise<Compilation> {
  const { compilation, diagnostics } = await analyze(options);
  if (!compilation) throw new CompileError(diagnostics.map(diagnosticJson));
  return {
    diagnostics: diagnostics.map(diagnosticJson),
    objects: structuredClone(Object.values(fleetManifests(compilation)).flat()),
    async files(folder = defaultOutputFolder(compilation.config)) {
      const { renderOutput } = await import('./compiler/emit/render.js');
      return (await call(undefined, (host) => renderOutput(compilation, folder, reporter(host)))).files;
    },
  };
}

/** What a change does to nodes, offline. */
export function diff(options: DiffOptions, caller?: Host): Promise<DiffResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/diff/index.js');
    const impact = await action.diff(options, host);
    const errors = [...action.refusalErrors(impact), ...action.gateErrors(impact, options.failOn)];
    const warnings = action.rehearsalDiagnostics(impact, options);
    host.report([...warnings, ...errors]);
    return { ...impactJson(impact), failed: errors.length > 0 || (options.strict === true && warnings.length > 0) };
  });
}

/** The nodes that workloads would get in an empty cluster. */
export function simulate(options: SimulateOptions = {}, caller?: Host): Promise<SimulateResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/simulate.js');
    const { simulation, failed } = await action.simulate(options, host);
    return { ...action.simulationJson(simulation), failed };
  });
}

/** The instance types that pools can launch. */
export function instances(options: InstancesOptions = {}, caller?: Host): Promise<InstancesResult> {
  return call(caller, async (host) => {
    const found = await (await import('./actions/instances/index.js')).instances(options, host);
    return { ...(await import('./actions/instances/json.js')).instancesJson(found), failed: found.failed };
  });
}

/** Each class's AMI beside AWS's newest release. With `write`, it pins them in the user's files. */
export function ami(options: AmiOptions = {}, caller?: Host): Promise<AmiResult> {
  return call(caller, async (host) => (await import('./actions/ami/index.js')).ami(options, host));
}

/** Every layer that touched a value, and the winner. */
export function explain(options: ExplainOptions, caller?: Host): Promise<ExplainResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/explain.js');
    return action.explanationJson(await action.explain(options, host));
  });
}

/** Writes a config from manifests or a cluster. */
export function importConfig(options: ImportConfigOptions, caller?: Host): Promise<ImportResult> {
  return call(caller, async (host) => (await import('./actions/import/index.js')).importConfig(options, host));
}

/** Renders the output folder, and says what an apply would do to AWS and to live nodes. */
export function plan(options: PlanOptions = {}, caller?: Host): Promise<PlanResult> {
  return call(caller, async (host) => {
    refuseSet(options, 'plan');
    const { planJson } = await import('./actions/deploy/json.js');
    const planned = await (await import('./actions/deploy/plan.js')).plan(options, { ...host, show: () => undefined });
    return { ...planJson(planned), failed: planned.failed };
  });
}

function recordAdoption(
  adopted: AdoptedRelease[],
  host: { progress(line: string): void },
): (taken: AdoptedRelease) => void {
  return ({ name, namespace, record, backup }) => {
    adopted.push({ name, namespace, record, backup });
    host.progress(`The release ${namespace}/${name} is backed up in ${backup}.`);
  };
}

/** Plans, asks the host unless `autoApprove` is set, and applies. It returns the plan that it carried out. */
export function apply(options: ApplyOptions = {}, caller?: Host<PlanReport>): Promise<ApplyResult> {
  return call(caller, async (host, show) => {
    refuseSet(options, 'apply');
    const { planJson } = await import('./actions/deploy/json.js');
    const action = await import('./actions/deploy/apply.js');
    const adopted: AdoptedRelease[] = [];
    const applied = await action.apply(options, {
      ...host,
      show: (shown) => show(planJson(shown)),
      onTaken: recordAdoption(adopted, host),
    });
    return { ...planJson(applied), adopted };
  });
}

/** Removes everything, in the safe order. It asks the host unless `autoApprove` is set. */
export function destroy(options: DestroyOptions = {}, caller?: Host<TeardownReport>): Promise<DestroyResult> {
  return call(caller, async (host, show) => {
    refuseSet(options, 'destroy');
    const action = await import('./actions/deploy/destroy.js');
    return action.destroy(options, { ...host, show: ({ report }) => show(report) });
  });
}

/** The live pools, their nodes and hand edits. */
export function status(options: StatusOptions = {}, caller?: Host): Promise<StatusResult> {
  return call(caller, async (host) => {
    refuseSet(options, 'status');
    return (await import('./actions/status.js')).status(options, host);
  });
}

/** What a rehearsal needs of the cluster, with no secret, environment value or command line. */
export function snapshot(options: SnapshotOptions = {}, caller?: Host): Promise<SnapshotResult> {
  return call(caller, async (host) => (await import('./actions/snapshot.js')).snapshot(options, host));
}

/** Why a pod is pending, or why a node has drifted and what keeps it. */
export function why(options: WhyOptions, caller?: Host): Promise<WhyResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/why.js');
    return action.whyJson(await action.why(options, host));
  });
}

/** The environments that a set names, in its order, by default all. Any other function takes each as its `env`. */
export async function environments(options: ProjectOptions & EnvironmentOptions = {}): Promise<string[]> {
  const { eachEnvironment } = await import('./actions/compiling.js');
  const { names } = await call(undefined, async () => ({
    names: (await eachEnvironment(options)).map(({ env }) => env),
  }));
  return names;
}

/** `plan` for a set of environments, by default all, a few at a time. One that fails hides no other. */
export function planEach(options: PlanOptions & EnvironmentOptions = {}, caller?: Host): Promise<PlanEachResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/fleet/plan.js');
    const outcomes = await action.planEach(options, host);
    host.report(findingsOf(outcomes));
    return action.fleetPlanJson(outcomes);
  });
}

/** `status` for a set of environments, by default all, a few at a time. One that fails hides no other. */
export function statusEach(options: StatusOptions & EnvironmentOptions = {}, caller?: Host): Promise<StatusEachResult> {
  return call(caller, async (host) => {
    const action = await import('./actions/fleet/status.js');
    const outcomes = await action.statusEach(options, host);
    host.report(findingsOf(outcomes));
    return action.fleetStatusJson(outcomes);
  });
}

/** `apply` for `envs` in their order, or for `allEnvs`. It asks for each, and throws at the first that fails. */
export function applyEach(
  options: ApplyOptions & EnvironmentOptions,
  caller?: Host<PlanReport>,
): Promise<RollOutResult<ApplyResult>> {
  return call(caller, async (host, show) => {
    const { planJson } = await import('./actions/deploy/json.js');
    const action = await import('./actions/fleet/apply.js');
    const adopted: AdoptedRelease[] = [];
    const done: RollOutResult<ApplyResult>['environments'] = [];
    await action.applyEach(options, {
      ...host,
      show: (shown) => show(planJson(shown)),
      onTaken: recordAdoption(adopted, host),
      onStart: (turn) => host.progress(describeTurn(turn)),
      onDone: ({ environment }, applied) =>
        done.push({ environment, result: { ...planJson(applied), adopted: adopted.splice(0) } }),
    });
    return { environments: done };
  });
}

/** `destroy` for `envs` in their order, or for `allEnvs`. It asks for each, and throws at the first that fails. */
export function destroyEach(
  options: DestroyOptions & EnvironmentOptions,
  caller?: Host<TeardownReport>,
): Promise<RollOutResult<TeardownReport>> {
  return call(caller, async (host, show) => {
    const action = await import('./actions/fleet/apply.js');
    const done = await action.destroyEach(options, {
      ...host,
      show: ({ report }) => show(report),
      onStart: (turn) => host.progress(describeTurn(turn)),
      onDone: () => undefined,
    });
    return { environments: done };
  });
}
