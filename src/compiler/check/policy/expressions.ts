// Parses a policy's expressions, and reports those that the API server would refuse or that karpctl cannot evaluate.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import type { Locate, Site } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { parse, type CelTree } from './cel/library.js';
import { flawsOf, isUntyped, type CelFlaw } from './cel/syntax.js';
import { codes } from './codes.js';
import { REQUEST_NAMES } from './request.js';
import type { PolicySpec } from './shapes.js';

export interface PolicyExpression {
  readonly tree: CelTree;
  readonly site: Site;
}

export interface PolicyValidation extends PolicyExpression {
  readonly message: string;
  readonly messageTree?: CelTree | undefined;
}

export interface PolicyProgram {
  readonly conditions: readonly PolicyExpression[];
  /** By `variables.NAME`. */
  readonly variables: ReadonlyMap<string, CelTree>;
  readonly validations: readonly PolicyValidation[];
  readonly annotations: readonly PolicyExpression[];
}

const DEEPEST = 2000;
const TYPED = {
  bool: 'Compare the field, as in "… == true".',
  string: 'Wrap the field in string().',
};

function syntaxFlaw(text: string, problem: string): CelFlaw {
  if (problem.includes('QUESTION') && /[[{,]\s*\?/.test(text))
    return { what: 'has an optional item in a list or map, [?x], which karpctl cannot evaluate', isOurs: true };
  if (problem.includes('DOT') && /(^|[-+*/%<>=!&|?:,([{])\s*\.\w/.test(text))
    return { what: 'starts a number or a name with a dot, as in .5, which karpctl cannot evaluate', isOurs: true };
  return { what: `is not valid CEL (${problem})` };
}

/** Nothing where an expression has a flaw. */
export function programOf(name: string, spec: PolicySpec, locate: Locate, report: Report): PolicyProgram | undefined {
  const names = [...REQUEST_NAMES, ...(spec.paramKind ? ['params'] : [])];
  const untyped = new Set(['object', 'oldObject', 'params']);
  let isSound = true;

  function read(text: string, path: Path, type?: keyof typeof TYPED): PolicyExpression[] {
    const site = locate(['spec', ...path]);
    const isLong = text.split(/&&|\|\||[-+*/!]/).length > DEEPEST;
    const tree = isLong ? `It has more than ${DEEPEST} operators` : parse(text);
    const flaws = typeof tree === 'string' ? [syntaxFlaw(text, tree)] : flawsOf(tree, names);
    if (type && typeof tree !== 'string' && isUntyped(tree, untyped))
      flaws.push({ what: `must be a ${type}, and the API server knows no type for a field`, fix: TYPED[type] });
    for (const { what, fix, isOurs } of flaws) {
      report(isOurs ? codes.notEvaluable : codes.invalid, {
        ...site,
        message: `This expression of the policy "${name}" ${what}.`,
        fix: isOurs ? "Check it against karpctl's docs/policies.md, or leave this policy to the cluster." : fix,
      });
    }
    isSound &&= flaws.length === 0;
    return typeof tree === 'string' ? [] : [{ tree, site }];
  }

  // Conditions come before the variables, and a variable sees only those before it.
  const conditions = (spec.matchConditions ?? []).flatMap(({ expression }, index) =>
    read(expression, ['matchConditions', index, 'expression'], 'bool'),
  );
  const variables = new Map<string, CelTree>();
  for (const [index, variable] of (spec.variables ?? []).entries()) {
    const [own] = read(variable.expression, ['variables', index, 'expression']);
    const key = `variables.${variable.name}`;
    if (names.includes(key)) {
      const message = `The policy "${name}" has two variables named ${variable.name}.`;
      report(codes.invalid, { ...locate(['spec', 'variables', index, 'name']), message, fix: 'Rename one of them.' });
      isSound = false;
    }
    names.push(key);
    if (own) variables.set(key, own.tree);
    if (own && isUntyped(own.tree, untyped)) untyped.add(key);
  }
  const validations = (spec.validations ?? []).flatMap(({ expression, message, messageExpression }, index) => {
    const [text] = messageExpression
      ? read(messageExpression, ['validations', index, 'messageExpression'], 'string')
      : [];
    return read(expression, ['validations', index, 'expression'], 'bool').map((each) => ({
      ...each,
      message: message?.trim() || `failed expression: ${expression.trim()}`,
      messageTree: text?.tree,
    }));
  });
  const annotations = (spec.auditAnnotations ?? []).flatMap(({ valueExpression }, index) =>
    read(valueExpression, ['auditAnnotations', index, 'valueExpression']),
  );
  return isSound ? { conditions, variables, validations, annotations } : undefined;
}
