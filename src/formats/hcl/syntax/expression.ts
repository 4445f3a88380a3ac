import type { Expression, ObjectEntry, ForClause, Step } from './ast.js';
import type { SyntaxNode } from './grammar.js';
import { MAX_NESTING } from './mask/index.js';
import { readTemplate } from './template.js';
import { childOfType, childrenOfType, type TreeText } from './tree.js';

/** Nodes whose grouping is not to be trusted: the grammar groups `a ? b : c ? d : e` and splats unlike Terraform. */
const REGROUPED = new Set([
  ...['expression', 'conditional', 'operation', 'unary_operation', 'binary_operation'],
  ...['index', 'splat', 'attr_splat', 'full_splat', 'literal_value', 'collection_value', 'template_expr', 'for_expr'],
]);

/** Loosest first. */
const BINARY_LEVELS = [['||'], ['&&'], ['==', '!='], ['<', '<=', '>', '>='], ['+', '-'], ['*', '/', '%']];

/** The operands, operators and steps of an expression, in the order written. */
function flatten(root: SyntaxNode): SyntaxNode[] {
  const tokens: SyntaxNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    if (REGROUPED.has(node.type)) for (const child of node.children.toReversed()) pending.push(child);
    else tokens.push(node);
  }
  return tokens;
}

/** Groups the tokens of one expression by Terraform's precedence. */
class Grouper {
  private at = 0;

  constructor(
    private readonly tokens: readonly SyntaxNode[],
    private readonly text: TreeText,
  ) {}

  private take(...types: string[]): SyntaxNode | undefined {
    const token = this.tokens[this.at];
    if (!token || !types.includes(token.type)) return undefined;
    this.at++;
    return token;
  }

  private deeper(depth: number): number {
    if (depth < MAX_NESTING) return depth + 1;
    throw this.text.error(
      this.tokens[0]?.start ?? 0,
      'This is nested too deeply.',
      'Move the inner parts into locals.',
    );
  }

  conditional(depth: number): Expression {
    const condition = this.binary(0, depth);
    if (!this.take('?')) return condition;
    const yes = this.conditional(this.deeper(depth));
    this.take(':');
    return { kind: 'conditional', origin: condition.origin, condition, yes, no: this.conditional(this.deeper(depth)) };
  }

  private binary(level: number, depth: number): Expression {
    const operators = BINARY_LEVELS[level];
    if (!operators) return this.term(depth);
    let left = this.binary(level + 1, depth);
    for (let token = this.take(...operators); token; token = this.take(...operators)) {
      left = { kind: 'binary', origin: left.origin, operator: token.type, left, right: this.binary(level + 1, depth) };
    }
    return left;
  }

  private term(depth: number): Expression {
    const token = this.tokens[this.at++];
    if (!token) throw new Error('The HCL grammar gave an operator without an operand');
    const origin = this.text.origin(token.start);
    if (token.type === '-' || token.type === '!') {
      return { kind: 'unary', origin, operator: token.type, operand: this.term(this.deeper(depth)) };
    }
    const source = token.type === '(' ? this.conditional(this.deeper(depth)) : readOperand(token, this.text);
    if (token.type === '(') this.take(')');
    const steps = this.steps(depth, ['get_attr', 'legacy_index', 'new_index', '.*', '[*]']);
    return steps.length > 0 ? { kind: 'access', origin, source, steps } : source;
  }

  /** `[*]` takes every step after it, and the older `.*` only those that start with a dot. */
  private steps(depth: number, types: string[]): Step[] {
    const steps: Step[] = [];
    for (let token = this.take(...types); token; token = this.take(...types)) {
      const origin = this.text.origin(token.start);
      if (token.type === 'get_attr') {
        this.text.requireOneLine(token.children);
        steps.push({ kind: 'attribute', origin, name: this.text.of(childOfType(token, 'identifier')) });
      } else if (token.type === 'new_index') {
        steps.push({ kind: 'index', origin, key: readChild(token, this.text) });
      } else if (token.type === 'legacy_index') {
        const digits = this.text.of(token).slice(1).trim();
        steps.push({ kind: 'index', origin, key: { kind: 'number', origin, digits } });
      } else {
        const inner = token.type === '.*' ? ['get_attr', 'legacy_index'] : types;
        steps.push({ kind: 'splat', origin, steps: this.steps(this.deeper(depth), inner) });
      }
    }
    return steps;
  }
}

