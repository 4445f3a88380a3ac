import type { FileOrigin } from '../../../base/diagnostics/origin.js';

/** Literal text of a template. `within` finds where each of its characters was written. */
export interface TextPart {
  readonly kind: 'text';
  readonly text: string;
  readonly within: (offset: number) => FileOrigin;
}

/** The head of a `for`, in an expression or a template. */
export interface ForClause {
  readonly keyName: string | undefined;
  readonly valueName: string;
  readonly collection: Expression;
}

export type TemplatePart =
  | TextPart
  | { readonly kind: 'insert'; readonly value: Expression; readonly origin: FileOrigin }
  | { readonly kind: 'if'; readonly condition: Expression; readonly yes: TemplatePart[]; readonly no: TemplatePart[] }
  | { readonly kind: 'for'; readonly loop: ForClause; readonly body: TemplatePart[] };

/** One step into a value. A splat applies its own steps to each element. */
export type Step = { readonly origin: FileOrigin } & (
  | { readonly kind: 'attribute'; readonly name: string }
  | { readonly kind: 'index'; readonly key: Expression }
  | { readonly kind: 'splat'; readonly steps: Step[] }
);

export interface ObjectEntry {
  readonly key: Expression;
  readonly value: Expression;
  /** The key is a bare `a.b`. That is an error only if it is evaluated, which a module's `providers` never is. */
  readonly isAmbiguous?: boolean;
}

export type Expression = { readonly origin: FileOrigin } & (
  | { readonly kind: 'constant'; readonly value: string | boolean | null }
  | { readonly kind: 'number'; readonly digits: string }
  | { readonly kind: 'template'; readonly parts: TemplatePart[] }
  | { readonly kind: 'tuple'; readonly items: Expression[] }
  | { readonly kind: 'object'; readonly entries: ObjectEntry[] }
  | { readonly kind: 'name'; readonly name: string }
  | { readonly kind: 'access'; readonly source: Expression; readonly steps: Step[] }
  | { readonly kind: 'call'; readonly name: string; readonly args: Expression[]; readonly spread: boolean }
  | { readonly kind: 'unary'; readonly operator: string; readonly operand: Expression }
  | { readonly kind: 'binary'; readonly operator: string; readonly left: Expression; readonly right: Expression }
  | { readonly kind: 'conditional'; readonly condition: Expression; readonly yes: Expression; readonly no: Expression }
  | {
      readonly kind: 'for';
      readonly loop: ForClause;
      /** Present where the result is an object. */
      readonly key: Expression | undefined;
      readonly value: Expression;
      readonly grouped: boolean;
      readonly condition: Expression | undefined;
    }
);

export type ExpressionOf<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

export interface Attribute {
  readonly value: Expression;
  /** Of the name. */
  readonly origin: FileOrigin;
}

export interface Body {
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly blocks: readonly Block[];
}

export interface Block extends Body {
  readonly type: string;
  readonly labels: readonly string[];
  readonly origin: FileOrigin;
}
