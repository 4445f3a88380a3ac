import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { closest } from '../../base/diagnostics/wording.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import { holdsUnknown } from '../../base/unknown.js';
import { NEWEST_MINOR } from '../version.js';
import { breachesOf, certainBreaches } from './breaches.js';
import { anyText } from './build.js';
import { codes } from './codes.js';
import { hasType, unmetConstraint } from './constraints.js';
import { applyDefaults } from './defaults.js';
import { mayBe, unknownKey } from './known-part.js';
import { fieldPlan, planOf, type PreparedSchema } from './plan.js';
import type { Breach, Schema, RuleResult } from './schema.js';
import { perhapsNewer, tooNew } from './versions.js';
import { fieldName, missingField, show, unknownField, wrongType, fillAdvice } from './wording.js';

const NONE: readonly string[] = [];

function takesAnything({ type, fields, entries }: PreparedSchema): boolean {
  return type === 'object' && !fields && !entries;
}

/** One pass over a value. `path` is a stack, so that a valid value costs no paths and no look-ups of origins. */
class Walk {
  passed = true;
  /** How many unknown values and keys the walk has met. */
  private unknowns = 0;
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly root: Located<Value>,
    private readonly rootSchema: Schema,
    private readonly report: Report,
    private readonly isNewer: boolean,
  ) {}

  /** Returns whether the value has the right shape throughout, which is what rules rely on. */
  visit(value: Value, plan: PreparedSchema): boolean {
    if (typeof value === 'string' && mayBe(value, plan.type)) {
      this.unknowns++;
      return true;
    }
    const { laterTexts } = plan;
    const { unknowns } = this;
    if (laterTexts && typeof value === 'string' && laterTexts.pattern.test(value)) {
      this.refuse(tooNew(laterTexts.subject, laterTexts.since));
      return false;
    }
    if (plan.discarded || !hasType(value, plan.type)) return this.visitUntyped(value, plan);
    const unmet = plan.constrained && unmetConstraint(value, plan.schema);
    if (unmet) this.refuse(unmet(fieldName(this.path)));
    let faulty = NONE;
    if (Array.isArray(value)) {
      if (plan.items && !this.visitItems(value, plan.items)) return false;
    } else if (isMap(value) && !takesAnything(plan)) faulty = this.visitFields(value, plan);
    if (plan.rules.length > 0) this.applyRules(value, plan, faulty, this.unknowns > unknowns);
    return faulty.length === 0;
  }

  private visitUntyped(value: Value, plan: PreparedSchema): boolean {
    // By a slip in the API server's type check, any list passes as a time.
    const passes = plan.discarded || (plan.schema.format === 'date-time' && Array.isArray(value));
    if (passes) this.findUnknownFields(value, plan);
    else this.refuse(wrongType(value, plan.schema, this.path, this.root.locate([...this.path]).origin));
    return passes;
  }

  private visitItems(items: readonly Value[], plan: PreparedSchema): boolean {
    let sound = true;
    for (let index = 0; index < items.length; index++) {
      this.path.push(index);
      if (!this.visit(items[index] ?? null, plan)) sound = false;
      this.path.pop();
    }
    return sound;
  }

  /** Returns the fields whose shape is wrong. A misspelt field counts as the one that was meant, to report it once. */
  private visitFields(map: ValueMap, plan: PreparedSchema): readonly string[] {
    const faulty: string[] = [];
    for (const key in map) {
      const field = fieldPlan(plan, key);
      if (holdsUnknown(key)) this.unknowns++;
      else if (field) {
        this.path.push(key);
        if (!this.visit(map[key] ?? null, field)) faulty.push(key);
        this.path.pop();
      } else {
        this.refuse(unknownField(key, plan.schema, this.rootSchema, this.path));
        if (!this.isNewer) faulty.push(closest(key, plan.fields?.keys() ?? NONE) ?? key);
      }
    }
    for (const key of plan.required) {
      if (Object.hasOwn(map, key) || faulty.includes(key) || unknownKey(map)) continue;
      this.refuse(missingField(key, fieldPlan(plan, key)?.schema));
      faulty.push(key);
    }
    return faulty;
  }

  private findUnknownFields(value: Value, plan: PreparedSchema): void {
    if (typeof value !== 'object' || value === null || takesAnything(plan)) return;
    for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const childPlan = typeof step === 'string' ? fieldPlan(plan, step) : (plan.items ?? planOf(anyText));
      if (childPlan) {
        this.path.push(step);
        this.findUnknownFields(child, childPlan);
        this.path.pop();
      } else this.refuse(unknownField(String(step), plan.schema, this.rootSchema, this.path));
    }
  }

  private applyRules(value: Value, plan: PreparedSchema, faulty: readonly string[], hasUnknowns: boolean): void {
    for (const rule of plan.rules) {
      if (faulty.length > 0 && (rule.reads?.some((key) => faulty.includes(key)) ?? true)) continue;
      const check = (each: Value): RuleResult => rule.check(each, rule.minor ?? NEWEST_MINOR);
      const verdict = hasUnknowns ? certainBreaches(value, plan, check) : check(value);
      if (verdict) for (const breach of breachesOf(verdict)) this.refuse(breach);
    }
  }

  private refuse({ code = codes.invalidValue, at = [], part, message, fix }: Breach): void {
    const path = [...this.path, ...at];
    const { value, locate } = this.root;
    const text = typeof message === 'string' ? message : message(show(getPath(value, path), locate(path).origin));
    const problem = { ...locate(path, part), message: text, fix: fillAdvice(getPath(value, path)) ?? fix };
    if (this.isNewer && code === codes.unknownField) return this.report(code, perhapsNewer(problem));
    this.report(code, problem);
    this.passed = false;
  }
}

/**
 * Reports everything in a value that its schema refuses, and returns whether there was nothing. `isNewer` is for a
 * Karpenter that is newer than the schema, and makes an unknown field a warning.
 */
export function checkValue(
  { value, locate }: Located<Value>,
  schema: Schema,
  report: Report,
  isNewer = false,
): boolean {
  const plan = planOf(schema);
  const defaulted = applyDefaults(value, plan);
  const walk = new Walk({ value: defaulted, locate }, schema, report, isNewer);
  walk.visit(defaulted, plan);
  return walk.passed;
}
