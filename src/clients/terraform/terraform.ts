import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { Redactor } from '../../base/secrets.js';
import { codes } from './codes.js';
import type { Engine } from './engine.js';
import { engineFailure, isAbsent, leftStateUnsaved, needsInit } from './failures.js';
import { parsePlan, parseState, type TerraformPlan, type TerraformState } from './plan-json.js';
import { runToEnd, type ProcessOutcome } from './process.js';

/** Holds the `import` blocks of one plan, and exists only while that plan is made. */
export const IMPORTS_FILE = 'karpctl-imports.tf.json';

/** Where the state is without a backend. The file of this name in `.terraform` says which backend there is. */
export const STATE_FILE = 'terraform.tfstate';

/** The Helm provider lets these override its configuration, and would then work where karpctl has not looked. */
const REDIRECTING_VARIABLES = /^(KUBE_(?!PROXY_URL$)|HELM_DRIVER$)/;
const QUIET = ['-input=false', '-no-color'];

/** Environments run side by side, but the engine's plugin cache is not safe for two `init`s at once. */
let lastInit: Promise<unknown> = Promise.resolve();

export interface Import {
  readonly to: string;
  readonly id: string;
}

export interface PlanRequest {
  readonly args: readonly string[];
  /** Variables reach Terraform through its environment, so that none is in a file or in the list of processes. */
  readonly variables: Readonly<Record<string, string>>;
  readonly imports?: readonly Import[];
  /** Such an import is dropped if Terraform finds no such object, or no longer has the resource. */
  readonly importsIfThere?: readonly Import[];
}

export interface MadePlan extends TerraformPlan {
  /** Terraform's own plan file. It holds sensitive values. */
  readonly file: Buffer;
  /** Terraform's own account of the plan. */
  readonly text: string;
}

export interface ApplyWatcher {
  readonly onLine: (line: string) => void;
  /** Called after an interrupt too. */
  readonly onEnd: (outcome: ProcessOutcome) => void;
}

interface RunOptions {
  readonly variables?: PlanRequest['variables'];
  readonly stream?: boolean;
  readonly watcher?: ApplyWatcher | undefined;
}

/** Terraform or OpenTofu, in one folder. */
export class Terraform {
  constructor(
    readonly engine: Engine,
    readonly folder: string,
    private readonly redactor: Redactor,
    private readonly progress: (line: string) => void,
  ) {}

  async state(): Promise<TerraformState> {
    return parseState((await this.localState()) ?? (await this.run(['state', 'pull', '-no-color'])));
  }

  async plan(request: PlanRequest): Promise<MadePlan> {
    return withPlanPath(async (path) => {
      const text = this.output(['plan'], await this.planInto(path, request));
      const plan = parsePlan(await this.run(['show', '-no-color', '-json', path]));
      return { ...plan, file: await readFile(path), text: this.redactor.hide(text.split(/\n─{20,}/)[0] ?? '') };
    });
  }

  /** Reads a plan that was made earlier. */
  async show(file: Buffer): Promise<TerraformPlan> {
    return withPlanPath(async (path) => {
      await writeFile(path, file);
      return parsePlan(await this.run(['show', '-no-color', '-json', path]));
    });
  }

  async apply(file: Buffer, args: readonly string[], watcher?: ApplyWatcher): Promise<void> {
    await withPlanPath(async (path) => {
      await writeFile(path, file);
      await this.run(['apply', ...QUIET, ...args, path], { stream: true, watcher });
    });
  }

  /** Takes resources out of the state, and leaves them as they are. */
  async forget(addresses: readonly string[], args: readonly string[]): Promise<void> {
    await this.run(['state', 'rm', '-no-color', ...args.filter((arg) => arg.startsWith('-lock')), ...addresses]);
  }

  /** Where the engine keeps its providers, and its note of the backend and workspace. */
  private hasData(...path: string[]): boolean {
    return existsSync(resolve(this.folder, process.env.TF_DATA_DIR || '.terraform', ...path));
  }

