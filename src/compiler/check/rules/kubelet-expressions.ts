import type { Code, Problem, Report } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { has, isNewerThanKnown } from '../../../karpenter/features.js';
import { EXPRESSION_VARIABLES, expressionsIn, type KubeletExpression } from '../../../karpenter/kubelet-expressions.js';
import { objectId } from '../../../karpenter/types.js';
import type { Lowered } from '../../lower/fleet.js';
import { isSwitchedOn, knowsController } from '../controller-switches.js';
import type { Rule } from '../rule.js';

export const codes = {
  invalidExpression: {
    name: 'invalid-kubelet-expression',
    severity: 'error',
    summary:
      "Karpenter takes a class's maxPods or a reservation for a CEL expression, and it names what does not exist, or the feature gate nodeClassCEL is off.",
  },
  unevaluatedExpression: {
    name: 'unevaluated-kubelet-expression',
    severity: 'note',
    summary:
      "A class's kubelet holds a CEL expression. karpctl does not work it out, so its figures for nodes are off.",
  },
} as const satisfies Record<string, Code>;

const GATE = 'settings.awsFeatureGates.nodeClassCEL';
const UNEVALUATED =
  "karpctl does not work out this expression, so its checks and figures of what fits on a node use Karpenter's default in its place.";
const CHECK_GATE = `Check that ${GATE} is true in the controller's values. Without it, the class is not ready.`;
const EFFECT = 'The class is then not ready, and launches no node.';

/** CEL's own words, and the variables that its macros bind, such as the `x` of `exists(x, ...)`. */
function ownNames(text: string): string[] {
  return ['true', 'false', 'null', 'in', ...(text.match(/(?<=\.\w+\(\s*)\w+(?=\s*,)/g) ?? [])];
}

/** The first word outside quotes that is no number, function or variable. */
function unknownWord(text: string): string | undefined {
  const known = [...EXPRESSION_VARIABLES, ...ownNames(text)];
  const bare = text.replace(/r?("(\\.|[^"\\])*"|'(\\.|[^'\\])*')|\b(0x[\da-f]+|\d+(e[+-]?\d+)?)u?\b/gi, ' ');
  return bare.match(/\b\w+\b(?!\s*\()/g)?.find((word) => !known.includes(word));
}

function faultOf({ path, text }: KubeletExpression, isGateOff: boolean): Pick<Problem, 'message' | 'fix'> | undefined {
  const word = unknownWord(text);
  const usesVariable = EXPRESSION_VARIABLES.some((name) => text.includes(name));
  const isPlain = /^[\w.% ]*$/.test(text) && !usesVariable;
  if (isPlain && (isGateOff || word !== undefined || !/^\d+$/.test(text))) {
    return path[0] === 'maxPods'
      ? {
          message: `maxPods is a text, which Karpenter takes for an expression. ${EFFECT}`,
          fix: 'Write a whole number without quotes.',
        }
      : {
          message: `This is not a quantity, so Karpenter takes it for an expression. ${EFFECT}`,
          fix: 'Write a quantity such as "500m" or "1Gi".',
        };
  }
  if (word !== undefined) {
    return {
      message: `An expression has no variable "${word}". ${EFFECT}`,
      fix: didYouMean(word, EXPRESSION_VARIABLES) ?? `Use ${listed(EXPRESSION_VARIABLES, 'or', 6)}.`,
    };
  }
  if (!isGateOff) return undefined;
  return {
    message: `This is an expression, and the controller's feature gate for those is off. ${EFFECT}`,
    fix: `Set ${GATE} to true in the controller's values, or write a fixed value.`,
  };
}

/** For the commands that run no rules, but still give figures of what fits on a node. */
export function noteExpressions({ fleet }: Lowered, report: Report): void {
  for (const { value, locate } of fleet.nodeClasses) {
    for (const { path } of expressionsIn(value.spec.kubelet)) {
      const site = locate(['spec', 'kubelet', ...path]);
      report(codes.unevaluatedExpression, { ...site, object: objectId(value), message: UNEVALUATED });
    }
  }
}

export const kubeletExpressions: Rule = {
  codes,
  renderedClass({ value, locate }, { version, config, controller }, report) {
    if (!has(version, 'openKubelet')) return;
    const knowsGate = knowsController(config) && !isNewerThanKnown(version.release);
    const isGateOff = knowsGate && !isSwitchedOn(controller.value, 'nodeClassCEL');
    for (const expression of expressionsIn(value.spec.kubelet)) {
      const site = locate(['spec', 'kubelet', ...expression.path]);
      const fault = faultOf(expression, isGateOff);
      if (fault) report(codes.invalidExpression, { ...site, ...fault });
      else
        report(codes.unevaluatedExpression, { ...site, message: UNEVALUATED, fix: knowsGate ? undefined : CHECK_GATE });
    }
  },
};
