import { relative, sep } from 'node:path';
import { failure } from '../../base/diagnostics/diagnostic.js';
import type { Origin } from '../../base/diagnostics/origin.js';
import { didYouMean } from '../../base/diagnostics/wording.js';
import { readSource } from '../../base/files/read.js';
import { codes } from './codes.js';
import type { Folder, OpenFile } from './folder.js';
import { EvaluationError } from './language/errors.js';
import { evaluate, settled } from './language/evaluate.js';
import { WorkLimit, reference, type HclHost, type Scope } from './language/scope.js';
import { string, type HclValue } from './language/value.js';
import type { Expression } from './syntax/ast.js';
import type { Grammar } from './syntax/grammar.js';
import { parseValue } from './syntax/parse.js';
import { Variables, type VariableOptions } from './variables.js';

export function remembered<T>(cache: Map<string, T>, key: string, make: () => T): T {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** The names that a root module's expressions see. Each local and variable is evaluated once, when first used. */
export class RootModule implements HclHost {
  readonly budget: WorkLimit;
  readonly repeatedKeys = new Set<Origin>();
  readonly folder: string;
  readonly scope: Scope;
  /** What `file` and `templatefile` have read, by absolute path. */
  readonly included: Map<string, OpenFile>;
  private readonly templates = new Map<string, Expression>();
  private readonly values = new Map<string, HclValue>();
  /** The locals that are being evaluated, outermost first. */
  private readonly pending = new Set<string>();
  private readonly variables: Variables;

  constructor(
    readonly files: Folder,
    options: VariableOptions,
    readonly grammar: Grammar,
    /** The module that calls this one. */
    caller?: RootModule,
  ) {
    this.folder = caller?.folder ?? files.path;
    this.budget = caller?.budget ?? new WorkLimit();
    this.included = caller?.included ?? new Map<string, OpenFile>();
    this.variables = new Variables(files, options, grammar, this);
    this.scope = { host: this, bound: () => undefined, global: (root, name, origin) => this.find(root, name, origin) };
  }

  readFile(path: string): OpenFile {
    return remembered(this.included, path, () => ({ ...readSource(path) }));
  }

  readTemplate(path: string): Expression {
    const parse = (): Expression => parseValue(this.grammar, this.readFile(path), 'template');
    return remembered(this.templates, path, () => this.budget.unclocked(parse));
  }

  given(name: string): HclValue | undefined {
    return this.variables.reference(name);
  }

  /** The variables that the config has used. */
  variableNames(): string[] {
    return [...this.values.keys()]
      .filter((address) => address.startsWith('var.'))
      .map((address) => address.slice('var.'.length));
  }

  /** Those of them that hold a text, a boolean or null. */
  scalarVariables(): Map<string, string | boolean | null> {
    return new Map(
      this.variableNames().flatMap((name): (readonly [string, string | boolean | null])[] => {
        const value = this.values.get(`var.${name}`);
        if (value?.kind === 'null') return [[name, null]];
        return value?.kind === 'string' || value?.kind === 'bool' ? [[name, value.value] as const] : [];
      }),
    );
  }

  private find(root: string, name: string, origin: Origin): HclValue {
    const address = `${root}.${name}`;
    if (address === 'path.root') return string('.');
    if (address === 'path.module') return string(relative(this.folder, this.files.path).split(sep).join('/') || '.');
    if (address === 'path.cwd') return string(this.folder.split(sep).join('/'));
    if (root === 'local') return remembered(this.values, address, () => settled(() => this.local(name, origin)));
    if (root === 'var') return remembered(this.values, address, () => settled(() => this.variable(name, origin)));
    if (!['count', 'each', 'self', 'path'].includes(root)) return reference(this, address, origin);
    throw failure(codes.hclInvalid, { origin, message: `${address} is not available here.` });
  }

  private variable(name: string, origin: Origin): HclValue {
    const declaration = this.budget.unclocked(() => this.files.find(({ blocks }) => blocks.get(`var.${name}`)));
    return this.variables.value(name, declaration, origin);
  }

  private local(name: string, origin: Origin): HclValue {
    const address = `local.${name}`;
    const given = this.given(address);
    if (given) return given;
    const definition = this.budget.unclocked(() => this.files.find(({ locals }) => locals.get(name)));
    if (!definition) {
      const fix = didYouMean(name, this.files.own.locals.keys());
      if (fix) throw failure(codes.hclInvalid, { origin, message: `${address} is not declared.`, fix });
      return reference(this, address, origin);
    }
    if (this.pending.has(address)) {
      const chain = [...this.pending, address];
      const message = `These locals depend on each other: ${chain.slice(chain.indexOf(address)).join(' -> ')}.`;
      throw new EvaluationError('cycle', message, 'Split one of them in two.').at(origin);
    }
    this.pending.add(address);
    try {
      return evaluate(definition.value, this.scope);
    } finally {
      this.pending.delete(address);
    }
  }
}

/**
 * A secret can reach `set_sensitive` from any local, default or template, so where there is one, no excerpt is shown of
 * any file that the HCL is in or includes.
 */
export function hideSecrets(sources: Folder['sources'], module: RootModule | undefined): void {
  if (!sources.some(({ text }) => /^[^#\n]*set_sensitive/m.test(text))) return;
  for (const file of [...sources, ...(module?.included.values() ?? [])]) file.confidential = true;
}
