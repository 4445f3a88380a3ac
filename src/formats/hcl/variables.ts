import { resolve } from 'node:path';
import { originAt, type Origin } from '../../base/diagnostics/origin.js';
import { getKey } from '../../base/tree.js';
import type { Folder } from './folder.js';
import { decodeJson } from './functions/json.js';
import { asBool, asMapping, convert } from './language/convert.js';
import { caught, invalid, EvaluationError } from './language/errors.js';
import { evaluate } from './language/evaluate.js';
import { identityOf } from './language/identity.js';
import { emptyScope, type HclHost } from './language/scope.js';
import { typeConstraint } from './language/type-constraint.js';
import { ANY, isMapping, isSequence, mapping, sequence, string, unknown, type HclValue } from './language/value.js';
import type { Block } from './syntax/ast.js';
import type { Grammar } from './syntax/grammar.js';
import { parseBody, parseValue } from './syntax/parse.js';

export interface VariableOptions {
  /** By a variable's name, or by the full text of a reference. */
  readonly vars?: Readonly<Record<string, string>> | undefined;
  /** Further `.tfvars` files, lowest first. */
  readonly varFiles?: readonly string[] | undefined;
  /** The variables, of any module, that count as true where they are false and no flag gives them. */
  readonly switchedOn?: readonly string[] | undefined;
  /** The variables, of any module, that count as not given where they are null. */
  readonly withheld?: readonly string[] | undefined;
  /** For a child module: the arguments of its call, which take the place of all other ways to give a variable. */
  readonly inputs?: ((name: string) => HclValue | undefined) | undefined;
}

/** A copy in which every part has the one origin. */
function placed(value: HclValue, origin: Origin): HclValue {
  if (isSequence(value))
    return {
      ...sequence(
        value.kind,
        value.items.map((item) => placed(item, origin)),
        value.element,
      ),
      origin,
    };
  if (!isMapping(value)) return { ...value, ...(value.kind === 'string' && { within: undefined }), origin };
  const entries = [...value.entries].map(
    ([key, each]) => [key, { ...placed(each, origin), keyOrigin: origin }] as const,
  );
  return { ...mapping(value.kind, entries, value.element), origin };
}

/** The values of input variables, by Terraform's precedence, and the references that `--var` stands in for. */
export class Variables {
  private assigned: Map<string, () => HclValue> | undefined;

  constructor(
    private readonly folder: Folder,
    private readonly options: VariableOptions,
    private readonly grammar: Grammar,
    private readonly host: HclHost,
  ) {}

  /** The origin names the flag without its value, which may be a secret. */
  private fromText(text: string, flag: string, isExpression: boolean): HclValue {
    const file = { path: flag, text, confidential: true };
    const value = isExpression
      ? evaluate(parseValue(this.grammar, file, 'expression'), emptyScope(this.host))
      : string(text);
    return placed(value, { kind: 'flag', flag });
  }

  /** A reference has no declared type, so its text is a string unless it opens like a list, a map or an expression. */
  reference(name: string): HclValue | undefined {
    const text = getKey(this.options.vars ?? {}, name) ?? this.respelt().get(name);
    return text === undefined ? undefined : this.fromText(text, `--var ${name}`, /^[[{("]/.test(text));
  }

  private respelt(): Map<string, string> {
    const entries = Object.entries(this.options.vars ?? {});
    return new Map(entries.map(([name, text]) => [name.replace(/\["([a-zA-Z_][\w-]*)"\]/g, '.$1'), text]));
  }

  private assignmentsIn(path: string): [string, () => HclValue][] {
    const file = Object.assign(this.folder.read(path), { confidential: true });
    if (!path.endsWith('.json')) {
      const { attributes } = parseBody(this.grammar, file);
      return [...attributes].map(([name, { value }]) => [name, () => evaluate(value, emptyScope(this.host))]);
    }
    const decoded = caught(() => asMapping(decodeJson(file.text)));
    if (decoded instanceof EvaluationError) throw decoded.at(originAt(file, 0));
    const keyOrigin = (name: string): Origin => originAt(file, Math.max(0, file.text.indexOf(JSON.stringify(name))));
    return [...decoded.entries].map(([name, value]) => [name, () => placed(value, keyOrigin(name))]);
  }

  private fromFiles(name: string): HclValue | undefined {
    const { names } = this.folder;
    const paths = [
      ...names.filter((each) => /^terraform\.tfvars(?:\.json)?$/.test(each)),
      ...names.filter((each) => /\.auto\.tfvars(?:\.json)?$/.test(each)),
      ...(this.options.varFiles ?? []).map((path) => resolve(path)),
    ];
    this.assigned ??= this.host.budget.unclocked(() => new Map(paths.flatMap((path) => this.assignmentsIn(path))));
    return this.assigned.get(name)?.();
  }

  private given(name: string, isExpression: boolean): HclValue | undefined {
    if (this.options.inputs) return this.options.inputs(name);
    const vars = this.options.vars ?? {};
    const flag = getKey(vars, name) ?? getKey(vars, `var.${name}`);
    if (flag !== undefined) return this.fromText(flag, `--var ${name}`, isExpression);
    const environment = process.env[`TF_VAR_${name}`];
    return (
      this.fromFiles(name) ??
      (environment === undefined ? undefined : this.fromText(environment, `TF_VAR_${name}`, isExpression))
    );
  }

  /** `declaration` is absent where a block was copied out of its module, and then any value given is taken as it is. */
  value(name: string, declaration: Block | undefined, usedAt: Origin): HclValue {
    const scope = emptyScope(this.host);
    const argument = (key: string): HclValue | undefined => {
      const attribute = declaration?.attributes.get(key);
      return attribute && evaluate(attribute.value, scope);
    };
    const isOn = (key: string, otherwise: boolean): boolean => {
      const value = argument(key);
      return value ? asBool(value) : otherwise;
    };
    const written = declaration?.attributes.get('type');
    const type = written ? typeConstraint(written.value, scope) : ANY;
    const given = this.given(name, written !== undefined && !['string', 'number', 'bool'].includes(type.kind));
    const chosen = given && (given.kind !== 'null' || isOn('nullable', true)) ? given : argument('default');
    const isWithheld = chosen?.kind === 'null' && this.options.withheld?.includes(name);
    if (!chosen || isWithheld) return unknown([{ kind: 'missing', name, origin: usedAt }]);
    const value = caught(() => convert(chosen, type));
    if (value instanceof EvaluationError) {
      throw invalid(`The value of var.${name} does not fit its type. ${value.message}`, value.fix).at(chosen.origin);
    }
    if (value.kind === 'bool' && chosen.origin?.kind !== 'flag' && this.options.switchedOn?.includes(name))
      return { ...value, value: true };
    if (!isOn('sensitive', false)) return value;
    // Nothing masks an object's fields, so a secret from a file stays out of them.
    if (this.host.isPartial && chosen.origin?.kind !== 'flag' && value.kind !== 'null')
      return {
        kind: 'unknown',
        causes: [{ kind: 'missing', name, origin: usedAt }],
        identity: () => identityOf(value),
      };
    return { ...value, sensitive: true };
  }
}
