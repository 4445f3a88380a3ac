import { existsSync } from 'node:fs';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { failure } from '../../diagnostics/diagnostic.js';
import type { Redactor } from '../redact.js';
import { codes } from './codes.js';
import type { Engine } from './engine.js';
import { engineFailure, needsInit } from './failures.js';
import { parsePlan, parseState, type TerraformPlan, type TerraformState } from './plan-json.js';
import { runToEnd, type Outcome } from './process.js';

/** Holds the `import` blocks of one plan, and exists only while that plan is made. */
export const IMPORTS_FILE = 'karpctl-imports.tf.json';

/** Where the state is without a backend. The file of this name in `.terraform` says which backend there is. */
export const STATE_FILE = 'terraform.tfstate';

/** The Helm provider lets these override its configuration, and would then work where karpctl has not looked. */
const REDIRECTING_VARIABLES = /^(KUBE_(?!PROXY_URL$)|HELM_DRIVER$)/;
const QUIET = ['-input=false', '-no-color'];

export interface Import {
  readonly to: string;
  readonly id: string;
}

export interface PlanRequest {
  readonly args: readonly string[];
  /** They reach Terraform through its environment, so that none is in a file or in the list of processes. */
  readonly variables: Readonly<Record<string, string>>;
  readonly imports?: readonly Import[];
}

export interface MadePlan extends TerraformPlan {
  /** Terraform's own plan file. It holds sensitive values. */
  readonly file: Buffer;
  /** Terraform's own account of the plan. */
  readonly text: string;
}

interface RunOptions {
  readonly variables?: PlanRequest['variables'];
  readonly stream?: boolean;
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

  async plan({ args, variables, imports = [] }: PlanRequest): Promise<MadePlan> {
    const importsPath = join(this.folder, IMPORTS_FILE);
    return withPlanPath(async (path) => {
      try {
        if (imports.length > 0) await writeFile(importsPath, JSON.stringify({ import: imports }));
        else await rm(importsPath, { force: true });
        const text = await this.run(['plan', ...QUIET, ...args, `-out=${path}`], { variables });
        const plan = parsePlan(await this.run(['show', '-no-color', '-json', path]));
        return { ...plan, file: await readFile(path), text: this.redactor.hide(text.split(/\n─{20,}/)[0] ?? '') };
      } finally {
        await rm(importsPath, { force: true });
      }
    });
  }

  async apply(file: Buffer, args: readonly string[]): Promise<void> {
    await withPlanPath(async (path) => {
      await writeFile(path, file);
      await this.run(['apply', ...QUIET, ...args, path], { stream: true });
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
    const elsewhere = this.hasData(STATE_FILE) || this.hasData('environment') || process.env.TF_WORKSPACE;
    if (elsewhere || !this.hasData()) return undefined;
    try {
      const text = await readFile(join(this.folder, STATE_FILE), 'utf8');
      return 'resources' in (JSON.parse(text) as object) ? text : undefined;
    } catch {
      return undefined;
    }
  }

  /** `init` takes seconds, so it runs only in a new folder, or when the engine asks for it. */
  private async run(args: readonly string[], options: RunOptions = {}): Promise<string> {
    const fresh = !this.hasData();
    if (fresh) await this.init();
    let outcome = await this.spawn(args, options);
    if (outcome.failed && !fresh && needsInit(outcome.stderr)) {
      await this.init();
      outcome = await this.spawn(args, options);
    }
    return this.output(args, outcome);
  }

  private async init(): Promise<void> {
    this.progress(`Installing ${this.engine.name}'s providers...`);
    this.output(['init'], await this.spawn(['init', ...QUIET], {}));
  }

  private output([command = '']: readonly string[], { failed, stdout, stderr }: Outcome): string {
    if (!failed) return stdout;
    throw engineFailure({ engine: this.engine, folder: this.folder, command, stderr: this.redactor.hide(stderr) });
  }

  private async spawn(args: readonly string[], { variables = {}, stream }: RunOptions): Promise<Outcome> {
    const { name, path } = this.engine;
    const inherited = Object.entries(process.env).filter(([key]) => !REDIRECTING_VARIABLES.test(key));
    const given = Object.entries(variables).map(([key, value]) => [`TF_VAR_${key}`, value] as const);
    const outcome = await runToEnd(path, args, {
      cwd: this.folder,
      env: Object.fromEntries([...inherited, ...given, ['TF_IN_AUTOMATION', '1']]),
      onLine: stream ? (line) => this.progress(this.redactor.hide(line)) : undefined,
      onInterrupt: (times, pid) =>
        this.progress(
          times === 1
            ? `Stopping. Waiting for ${name} to save its state...`
            : `Still waiting for ${name}. "kill -KILL ${pid}" ends it now, and can lose state.`,
        ),
    });
    if (!outcome.interrupted) return outcome;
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
