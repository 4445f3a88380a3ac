import { Token, type IResolvable } from 'cdktf';
import { indent, printValue } from './hcl/print.js';
import { resolveData } from './resolve.js';

function printExpression(pieces: readonly string[], values: readonly unknown[]): string {
  // A template literal that spans lines carries the source's indentation, which its last line shows.
  const margin = /\n( *)[^\n]*$/.exec(pieces.join(''))?.[1] ?? '';
  const [first = '', ...rest] = pieces.map((piece) => piece.replaceAll(`\n${margin}`, '\n'));
  return rest.reduce((text, piece, index) => {
    const depth = /^ */.exec(text.slice(text.lastIndexOf('\n') + 1))?.[0] ?? '';
    return text + indent(printValue(values[index]), depth) + piece;
  }, first);
}

/**
 * A Terraform expression, such as hcl`length(${name}) > 64`. Each `${…}` takes data or tokens and prints them as an
 * expression. CDKTF's own `Fn` puts everything on one line, and escapes neither backslashes nor quotes.
 */
export function hcl(pieces: TemplateStringsArray, ...values: readonly unknown[]): IResolvable {
  return {
    creationStack: [],
    resolve(context) {
      const nested = context.suppressBraces === true;
      context.suppressBraces = false;
      const resolved = values.map((value) => resolveData(value, (part) => context.resolve(part)));
      const expression = printExpression(pieces, resolved);
      // CDKTF would search a returned text for tokens once more, but leaves a post-processor's alone.
      context.registerPostProcessor({ postProcess: () => (nested ? expression : `\${${expression}}`) });
      return null;
    },
  };
}

/** The same, where CDKTF wants a string. */
export function hclString(pieces: TemplateStringsArray, ...values: readonly unknown[]): string {
  return Token.asString(hcl(pieces, ...values));
}

/** The same, where CDKTF wants a list of strings. */
export function hclList(pieces: TemplateStringsArray, ...values: readonly unknown[]): string[] {
  return Token.asList(hcl(pieces, ...values));
}

export function jsonencode(value: unknown): string {
  return hclString`jsonencode(${value})`;
}

export function yamlencode(value: unknown): string {
  return hclString`yamlencode(${value})`;
}
