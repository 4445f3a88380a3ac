import fc from 'fast-check';

const one = fc.constantFrom;
const fill = (form: string, ...parts: fc.Arbitrary<string>[]) =>
  fc.tuple(...parts).map((texts) => form.replace(/§/g, () => texts.shift() ?? ''));
const quoted = (...units: string[]) => fc.array(one(...units), { maxLength: 8 }).map((parts) => `"${parts.join('')}"`);

const heredoc = fc
  .array(
    fill(
      '§§§\n',
      one('', ' ', '  ', '    '),
      one('', 'a', '${1}', '${~ 1}', '${1 ~}', '%{ if true ~}b%{~ endif }', '$${'),
      one('', ' ', 'c'),
    ),
    { maxLength: 5 },
  )
  .chain((lines) => one('<<', '<<-').map((opener) => `(${opener}EOT\n${lines.join('')}EOT\n)`));

/** Expressions that are mostly well typed, written without the parentheses that would hide a wrong precedence. */
export const expressions = fc.letrec<Record<'number' | 'bool' | 'text' | 'list' | 'map' | 'any', string>>((tie) => {
  const depth = { maxDepth: 4, depthIdentifier: 'hcl', depthSize: 'medium' } as const;
  const [number, bool, text, list, map, any] = [
    tie('number'),
    tie('bool'),
    tie('text'),
    tie('list'),
    tie('map'),
    tie('any'),
  ];
  return {
    number: fc.oneof(
      depth,
      one('1', '2', '7', '0.1', '2.5', '1e2', '1024', '0.75'),
      fill('§ § §', number, one('+', '-', '*', '/', '%'), number),
      fill('§(§)', one('-', 'ceil', 'floor', 'abs'), number),
      fill('length(§)', fc.oneof(text, list, map)),
    ),
    bool: fc.oneof(
      depth,
      one('true', 'false', '!true'),
      fill('§ § §', number, one('<', '>=', '==', '!='), number),
      fill('§ § §', bool, one('&&', '||'), bool),
      fill('(§) == (§)', any, any),
    ),
    text: fc.oneof(
      depth,
      quoted('a', ' ', '\\n', 'é', '\\"', '#', '${local.long}', '\\t'),
      heredoc,
      fill('"a ${§}§"', fc.oneof(number, bool, text), one('', ' b')),
      fill('§(§)', one('yamlencode', 'jsonencode'), any),
      fill('§(§)', one('upper', 'trimspace', 'chomp', 'title'), text),
    ),
    list: fc.oneof(
      depth,
      one('[]', '["b", "a"]', '[1]', 'var.zones'),
      fill('[§, §]', any, any),
      fill('§(§)', one('flatten', 'tolist', 'toset', 'distinct', 'reverse'), list),
      fill('concat(§, §)', list, list),
      fill('[for k, v in § : § if §]', fc.oneof(list, map), one('k', 'v', '[k, v]'), bool),
      fill('values(§)', map),
    ),
    map: fc.oneof(
      depth,
      one('{}', '{ a = 1 }', 'var.mixed'),
      fill('{ a = §, § = § }', any, one('b', 'c'), any),
      fill('merge(§, §)', map, map),
      fill('tomap(§)', map),
    ),
    any: fc.oneof(
      depth,
      fc.oneof(number, text, list, map, bool),
      fc.oneof(number, text, list, map, one('null')),
      one(number, text, list, map).chain((each) => fill('§ ? § : §', bool, each, each)),
    ),
  };
}).any;