function readEntry(node: SyntaxNode, text: TreeText): ObjectEntry {
  text.requireOneLine(node.children);
  const key = readChild(node, text);
  const written = text.of(childOfType(node, 'expression'));
  const isBare = !written.startsWith('(');
  const isWord = isBare && (key.kind === 'name' || key.kind === 'constant');
  return {
    key: isWord ? { kind: 'constant', origin: key.origin, value: written } : key,
    value: readChild(node, text, 1),
    ...(isBare && key.kind === 'access' && key.source.kind === 'name' && { isAmbiguous: true }),
  };
}

function readEntries(node: SyntaxNode, text: TreeText): { key: Expression; value: Expression }[] {
  return node.children.flatMap((child, index) => {
    if (child.type !== 'object_elem') return [];
    const before = node.children[index - 1];
    if (
      before?.type === child.type &&
      !/[,\n]/.test(text.masked.text.slice(before.end - text.shift, child.start - text.shift))
    ) {
      throw text.error(child.start, 'Two attributes share a line with nothing between them.', 'Add a comma.');
    }
    return [readEntry(child, text)];
  });
}

export function readLoop(node: SyntaxNode, text: TreeText): ForClause {
  const names = childrenOfType(node, 'identifier').map((name) => text.of(name));
  return { keyName: names.at(-2), valueName: names.at(-1) ?? '', collection: readChild(node, text) };
}

function readFor(node: SyntaxNode, text: TreeText): Expression {
  const isObject = node.type === 'for_object_expr';
  const [filter] = childrenOfType(node, 'for_cond');
  return {
    kind: 'for',
    origin: text.origin(node.start),
    loop: readLoop(childOfType(node, 'for_intro'), text),
    key: isObject ? readChild(node, text) : undefined,
    value: readChild(node, text, isObject ? 1 : 0),
    grouped: childrenOfType(node, 'ellipsis').length > 0,
    condition: filter && readChild(filter, text),
  };
}

function readOperand(node: SyntaxNode, text: TreeText): Expression {
  const origin = text.origin(node.start);
  const readAll = (parent: SyntaxNode): Expression[] =>
    childrenOfType(parent, 'expression').map((child) => readExpression(child, text));
  switch (node.type) {
    case 'numeric_lit':
      if (text.of(node).startsWith('0x')) throw text.error(node.start, 'HCL has no hexadecimal numbers.', 'Quote it.');
      return { kind: 'number', origin, digits: text.of(node) };
    case 'bool_lit':
    case 'null_lit':
      return { kind: 'constant', origin, value: node.type === 'null_lit' ? null : text.of(node) === 'true' };
    case 'variable_expr':
      return { kind: 'name', origin, name: text.of(node) };
    case 'string_lit':
    case 'quoted_template':
      return readTemplate(node, text);
    case 'tuple':
      return { kind: 'tuple', origin, items: readAll(node) };
    case 'object':
      return { kind: 'object', origin, entries: readEntries(node, text) };
    case 'for_tuple_expr':
    case 'for_object_expr':
      return readFor(node, text);
    case 'function_call': {
      const name = childOfType(node, 'identifier');
      text.requireOneLine([
        name,
        { ...node, start: text.masked.text.indexOf('(', name.end - text.shift) + text.shift },
      ]);
      const [list] = childrenOfType(node, 'function_arguments');
      const spread = list?.children.at(-1)?.type === 'ellipsis';
      return {
        kind: 'call',
        origin,
        name: text.of(name),
        args: list ? readAll(list) : [],
        spread,
      };
    }
    default:
      throw text.error(node.start, 'This is not a valid expression.');
  }
}

function readExpression(node: SyntaxNode, text: TreeText): Expression {
  const tokens = flatten(node);
  text.requireOneLine(tokens);
  return new Grouper(tokens, text).conditional(0);
}

/** Reads one of the expressions that stand directly under a node. */
export function readChild(node: SyntaxNode, text: TreeText, index = 0): Expression {
  return readExpression(childOfType(node, 'expression', index), text);
}
