// What can be told of an expression without an object: the names that it uses, and whether its type is known.

import { didYouMean } from '../../../../base/diagnostics/wording.js';
import { hasFunction } from './functions.js';
import { TYPE_NAMES, type CelTree } from './library.js';
import { outcome } from './logic.js';
import { MACROS } from './macros.js';
import { regex } from './text.js';
import { NoValue } from './values.js';

type Call = Extract<CelTree, { op: 'call' | 'rcall' }>;

const NAMESPACES = new Set(['optional', 'sets', 'strings', 'lists', 'format', 'ip', 'cel', 'math', 'base64']);
/** They follow only `authorizer`, which has no value offline, so none is ever called. */
const OF_AUTHORIZER =
  /^\.(path|group|serviceAccount|resource|subresource|namespace|name|(field|label)Selector|check|allowed|reason|error(ed)?)$/;

/** A call's name and operands. A method's name starts with a dot, and its receiver is the first operand. */
export function callOf(node: Call): [name: string, operands: CelTree[]] {
  if (node.op === 'call') return node.args;
  const [name, receiver, args] = node.args;
  const isQualified = receiver.op === 'id' && NAMESPACES.has(receiver.args);
  const qualified = isQualified ? `${receiver.args}.${name}` : '';
  const isMethod = !hasFunction(qualified, args.length) && isKnownMethod(`.${name}`, args.length + 1);
  return isQualified && !isMethod ? [qualified, args] : [`.${name}`, [receiver, ...args]];
}

function isKnownMethod(name: string, operands: number): boolean {
  const isLazy = /^\.or(Value)?$/.test(name) && operands === 2;
  return isLazy || hasFunction(name, operands) || MACROS.has(`${name.slice(1)}/${operands - 1}`);
}

export interface CelFlaw {
  /** Completes "The expression …". */
  readonly what: string;
  readonly fix?: string | undefined;
  /** Whether Kubernetes may accept it all the same. */
  readonly isOurs?: boolean;
}

function nameFlaws(name: string, names: readonly string[]): CelFlaw[] {
  if (names.includes(name) || TYPE_NAMES.includes(name)) return [];
  if (name === 'google' || name === 'optional_type')
    return [{ what: `reads ${name}, which karpctl cannot evaluate`, isOurs: true }];
  const fix = name === 'params' ? 'Give the policy a paramKind.' : didYouMean(name, names);
  return [{ what: `reads ${name}, which is not declared there`, fix }];
}

function callFlaws(node: Call, names: readonly string[]): CelFlaw[] {
  const [name, operands] = callOf(node);
  const [first, second] = operands;
  const macro = name.startsWith('.') && MACROS.get(`${name.slice(1)}/${operands.length - 1}`);
  if (macro && first) {
    const variables = operands.slice(1, 1 + macro.variables).flatMap((each) => (each.op === 'id' ? each.args : []));
    if (variables.length < macro.variables) return [{ what: `gives ${name.slice(1)}() no name for its variable` }];
    const bodies = operands.slice(1 + macro.variables);
    return [...flawsOf(first, names), ...bodies.flatMap((each) => flawsOf(each, [...names, ...variables]))];
  }
  const inner = operands.flatMap((each) => flawsOf(each, names));
  if (name === 'has' && operands.length === 1) {
    return first?.op === '.'
      ? inner
      : [{ what: 'gives has() no field', fix: `For a map's key, write "'KEY' in MAP".` }];
  }
  const pattern = /^\.?(matches|find|findAll)$/.test(name) && second?.op === 'value' ? second.args : undefined;
  const compiled = typeof pattern === 'string' && outcome(() => ({ value: regex(pattern) }));
  if (compiled instanceof NoValue) return [{ what: `has a regular expression that RE2 refuses (${compiled.message})` }];
  const isOfAuthorizer = OF_AUTHORIZER.test(name) && node.input.includes('authorizer');
  if (isOfAuthorizer || isKnownMethod(name, operands.length)) return inner;
  return [...inner, { what: `calls ${name.replace(/^\./, '')}(), which karpctl cannot evaluate`, isOurs: true }];
}

/** `names` are those in scope, with a policy's own variables as `variables.NAME`. */
export function flawsOf(node: CelTree, names: readonly string[]): CelFlaw[] {
  switch (node.op) {
    case 'value':
      return [];
    case 'id':
      return nameFlaws(node.args, names);
    case '.':
    case '.?': {
      const [from, key] = node.args;
      const isVariable = from.op === 'id' && from.args === 'variables' && !names.includes('variables');
      return isVariable ? nameFlaws(`variables.${key}`, names) : flawsOf(from, names);
    }
    case 'call':
    case 'rcall':
      return callFlaws(node, names);
    default:
      return [node.args].flat(2).flatMap((each) => flawsOf(each, names));
  }
}

/** Whether an expression is a field of an object, which has no type for the API server. `untyped` names the roots. */
export function isUntyped(node: CelTree, untyped: ReadonlySet<string>): boolean {
  if (node.op === 'id') return untyped.has(node.args);
  if (node.op === 'rcall') return /^(orValue|value)$/.test(node.args[0]) && isUntyped(node.args[1], untyped);
  if (node.op === '?:') return isUntyped(node.args[1], untyped) || isUntyped(node.args[2], untyped);
  if (node.op !== '.' && node.op !== '.?' && node.op !== '[]' && node.op !== '[?]') return false;
  const [from, key] = node.args;
  return (
    isUntyped(from, untyped) || (from.op === 'id' && typeof key === 'string' && untyped.has(`${from.args}.${key}`))
  );
}
