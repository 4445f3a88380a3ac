import type { Code } from '../../base/diagnostics/diagnostic.js';
import type { Part } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import type { Value } from '../../base/tree.js';
import type { Lifetime, MinorFeature } from '../features.js';

/** What a value must look like. A key that JSON Schema also has means the same here. */
export interface Schema extends Lifetime {
  readonly type: 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'int-or-string';
  readonly description?: string;
  readonly default?: Value;
  /** The value is thrown away once it is read, so nothing but an unknown field in it is an error. */
  readonly discarded?: boolean;
  /** The API server takes any content here, and it is the controller that holds it to this schema. */
  readonly checkedByController?: boolean;

  /** An object with neither `properties` nor `additionalProperties` takes any content. */
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly additionalProperties?: Schema;
  readonly required?: readonly string[];
  readonly maxProperties?: number;
  /** Advice for keys, or values of `enum`, that do not exist here, but that users bring from elsewhere. */
  readonly hints?: Readonly<Record<string, string>>;

  readonly items?: Schema;
  readonly minItems?: number;
  readonly maxItems?: number;
  readonly uniqueItems?: boolean;

  readonly enum?: readonly string[];
  /** In the syntax that RE2 and JavaScript share, with RE2's meaning. It is not anchored unless it says so. */
  readonly pattern?: string;
  /** The pattern in words, to follow "must be". */
  readonly expects?: string;
  readonly minLength?: number;
  readonly maxLength?: number;
  readonly format?: 'int32' | 'int64' | 'date-time';
  readonly minimum?: number;
  readonly maximum?: number;

  /** What the CRDs say in CEL. */
  readonly rules?: readonly SchemaRule[];

  /** The constraints that apply in place of these before the feature `until`. */
  readonly formerly?: Partial<Schema> & { readonly until: MinorFeature };
  /** The values of `enum` that not every version has, with the feature that brings each. */
  readonly laterValues?: Readonly<Record<string, MinorFeature>>;
  /** The texts that only a later version takes, with what a message calls them and the feature that brings them. */
  readonly laterTexts?: { readonly pattern: RegExp; readonly subject: string; readonly since: MinorFeature };
  /** The feature with which a required field becomes optional. */
  readonly laterOptional?: MinorFeature;
  /** In the schema of one version: the fields that it lacks, with the feature that brings each. */
  readonly laterFields?: Readonly<Record<string, MinorFeature>>;
}

/** A condition that types and bounds cannot express. It sees a well-typed value, with defaults and without nulls. */
export interface SchemaRule extends Lifetime {
  readonly id: string;
  /** The only fields that it looks at. A fault in another field then does not keep it from running. */
  readonly reads?: readonly string[];
  /** In the schema of one version: that version, which `check` is given. */
  readonly minor?: number;
  readonly check: (value: Value, minor: number) => RuleResult;
}

/** What a rule finds. A falsy value means that all is well, so that a rule can read `isWrong && {...}`. */
export type RuleResult = Breach | readonly RuleResult[] | false | undefined;

export interface Breach {
  /** The default is `invalid-value`. */
  readonly code?: Code;
  /** Where it is, from the value that was checked. */
  readonly at?: Path;
  readonly part?: Part;
  /** A message that quotes the value takes it as `shown`, which hides a sensitive one. */
  readonly message: string | ((shown: string) => string);
  readonly fix?: string | undefined;
}
