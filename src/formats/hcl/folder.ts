import { basename, dirname, join, resolve } from 'node:path';
import {
  attempt,
  failure,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
} from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type SourceFile } from '../../base/diagnostics/origin.js';
import { displayPath, readFolder, readSource, isFolder } from '../../base/files/read.js';
import { codes } from './codes.js';
import type { Attribute, Block, Body } from './syntax/ast.js';
import type { Grammar } from './syntax/grammar.js';
import { parseBody } from './syntax/parse.js';

/** Whether a file holds a secret is known only once every file is read, so `confidential` is set late. */
export type OpenFile = { -readonly [Key in keyof SourceFile]: SourceFile[Key] };

export interface Declarations {
  readonly locals: Map<string, Attribute>;
  /** By address: `var.x`, `module.x`, `helm_release.x`, `data.helm_template.x`. */
  readonly blocks: Map<string, Block>;
}

const isOverride = (name: string): boolean => /(?:^|_)override\.(?:tf|tofu)(?:\.json)?$/.test(name);

function addressOf({ type, labels }: Block): string | undefined {
  const prefix = new Map([
    ['variable', 'var.'],
    ['module', 'module.'],
    ['data', 'data.'],
    ['output', 'output.'],
    ['resource', ''],
  ]).get(type);
  return prefix === undefined ? undefined : prefix + labels.join('.');
}

/** The type of the blocks that a nested block gives. */
export function nestedType({ type, labels }: Block): string {
  return type === 'dynamic' ? (labels[0] ?? type) : type;
}

/** An override's arguments replace the base's one by one, and its nested blocks replace all those of their type. */
function overridden(base: Block, override: Block): Block {
  const replaced = new Set(override.blocks.map(nestedType));
  return {
    ...base,
    attributes: new Map([...base.attributes, ...override.attributes]),
    blocks: [...base.blocks.filter((block) => !replaced.has(nestedType(block))), ...override.blocks],
  };
}

function addOnce<T extends Attribute | Block>(map: Map<string, T>, key: string, item: T, shown: string): void {
  const first = map.get(key);
  if (!first) return void map.set(key, item);
  const message = `${shown} is already declared at ${describeOrigin(first.origin)}.`;
  throw failure(codes.hclInvalid, { origin: item.origin, message, fix: 'Keep one of the two.' });
}

function declarationsOf(bodies: readonly Body[], overrides: readonly Body[]): Declarations {
  const { locals, blocks }: Declarations = { locals: new Map(), blocks: new Map() };
  for (const block of bodies.flatMap((body) => body.blocks)) {
    const address = addressOf(block);
    // An output has no effect on its own module, so a second of one name stops nothing.
    if (address && !(block.type === 'output' && blocks.has(address))) addOnce(blocks, address, block, address);
    if (block.type === 'locals')
      for (const [name, local] of block.attributes) addOnce(locals, name, local, `local.${name}`);
  }
  for (const block of overrides.flatMap((body) => body.blocks)) {
    const address = addressOf(block) ?? '';
    const base = blocks.get(address);
    if (base) blocks.set(address, overridden(base, block));
    if (block.type === 'locals') for (const [name, local] of block.attributes) locals.set(name, local);
  }
  return { locals, blocks };
}

/** The root module around a file or in a folder. A file's neighbours are read only if it refers to something in them. */
export class Folder {
  readonly path: string;
  /** Every file in it that Terraform would look at, in Terraform's order. */
  readonly names: readonly string[];
  /** The arguments outside any block, which a `.hcl` file may hold in place of a module block. */
  readonly attributes: Body['attributes'];
  /** What the named file declares, or the whole folder. */
  readonly own: Declarations;
  private readonly ownNames: readonly string[];
  private whole: Declarations | KarpctlError | undefined;
  private readonly bodies = new Map<string, Body>();

  constructor(
    target: string,
    private readonly grammar: Grammar,
    /** Collects the HCL files as they are read. */
    readonly sources: OpenFile[],
    /** With this, a file that is not valid HCL is left out, and the others are still read. */
    private readonly onBroken?: (path: string, problems: readonly Diagnostic[]) => void,
  ) {
    const isWhole = isFolder(target);
    if (!isWhole) readSource(target);
    this.path = resolve(isWhole ? target : dirname(target));
    this.names = readFolder(this.path)
      .map(({ name }) => name)
      .filter((name) => !name.startsWith('.'));
    const foreign =
      this.foreignNames().find(isOverride) ?? (!isWhole && target.endsWith('.json') ? basename(target) : undefined);
    if (foreign) {
      const message = `karpctl does not read ${displayPath(join(this.path, foreign))}, and cannot tell the result without it.`;
      throw failure(codes.hclUnsupported, { message, fix: 'Write it in HCL, as a .tf file.' });
    }
    this.ownNames = isWhole ? this.terraformNames() : [basename(target)];
    this.own = this.declare(this.ownNames);
    this.attributes =
      (isWhole || target.endsWith('.tf') ? undefined : this.bodies.get(basename(target))?.attributes) ?? new Map();
  }

  /** Files in Terraform's JSON syntax and OpenTofu's own files, which karpctl does not read. */
  foreignNames(): string[] {
    return this.names.filter((name) => /\.(?:tf\.json|tofu|tofu\.json)$/.test(name));
  }

  private terraformNames(): string[] {
    return this.names.filter((name) => name.endsWith('.tf') && !isOverride(name));
  }

  /** Reads an HCL or `.tfvars` file. Any kind of line end gives the same result. */
  read(path: string): OpenFile {
    const source = readSource(resolve(this.path, path));
    const file = { ...source, text: source.text.replace(/\r\n?/g, '\n') };
    this.sources.push(file);
    return file;
  }

  private body(name: string): Body {
    const body = this.bodies.get(name) ?? parseBody(this.grammar, this.read(name));
    this.bodies.set(name, body);
    const [stray] = name.endsWith('.tf') ? body.attributes.values() : [];
    if (!stray) return body;
    const fix = 'Put it in a module or locals block, or look for a "}" too many above it.';
    throw failure(codes.hclInvalid, { origin: stray.origin, message: 'This argument is outside any block.', fix });
  }

  private declare(names: readonly string[]): Declarations {
    const problems: Diagnostic[] = [];
    const bodies = (each: readonly string[]): Body[] =>
      each.flatMap((name) => {
        const own: Diagnostic[] = [];
        const body = attempt(reportTo(own), () => this.body(name));
        if (!body && this.onBroken && !isOverride(name)) this.onBroken(join(this.path, name), own);
        else problems.push(...own);
        return body ?? [];
      });
    const plain = bodies(names);
    const overrides = bodies(this.names.filter(isOverride));
    if (hasErrors(problems)) throw new KarpctlError(problems);
    return declarationsOf(plain, overrides);
  }

  /** Looks in the named file, and then in the rest of the folder. */
  find<T>(pick: (declarations: Declarations) => T | undefined): T | undefined {
    const found = pick(this.own);
    if (found !== undefined) return found;
    const problems: Diagnostic[] = [];
    this.whole ??=
      attempt(reportTo(problems), () => this.declare([...new Set([...this.ownNames, ...this.terraformNames()])])) ??
      new KarpctlError(problems);
    if (this.whole instanceof KarpctlError) throw this.whole;
    return pick(this.whole);
  }
}
