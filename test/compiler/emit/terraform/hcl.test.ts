import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { printBlock, printValue } from '../../../../src/compiler/emit/terraform/hcl/print.js';
import { literal, printTemplate } from '../../../../src/compiler/emit/terraform/hcl/template.js';
import { generate, hostileText } from './support.js';

/** Reads a quoted HCL string by the rules of HCL's specification, and refuses one that would evaluate anything. */
function readQuoted(quoted) {
  expect(quoted).toMatch(/^"([^"\\\n\r]|\\.)*"$/s);
  return quoted.slice(1, -1).replace(/\\u(.{4})|\\U(.{8})|\\(.)|[$%]+\{/g, (match, short, long, letter) => {
    if (short ?? long) return String.fromCodePoint(parseInt(short ?? long, 16));
    if (letter) return { n: '\n', r: '\r', t: '\t', '"': '"', '\\': '\\' }[letter];
    expect(['$${', '%%{']).toContain(match);
    return match.slice(1);
  });
}

describe('literal', () => {
  test.each([
    ['demo', '"demo"'],
    ['${x}', '"$${x}"'],
    ['%{x}', '"%%{x}"'],
    ['a\\b "c"', '"a\\\\b \\"c\\""'],
    ['a\r\nEOF\n', '"a\\r\\nEOF\\n"'],
    ['100% $5', '"100% $5"'],
  ])('prints %j as %s', (text, printed) => {
    expect(printTemplate(literal(text))).toBe(printed);
  });

  test('any text comes through CDKTF and the printer', () => {
    fc.assert(
      fc.property(fc.uniqueArray(hostileText, { minLength: 20, maxLength: 20 }), (texts) => {
        const tags = Object.fromEntries(texts.map((text, index) => [`k${index + 10}`, text]));
        const { files } = generate({ terraform: { tags, queue: false, controllerRole: false } });
        const printed = [...files['main.tf'].matchAll(/^ {4}k\d\d = (.*)$/gm)];
        expect(printed.map(([, quoted]) => readQuoted(quoted))).toEqual(texts);
      }),
      { seed: 1, numRuns: 25 },
    );
  });

  test('keeps keys that mean something to JavaScript, CDKTF or HCL', () => {
    const tags = JSON.parse(
      '{"__proto__": "a", "for": "b", "&{TfToken[TOKEN.0]}": "c", "_children": "d", "_metadata": "e"}',
    );
    const text = generate({ terraform: { tags } }).files['main.tf'].replace(/ +/g, ' ');
    for (const line of ['"__proto__" = "a"', '"for" = "b"', '"&{\\u0054fToken[TOKEN.0]}" = "c"', '"_children" = "d"']) {
      expect(text).toContain(line);
    }
  });
});

describe('the printer', () => {
  test('unwraps a lone expression, and quotes the rest', () => {
    expect(printValue(['${var.a}', '${f("}")}-${b}', 'a"${b}'])).toBe('[var.a, "${f("}")}-${b}", "a\\"${b}"]');
    expect(printValue({ '${var.key}': null })).toBe('{\n  (var.key) = null\n}');
  });

  test('lines up neighbours, but not across an argument that spans lines', () => {
    const groups = [{ a: 1, long: true, map: { b: 'c' }, z: [], absent: undefined }];
    expect(printBlock({ type: 'x', labels: ['y'], comment: 'Why.', groups })).toBe(
      '# Why.\nx "y" {\n  a    = 1\n  long = true\n  map = {\n    b = "c"\n  }\n  z = []\n}',
    );
  });
});
