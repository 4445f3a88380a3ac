import { fail, NoValue, typeName, type Traced } from './values.js';

export function truth({ value, at }: Traced): boolean {
  return typeof value === 'boolean' ? value : fail(`no such overload: a bool is needed, not ${typeName(value)}`, at);
}

/** Runs an evaluation, and returns why it has no value rather than throw that. */
export function outcome(evaluate: () => Traced): Traced | NoValue {
  try {
    return evaluate();
  } catch (error) {
    if (error instanceof NoValue) return error;
    throw error;
  }
}

/** What is not known may yet be decisive, so it outweighs an error. */
const WEIGHT = { error: 0, unknown: 1, offline: 2 };

/** `||` where `decisive` is true, and `&&` where it is false. One decisive operand outweighs all without a value. */
export function logical(decisive: boolean, operands: readonly (() => Traced)[]): Traced {
  let lack: NoValue | undefined;
  let at: Traced['at'];
  for (const operand of operands) {
    const result = outcome(() => {
      const traced = operand();
      return { value: truth(traced), at: traced.at };
    });
    if (result instanceof NoValue) lack = lack && WEIGHT[lack.kind] >= WEIGHT[result.kind] ? lack : result;
    else if (result.value === decisive) return result;
    else at = result.at ?? at;
  }
  if (lack) throw lack;
  return { value: !decisive, at };
}