  /** Each start of the engine takes seconds to verify its providers, which a plain state file right here can spare. */
  private async localState(): Promise<string | undefined> {
    const fresh = !this.hasData();
    if (fresh) await this.init();
    if (this.hasData(STATE_FILE) || this.hasData('environment') || process.env.TF_WORKSPACE) return undefined;
    if (fresh && !existsSync(join(this.folder, STATE_FILE))) return '';
    try {
      const text = await readFile(join(this.folder, STATE_FILE), 'utf8');
      // An empty state does not stop `init` from going over to a new backend, whose state may hold anything.
      return (JSON.parse(text) as { resources: unknown[] }).resources.length > 0 ? text : undefined;
    } catch {
      return undefined;
    }
  }

  private async planInto(path: string, request: PlanRequest): Promise<ProcessOutcome> {
    const { args, variables, imports = [], importsIfThere = [] } = request;
    const importsPath = join(this.folder, IMPORTS_FILE);
    const all = [...imports, ...importsIfThere];
    await (all.length > 0 ? writeFile(importsPath, JSON.stringify({ import: all })) : rm(importsPath, { force: true }));
    const outcome = await this.attempt(['plan', ...QUIET, ...args, `-out=${path}`], { variables }).finally(() =>
      rm(importsPath, { force: true }),
    );
    const left = importsIfThere.filter(({ to }) => !(outcome.failed && isAbsent(to, outcome.stderr)));
    return left.length < importsIfThere.length ? this.planInto(path, { ...request, importsIfThere: left }) : outcome;
  }

  private async run(args: readonly string[], options: RunOptions = {}): Promise<string> {
    return this.output(args, await this.attempt(args, options));
  }

  /** `init` takes seconds, so it runs only in a new folder, or when the engine asks for it. */
  private async attempt(args: readonly string[], options: RunOptions): Promise<ProcessOutcome> {
    const fresh = !this.hasData();
    if (fresh) await this.init();
    const outcome = await this.spawn(args, options);
    if (!outcome.failed || fresh || !needsInit(outcome.stderr)) return outcome;
    await this.init();
    return this.spawn(args, options);
  }

  private async init(): Promise<void> {
    this.progress(`Installing ${this.engine.name}'s providers...`);
    const outcome = lastInit.then(() => this.spawn(['init', ...QUIET], {}));
    lastInit = outcome.catch(() => undefined);
    this.output(['init'], await outcome);
  }

  private output([command = '']: readonly string[], { failed, stdout, stderr }: ProcessOutcome): string {
    if (!failed) return stdout;
    throw engineFailure({ engine: this.engine, folder: this.folder, command, stderr: this.redactor.hide(stderr) });
  }

  private async spawn(
    args: readonly string[],
    { variables = {}, stream, watcher }: RunOptions,
  ): Promise<ProcessOutcome> {
    const { name, path } = this.engine;
    const inherited = Object.entries(process.env).filter(([key]) => !REDIRECTING_VARIABLES.test(key));
    const given = Object.entries(variables).map(([key, value]) => [`TF_VAR_${key}`, value] as const);
    const onLine = (line: string): void => {
      watcher?.onLine(line);
      this.progress(this.redactor.hide(line));
    };
    const outcome = await runToEnd(path, args, {
      cwd: this.folder,
      env: Object.fromEntries([...inherited, ...given, ['TF_IN_AUTOMATION', '1']]),
      onLine: stream ? onLine : undefined,
      onInterrupt: (times, pid) =>
        this.progress(
          times === 1
            ? `Stopping. Waiting for ${name} to save its state...`
            : `Still waiting for ${name}. "kill -KILL ${pid}" ends it now, and can lose state.`,
        ),
    });
    watcher?.onEnd(outcome);
    if (!outcome.interrupted || leftStateUnsaved(outcome.stderr)) return outcome;
    throw failure(codes.interrupted, {
      message: `${name} was interrupted, and has stopped.`,
      fix: 'Run the same command again to carry on.',
    });
  }
}

/** A plan holds sensitive values, so its file lives in a private folder, and only while Terraform needs it. */
async function withPlanPath<T>(use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'karpctl-plan-'));
  try {
    return await use(join(folder, 'plan'));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
