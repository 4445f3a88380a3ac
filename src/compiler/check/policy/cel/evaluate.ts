// Walks an expression as Kubernetes' CEL does, and keeps beside each value the field of the object that decided it.

import { call, MOST_STEPS, TooCostly } from './functions.js';
import { equals, operate, type CelTree } from './library.js';
import { logical, truth } from './logic.js';
import { MACROS, membersOf, type Macro } from './macros.js';
import { callOf } from './syntax.js';
import { fail, isCelMap, isList, listOf, Maybe, needMembers, needType, needWhole, NoValue } from './values.js';
import { placeOf, typeName, type Traced } from './values.js';

/** The value of a name, such as `object` or `variables.disks`. */
export type CelScope = (name: string) => Traced | undefined;

/** Counts the work of one expression, with the variables that it reads. */
export interface CelBudget {
  steps: number;
}

/** A member, or `undefined` with the place where it would be. Only a `test` takes a scalar for an empty map. */
function lookUp({ value, at }: Traced, key: unknown, isTest: boolean): Traced {
  needWhole(key, at);
  if (isCelMap(value)) {
    // Numbers of any type that are equal are one key.
    const own = typeof key === 'string' ? key : [...value.keys()].find((each) => equals(each, key));
    const place = placeOf(value, key) ?? at;
    if (value.has(own)) needType(value.get(own), place);
    else needWhole([...value.keys()], at);
    return { value: value.get(own), at: place };
  }
  if (!isList(value)) return isTest ? { value: undefined, at } : fail(`no such key: ${String(key)}`, at);
  const index = typeof key === 'string' || typeof key === 'boolean' ? NaN : Number(key);
  if (!Number.isInteger(index)) fail(`unsupported index type '${typeName(key)}' in list`, at);
  needMembers(value.slice(0, index + 1), at);
  return { value: value[index], at: (index in value ? placeOf(value, index) : undefined) ?? at };
}

/** Once a step is optional, so are all that follow it. */
function select(from: Traced, key: unknown, isOptional: boolean): Traced {
  const inner = from.value instanceof Maybe ? { value: from.value.value, at: from.at } : undefined;
  const { value, at } = lookUp(inner ?? from, key, isOptional || inner !== undefined);
  if (isOptional || inner) return { value: new Maybe(value), at };
  if (value !== undefined) return { value, at };
  return fail(`${isList(from.value) ? 'index out of bounds' : 'no such key'}: ${String(key)}`, at);
}

function apply(name: string, operands: readonly Traced[]): Traced {
  const at = operands.find((each) => each.at)?.at;
  const [first, second] = operands.map(({ value }) => value);
  try {
    const value = call(
      name,
      operands.map((each) => each.value),
    );
    const isKeyTest = name === 'in' && isCelMap(second) && typeof first === 'string';
    return { value, at: (isKeyTest ? placeOf(second, first) : undefined) ?? at };
  } catch (error) {
    throw error instanceof NoValue ? new NoValue(error.kind, error.message, error.at ?? at) : error;
  }
}

function expand(
  macro: Macro,
  range: Traced,
  name: string,
  args: CelTree[],
  scope: CelScope,
  budget: CelBudget,
): Traced {
  const names = args.slice(0, macro.variables).map((each) => each.args);
  const bodies = args.slice(macro.variables);
  const turns = membersOf(range, name.startsWith('.opt')).map(([key, member]) => {
    const item = isCelMap(range.value) ? key : member;
    const bound = macro.variables === 1 ? [item] : [key, member];
    const inner: CelScope = (wanted) => bound[names.indexOf(wanted)] ?? scope(wanted);
    return { key: key.value, item, run: (index: number) => evaluate(bodies.at(index) as CelTree, inner, budget) };
  });
  return macro.result(turns, range);
}

function invoke(name: string, operands: CelTree[], scope: CelScope, budget: CelBudget): Traced {
  const of = (each: CelTree): Traced => evaluate(each, scope, budget);
  const [first, second] = operands;
  if (name === 'has' && first?.op === '.') {
    const { value, at } = select(of(first.args[0]), first.args[1], true);
    return { value: (value as Maybe).value !== undefined, at };
  }
  if ((name === '.or' || name === '.orValue') && first && second) {
    const { value, at } = of(first);
    if (!(value instanceof Maybe)) fail(`no such overload: ${typeName(value)}${name}()`, at);
    if (value.value !== undefined) return { value: name === '.or' ? value : value.value, at };
    const other = of(second);
    return { value: other.value, at: other.at ?? at };
  }
  const macro = name.startsWith('.') && MACROS.get(`${name.slice(1)}/${operands.length - 1}`);
  if (macro && first) return expand(macro, of(first), name, operands.slice(1), scope, budget);
  return apply(name, operands.map(of));
}

function step(node: CelTree, scope: CelScope, budget: CelBudget): Traced {
  const of = (each: CelTree): Traced => evaluate(each, scope, budget);
  switch (node.op) {
    case 'value':
      return { value: node.args };
    case 'id':
      return scope(node.args) ?? { value: operate(node.args, []) };
    case '.':
    case '.?': {
      const [from, key] = node.args;
      const variable = from.op === 'id' && !scope(from.args) ? scope(`${from.args}.${key}`) : undefined;
      if (variable) return node.op === '.' ? variable : { value: new Maybe(variable.value), at: variable.at };
      return select(of(from), key, node.op === '.?');
    }
    case '[]':
    case '[?]': {
      const [from, key] = [of(node.args[0]), of(node.args[1])];
      return select({ value: from.value, at: from.at ?? key.at }, key.value, node.op === '[?]');
    }
    case 'list': {
      const items = node.args.map(of);
      return { value: listOf(items), at: items.find(({ at }) => at)?.at };
    }
    case 'map':
      return { value: new Map(node.args.map(([key, value]) => [of(key).value, of(value).value])) };
    case '?:': {
      const condition = of(node.args[0]);
      const { value, at } = of(node.args[truth(condition) ? 1 : 2]);
      return { value, at: at ?? condition.at };
    }
    case '&&':
    case '||':
      return logical(
        node.op === '||',
        node.args.map((each) => () => of(each)),
      );
    case '!_':
    case '-_':
      return apply(node.op.charAt(0), [of(node.args)]);
    case 'call':
    case 'rcall':
      return invoke(...callOf(node), scope, budget);
    default:
      return apply(node.op, node.args.map(of));
  }
}

/** Throws `NoValue` or `TooCostly` where there is no value. */
export function evaluate(node: CelTree, scope: CelScope, budget: CelBudget): Traced {
  const result = step(node, scope, budget);
  const { value, at } = result;
  needType(value, at);
  const isMade = node.op === '+' || node.op === 'rcall';
  budget.steps += 1 + (!isMade ? 0 : isList(value) ? value.length : typeof value === 'string' ? value.length / 10 : 0);
  if (budget.steps > MOST_STEPS) throw new TooCostly();
  return result;
}
