import type { Report } from '../../diagnostics/diagnostic.js';
import type { Located } from '../../diagnostics/origin.js';
import { closest } from '../../diagnostics/wording.js';
import { NEWEST_MINOR } from '../version.js';
import { getPath, isMap, type Value, type ValueMap } from '../../values/value.js';
import { codes } from './codes.js';
import { hasType, unmetConstraint } from './constraints.js';
import { applyDefaults, fieldSchema } from './defaults.js';
import type { Breach, Schema, Verdict } from './schema.js';
import { fieldName, missingField, show, unknownField, wrongType } from './wording.js';

const NONE: readonly string[] = [];

function isList(verdict: Verdict): verdict is readonly Verdict[] {
  return Array.isArray(verdict);
}

function takesAnything({ type, properties, additionalProperties }: Schema): boolean {
  return type === 'object' && !properties && !additionalProperties;
}

/** One pass over a value. `path` is a stack, so that a valid value costs no paths and no look-ups of origins. */
class Walk {
  passed = true;
  private readonly path: (string | number)[] = [];

  constructor(
    private readonly root: Located<Value>,
    private readonly rootSchema: Schema,
    private readonly report: Report,
  ) {}

  /** Returns whether the value has the right shape throughout, which is what rules rely on. */
  visit(value: Value, schema: Schema): boolean {
    if (schema.discarded) {
      this.visitDiscarded(value, schema);
      return true;
    }
    if (!hasType(value, schema.type)) {
      this.refuse(wrongType(value, schema, this.path, this.root.locate([...this.path]).origin));
      return false;
    }
    const unmet = unmetConstraint(value, schema);
    if (unmet) this.refuse(unmet(fieldName(this.path)));
    if (isMap(value)) {
      const faulty = this.visitFields(value, schema);
      this.applyRules(value, schema, faulty);
      return faulty.length === 0;
    }
    const sound = !Array.isArray(value) || !schema.items || this.visitItems(value, schema.items);
    if (sound) this.applyRules(value, schema, NONE);
    return sound;
  }

  private visitAt(step: string | number, value: Value, schema: Schema): boolean {
    this.path.push(step);
    const sound = this.visit(value, schema);
    this.path.pop();
    return sound;
  }

  private visitItems(items: readonly Value[], schema: Schema): boolean {
    return items.reduce((sound: boolean, item, index) => this.visitAt(index, item, schema) && sound, true);
  }

  /** Returns the fields whose shape is wrong. A misspelt field counts as the one that was meant, to report it once. */
  private visitFields(map: ValueMap, schema: Schema): readonly string[] {
    if (takesAnything(schema)) return NONE;
    const faulty: string[] = [];
    for (const key of Object.keys(map)) {
      const field = fieldSchema(schema, key);
      if (!field) {
        this.refuse(unknownField(key, schema, this.rootSchema));
        faulty.push(closest(key, Object.keys(schema.properties ?? {})) ?? key);
      } else if (!this.visitAt(key, map[key] ?? null, field)) faulty.push(key);
    }
    for (const key of schema.required ?? NONE) {
      if (Object.hasOwn(map, key) || faulty.includes(key)) continue;
      this.refuse(missingField(key, fieldSchema(schema, key)));
      faulty.push(key);
    }
    return faulty;
  }

  private visitDiscarded(value: Value, schema: Schema): void {
    if (typeof value !== 'object' || value === null || takesAnything(schema)) return;
    for (const [step, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
      const childSchema = typeof step === 'string' ? fieldSchema(schema, step) : (schema.items ?? { type: 'string' });
      if (childSchema) this.visitAt(step, child, { ...childSchema, discarded: true });
      else this.refuse(unknownField(String(step), schema, this.rootSchema));
    }
  }

  private applyRules(value: Value, { rules }: Schema, faulty: readonly string[]): void {
    if (!rules) return;
    for (const { reads, check } of rules) {
      const blocked = faulty.length > 0 && (!reads || reads.some((key) => faulty.includes(key)));
      if (!blocked) this.refuseAll(check(value, NEWEST_MINOR));
    }
  }

  private refuseAll(verdict: Verdict): void {
    if (isList(verdict)) for (const each of verdict) this.refuseAll(each);
    else if (verdict) this.refuse(verdict);
  }

  private refuse({ code = codes.invalidValue, at = [], part, message, fix }: Breach): void {
    const path = [...this.path, ...at];
    const { value, locate } = this.root;
    const text = typeof message === 'string' ? message : message(show(getPath(value, path), locate(path).origin));
    this.report(code, { ...locate(path, part), message: text, fix });
    this.passed = false;
  }
}

/** Reports everything in a value that its schema refuses, and returns whether there was nothing. */
export function checkValue({ value, locate }: Located<Value>, schema: Schema, report: Report): boolean {
  const defaulted = applyDefaults(value, schema);
  const walk = new Walk({ value: defaulted, locate }, schema, report);
  walk.visit(defaulted, schema);
  return walk.passed;
}
