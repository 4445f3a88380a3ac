// A root module and the local modules that it calls, evaluated as far as the files alone allow.

import { resolve } from 'node:path';
import { KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { isFolder } from '../../base/files/read.js';
import { argument, instancesOf, type BlockInstance } from './blocks.js';
import { isFileDataSource, readDataSource } from './data-sources.js';
import type { Folder } from './folder.js';
import { settled } from './language/evaluate.js';
import { digestOf } from './language/digest.js';
import { identityOfResult } from './language/identity.js';
import { anyElement } from './language/outline.js';
import { bind, type Scope } from './language/scope.js';
import { isKnown, mapping, NULL, number, sequence, unknown, type HclValue } from './language/value.js';
import { remembered, RootModule } from './root-module.js';
import type { Block, Body } from './syntax/ast.js';
import type { Grammar } from './syntax/grammar.js';
import type { VariableOptions } from './variables.js';

const MOST_NESTED = 12;
const OWNER = /^(?:data\.)?[\w-]+\.[\w-]+/;
const OUTPUT = /^(module\.[\w-]+)(\[\d+\])?\.([\w-]+)$/;
const NOT_EXPORTED = unknown([]);
const NAMING = /(?:^|_)name(?:_prefix)?$/;

export interface ModuleTreeOptions extends VariableOptions {
  readonly grammar: Grammar;
  readonly open: (folder: string) => Folder;
}

/** The instances of a block. */
export interface Repetition {
  /** Where the number is unknown, one that stands for them all. */
  readonly instances: readonly BlockInstance[];
  /** The `count` or `for_each`, if it is unknown. */
  readonly doubt?: HclValue;
}

/** An instance of a block, whichever it may be. */
export function anyInstance(address: string, block: Block, scope: Scope, collection = unknown([])): BlockInstance {
  const each = mapping('object', [
    ['key', anyElement(collection, 'key')],
    ['value', anyElement(collection, 'value')],
  ]);
  return { address, block, scope: bind(bind(scope, 'each', each), 'count', mapping('object', [['index', number(0)]])) };
}

export function repetitionOf(address: string, block: Block, scope: Scope): Repetition {
  const doubt = argument(block, 'count', scope) ?? argument(block, 'for_each', scope);
  // A set's members are its keys, so with one that is unknown, no instance has an address.
  const hasKeys = doubt?.kind === 'set' ? doubt.items.every(isKnown) : doubt?.kind !== 'unknown';
  if (!doubt || hasKeys) return { instances: instancesOf(address, block, scope) };
  return { instances: [anyInstance(address, block, scope, doubt)], doubt };
}

/** The identities of a body's arguments that pass a test, and of all its nested blocks if every name does. */
export function identityOfBody(body: Body, scope: Scope, counts?: (name: string) => boolean): string {
  const attributes = [...body.attributes].filter(([name]) => name !== 'depends_on' && (counts?.(name) ?? true));
  return digestOf(
    attributes.map(([name, { value }]) => (counts ? '' : name) + identityOfResult(value, scope)).sort(),
    counts ? [] : body.blocks.map((block) => identityOfBody(block, scope)),
  );
}

export class ModuleNode extends RootModule {
  readonly isPartial = true;
  private readonly children = new Map<string, ModuleNode>();
  private readonly exported = new Map<string, HclValue | undefined>();
  private readonly identities = new Map<string, string>();

  constructor(
    files: Folder,
    private readonly options: ModuleTreeOptions,
    readonly address = '',
    private readonly caller?: ModuleNode,
  ) {
    super(files, options, options.grammar, caller);
  }

  private declaration(address: string): Block | undefined {
    return this.budget.unclocked(() => this.files.find(({ blocks }) => blocks.get(address)));
  }

  private depth(): number {
    return this.caller ? this.caller.depth() + 1 : 0;
  }

  /** The folder of a module block whose source is local and there. */
  folderOf(block: Block): string | undefined {
    const source = block.type === 'module' ? argument(block, 'source', this.scope) : undefined;
    if (source?.kind !== 'string' || !/^\.\.?[/\\]/.test(source.value) || this.depth() >= MOST_NESTED) return undefined;
    return [resolve(this.files.path, source.value)].find(isFolder);
  }

  child({ address, block, scope }: BlockInstance, folder: string): ModuleNode {
    return remembered(this.children, address, () => {
      const files = this.budget.unclocked(() => this.options.open(folder));
      const inputs = (name: string): HclValue | undefined => argument(block, name, scope);
      return new ModuleNode(files, { ...this.options, inputs }, `${this.address}${address}.`, this);
    });
  }

  /** What `--var` gives for a reference, or else what a local module or a data source of files exports. */
  override given(name: string): HclValue | undefined {
    const flag = super.given(this.address + name);
    if (flag || this.exported.has(name)) return flag ?? this.exported.get(name);
    // A reference that leads back to itself stays unknown.
    this.exported.set(name, undefined);
    try {
      const value = settled(() => (isFileDataSource(name) ? this.dataSource(name) : this.output(name)) ?? NOT_EXPORTED);
      if (value !== NOT_EXPORTED) this.exported.set(name, value);
    } catch (error) {
      if (!(error instanceof KarpctlError)) throw error;
      this.exported.set(name, unknown(error.diagnostics.map((diagnostic) => ({ kind: 'problem', diagnostic }))));
    }
    return this.exported.get(name);
  }

  private dataSource(address: string): HclValue | undefined {
    const block = this.declaration(address);
    if (!block) return undefined;
    const { instances, doubt } = repetitionOf(address, block, this.scope);
    const values = instances.map((instance) => readDataSource(instance, this.grammar));
    if (block.attributes.has('count')) return sequence('tuple', values);
    if (!block.attributes.has('for_each')) return values[0];
    if (doubt) return unknown([doubt, ...values]);
    const keys = instances.map((instance) => JSON.parse(instance.address.slice(address.length + 1, -1)) as string);
    return mapping(
      'object',
      keys.map((key, index) => [key, values[index] ?? NULL]),
    );
  }

  private output(reference: string): HclValue | undefined {
    const [, address = '', index = '', name = ''] = OUTPUT.exec(reference) ?? [];
    const block = address === '' ? undefined : this.declaration(address);
    const folder = block && this.folderOf(block);
    if (!block || folder === undefined) return undefined;
    const instance = repetitionOf(address, block, this.scope).instances.find(
      (each) => each.address === address + index,
    );
    const child = instance && this.child(instance, folder);
    const output = child?.declaration(`output.${name}`);
    return child && output && argument(output, 'value', child.scope);
  }

  /** What a data source gives follows from all its arguments, and a resource's name from those that name it. */
  identify(reference: string): string {
    const known = this.identities.get(reference);
    if (known !== undefined) return known;
    const own = this.address + reference;
    this.identities.set(reference, own);
    const block = this.declaration(OWNER.exec(reference)?.[0] ?? '');
    const decides = (name: string): boolean => NAMING.test(name) || reference.endsWith(`.${name}`);
    if (block)
      this.identities.set(
        reference,
        own + identityOfBody(block, this.scope, block.type === 'data' ? undefined : decides),
      );
    return this.identities.get(reference) ?? own;
  }
}
