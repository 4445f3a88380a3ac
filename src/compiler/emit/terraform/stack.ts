import { DefaultTokenResolver, StringConcat, TerraformElement, TerraformStack, Tokenization } from 'cdktf';
import { Construct, type Node } from 'constructs';
import type { OutputFile } from '../output.js';
import { printBlock, printComment, printValue, type PrintedBlock, type JsonObject } from './hcl/print.js';
import { commentOf, fileOf } from './layout.js';
import { resolveData } from './resolve.js';

/** How many labels follow each kind of block that a stack prints. */
const LABELS: Readonly<Record<string, number>> = {
  resource: 2,
  data: 2,
  provider: 1,
  variable: 1,
  output: 1,
  locals: 0,
};

const NESTED_BLOCKS = ['lifecycle', 'precondition', 'validation', 'assume_role'];

/** The arguments that say what a block is come first. CDKTF sorts them all by name. */
const LEADING = [
  'condition',
  'name',
  'cluster_name',
  'namespace',
  'repository',
  'chart',
  'version',
  'role',
  'rule',
  'description',
  'type',
];

/**
 * A stack that is printed as HCL. It needs no `App`, which would make a folder and read the environment.
 * An element is named by what follows the last dot of its id: `role.node` becomes `aws_iam_role.node`.
 */
class PrintedStack extends TerraformStack {
  constructor() {
    super(new Construct(undefined as never, ''), 'karpctl');
  }

  protected override allocateLogicalId(element: TerraformElement | Node): string {
    const { id } = element instanceof TerraformElement ? element.node : element;
    return id.slice(id.lastIndexOf('.') + 1);
  }

  /** Synthesizes each element to Terraform's JSON, and prints that to its file. */
  print(header: string, versions: PrintedBlock): OutputFile[] {
    const files = new Map<string, PrintedBlock[]>([['versions.tf', [versions]]]);
    const options = { scope: this, resolver: new DefaultTokenResolver(new StringConcat()) };
    for (const element of this.node.findAll()) {
      if (!(element instanceof TerraformElement)) continue;
      const block = blockOf(
        resolveData(element.toTerraform(), (part) => Tokenization.resolve(part, options)) as JsonObject,
      );
      const file = block.type === 'variable' || block.type === 'output' ? `${block.type}s.tf` : fileOf(element);
      const blocks = files.get(file) ?? [];
      files.set(file, append(blocks, { ...block, comment: commentOf(element) }));
    }
    return [...files].map(([path, blocks]) => ({
      path,
      text: `${printComment(header)}\n${blocks.map(printBlock).join('\n\n')}\n`,
    }));
  }
}

/** Builds a stack and prints it. `header` is a comment for the top of each file, and `versions` the `terraform` block. */
export function printStack(
  header: string,
  versions: PrintedBlock,
  build: (stack: TerraformStack) => void,
): OutputFile[] {
  const stack = new PrintedStack();
  build(stack);
  return stack.print(header, versions);
}

/** Locals without a comment of their own join the file's first `locals` block. */
function append(blocks: readonly PrintedBlock[], block: PrintedBlock): PrintedBlock[] {
  const first = blocks.find(({ type }) => type === 'locals');
  if (block.type !== 'locals' || block.comment !== undefined || !first) return [...blocks, block];
  const groups = [{ ...first.groups?.[0], ...block.groups?.[0] }];
  return blocks.map((other) => (other === first ? { ...first, groups } : other));
}

/** The one block in an element's JSON, such as `{resource: {aws_iam_role: {node: {…}}}}`. */
function blockOf(json: JsonObject): PrintedBlock {
  const type = Object.keys(LABELS).find((key) => json[key] !== undefined);
  if (type === undefined) throw new Error(`No HCL block is known for ${Object.keys(json).join(', ')}.`);
  const labels: string[] = [];
  let body = json[type] as JsonObject;
  while (labels.length < (LABELS[type] ?? 0)) {
    const [label = '', inner] = Object.entries(body)[0] ?? [];
    labels.push(label);
    body = (Array.isArray(inner) ? inner[0] : inner) as JsonObject;
  }
  if (type === 'locals') return { type, groups: [body] };
  // JSON spells a variable's type as a plain string.
  if (type === 'variable') body = { ...body, type: bare(String(body.type)) };
  return { type, labels, ...contentsOf(body) };
}

function bare(expression: string): string {
  return `\${${expression}}`;
}

function contentsOf(body: JsonObject): Pick<PrintedBlock, 'groups' | 'blocks'> {
  const { '//': metadata, for_each, tags, depends_on, provisioner = [], ...rest } = body;
  const rank = (name: string): number => (LEADING.includes(name) ? LEADING.indexOf(name) : LEADING.length);
  const names = Object.keys(rest)
    .filter((name) => !NESTED_BLOCKS.includes(name))
    .sort((a, b) => rank(a) - rank(b));
  const long = names.filter((name) => printValue(rest[name]).includes('\n'));
  return {
    groups: [
      { for_each },
      Object.fromEntries(names.filter((name) => !long.includes(name)).map((name) => [name, rest[name]])),
      ...long.map((name) => ({ [name]: rest[name] })),
      { tags },
      { depends_on: Array.isArray(depends_on) && depends_on.length > 0 ? depends_on.map(bare) : undefined },
    ],
    blocks: [
      ...NESTED_BLOCKS.flatMap((type) =>
        [rest[type] ?? []].flat().map((inner) => ({ type, ...contentsOf(inner as JsonObject) })),
      ),
      ...(provisioner as Record<string, JsonObject>[])
        .flatMap((each) => Object.entries(each))
        .map(([label, inner]) => ({ type: 'provisioner', labels: [label], groups: [inner] })),
    ],
  };
}
