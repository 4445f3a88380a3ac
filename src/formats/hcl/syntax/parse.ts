import {
  attempt,
  diagnostic,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin, originAt, type SourceFile } from '../../../base/diagnostics/origin.js';
import { codes } from '../codes.js';
import type { Attribute, Block, Body, Expression } from './ast.js';
import { readChild } from './expression.js';
import type { Grammar, SyntaxNode } from './grammar.js';
import { mask } from './mask/index.js';
import { readTemplate } from './template.js';
import { childOfType, childrenOfType, TreeText } from './tree.js';

/** What the grammar needs around each kind of text to take it for a file of arguments. */
const WRAPPERS = { body: ['', '\n'], expression: ['a=', '\n'], template: ['a="', '"\n'] } as const;

/** The innermost node of the first error, since the grammar often wraps a whole block around one bad token. */
function firstError(root: SyntaxNode): SyntaxNode | undefined {
  let found: SyntaxNode | undefined;
  const pending = [root];
  for (let node = pending.pop(); node && (!found || node.start < found.end); node = pending.pop()) {
    if (node.missing || node.type === 'ERROR') found = node;
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return found;
}

function grammarError(node: SyntaxNode, text: TreeText): KarpctlError {
  const directive = node.children.find(({ type }) => type === 'template_if_intro' || type === 'template_for_start');
  if (directive)
    return text.error(directive.start, 'This directive is not closed.', 'End it with %{ endif } or %{ endfor }.');
  const fix = text.of(node).includes('%{')
    ? 'Check that each directive has its %{ if } and %{ endif }, or its %{ for } and %{ endfor }. Write %%{ for a literal %{.'
    : 'Look for a missing or a stray comma, value or "=" here or just before.';
  return text.error(node.start, 'This is not valid HCL.', fix);
}

function readLabel(node: SyntaxNode, text: TreeText): string {
  const label = node.type === 'string_lit' ? readTemplate(node, text) : undefined;
  if (label?.kind !== 'template') return text.of(node);
  return label.parts.map((part) => (part.kind === 'text' ? part.text : '')).join('');
}

/** A block is either on one line with one argument, or has both braces apart from its contents. */
function checkBlockLines(node: SyntaxNode, text: TreeText): void {
  const [body] = childrenOfType(node, 'body');
  if (!body) return;
  const opens = text.breaksBetween(childOfType(node, 'block_start'), body);
  const closes = text.breaksBetween(body, childOfType(node, 'block_end'));
  const isOneArgument = body.children.length === 1 && body.children[0]?.type === 'attribute';
  if (opens ? closes : !closes && isOneArgument) return;
  const message = `${opens ? 'The closing brace' : 'Each argument'} of this block needs a line of its own.`;
  throw text.error(opens ? body.end : body.start, message, 'Start a new line here.');
}

function readBlock(node: SyntaxNode, text: TreeText, report: Report): Block {
  const head = node.children.slice(0, node.children.indexOf(childOfType(node, 'block_start')) + 1);
  text.requireOneLine(head);
  checkBlockLines(node, text);
  const [type = '', ...labels] = head.slice(0, -1).map((word) => readLabel(word, text));
  return { type, labels, origin: text.origin(node.start), ...readBody(node, text, report) };
}

function readBody(parent: SyntaxNode, text: TreeText, report: Report): Body {
  const attributes = new Map<string, Attribute>();
  const blocks: Block[] = [];
  const items = childrenOfType(parent, 'body').flatMap(({ children }) => children);
  items.forEach((node, index) =>
    attempt(report, () => {
      const before = items[index - 1];
      if (before && !text.breaksBetween(before, node)) {
        throw text.error(node.start, 'Each argument and block needs a line of its own.', 'Start a new line here.');
      }
      if (node.type === 'block') return void blocks.push(readBlock(node, text, report));
      text.requireOneLine(node.children);
      const name = node.start < text.shift ? '' : text.of(childOfType(node, 'identifier'));
      const first = attributes.get(name);
      if (first)
        throw text.error(
          node.start,
          `"${name}" is already set at ${describeOrigin(first.origin)}.`,
          'Keep one of the two.',
        );
      attributes.set(name, { origin: text.origin(node.start), value: readChild(node, text) });
    }),
  );
  return { attributes, blocks };
}

function parse(grammar: Grammar, file: SourceFile, kind: keyof typeof WRAPPERS): Body {
  const masked = mask(file.text, kind === 'template');
  const problems: Diagnostic[] = masked.mistakes.map(({ offset, ...words }) =>
    diagnostic(codes.hclSyntax, { origin: originAt(file, offset), ...words }),
  );
  const report = reportTo(problems);
  const [before, after] = WRAPPERS[kind];
  const text = new TreeText(file, masked, before.length);
  const body = attempt(report, () => {
    if (!masked.parsable) return undefined;
    const root = grammar(before + masked.text + after);
    if (!root)
      throw text.error(0, 'This file has too many mistakes to be read as HCL.', 'Run terraform validate on it.');
    const error = firstError(root);
    if (error) throw grammarError(error, text);
    if (childrenOfType(root, 'object').length > 0) {
      throw text.error(0, 'This file holds JSON or a bare object, not HCL arguments.', 'Write name = value lines.');
    }
    return readBody(root, text, report);
  });
  if (body && problems.length === 0) return body;
  const line = ({ origin }: Diagnostic): number => (origin?.kind === 'file' ? origin.line : 0);
  throw new KarpctlError(problems.sort((a, b) => line(a) - line(b)));
}

/** Parses a `.tf` or `.tfvars` file. Throws a `KarpctlError` with every mistake that it can tell apart. */
export function parseBody(grammar: Grammar, file: SourceFile): Body {
  return parse(grammar, file, 'body');
}

/** Parses a text that is one expression, or a file for `templatefile`. */
export function parseValue(grammar: Grammar, file: SourceFile, kind: 'expression' | 'template'): Expression {
  const { attributes, blocks } = parse(grammar, file, kind);
  const [only] = attributes.values();
  if (only && attributes.size === 1 && blocks.length === 0) return only.value;
  throw new KarpctlError([
    diagnostic(codes.hclSyntax, { origin: originAt(file, 0), message: 'This is not one expression.' }),
  ]);
}
