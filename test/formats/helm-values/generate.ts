// Seeded generators of values files and flags. Few keys, so that layers collide; many odd spellings.

export class Random {
  constructor(private state: number) {}

  /** From 0 up to, but not including, `limit`. */
  below(limit: number) {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 15), 0x2c1b3c6d) >>> 0;
    return Math.floor((mixed / 2 ** 32) * limit);
  }

  chance(percent: number) {
    return this.below(100) < percent;
  }

  pick<T>(choices: readonly T[]) {
    return choices[this.below(choices.length)];
  }

  some<T>(least: number, most: number, make: (index: number) => T) {
    return Array.from({ length: least + this.below(most - least + 1) }, (_, index) => make(index));
  }
}

const KEYS = ['a', 'b', 'c', 'd'];
// prettier-ignore
const ODD_KEYS = [
  '"a"', "'b'", 'on', 'N', '010', '1.50', '1e7', '0.00001', '123456.7', '-0.0', '.inf', '0x1F', 'a b', 'a.b/c', '"<<"',
  '__proto__', 'constructor', '""', '2024-01-02', '-a', 'é', '9007199254740993', '!!str 5', '&x k', 'a:b', 'a#b',
];
// prettier-ignore
const SCALARS = [
  'x', 'two words', '1', '-3', '+4', '0', '-0', '0644', '089', '0o17', '0O17', '0x_1f', '0X1F', '-0x1', '0b101', '0b-1',
  '1_000', '1__0', '_1', '1e3', '1E-2', '1.', '.5', '-.5', '.5_5', '._5', '1.10', '1e999', '1e', '12:30', '1,000',
  '18446744073709551615', '0xFFFFFFFFFFFFFFFF', '0x1FFFFFFFFFFFFFFFF', '012345678901', '01234567', '1.2.3', '100Gi',
  'yes', 'No', 'y', 'OFF', 'oN', 'tRUE', 'true', 'null', 'Null', '~', '', '', '2024-08-07', '2001-12-14T21:59:43Z',
  '"yes"', "'1'", "'it''s'", '""', '"a\\tb\\u00e9\\x41\\U0001F600\\N\\_\\ \\0"', "'\\n'", '"a: b # c"', 'a#b', 'a:b', '-a',
  'http://x/y', '<<', '=', 'é😀', 'a\tb', '[]', '{}', '!!str 1', '!!int "7"', '!!float 1', '!!bool on', '!!null ~',
  '!!str', '!!binary aGk=', '!own 1', '!!timestamp 2024-08-07',
];
const RARE_SCALARS = ['! 1', '!<tag:yaml.org,2002:str> 1', '[k: v]', '[a, "k": 1]', '{? k : v}', '{? k}'];
const BLOCK_LINES = ['text', 'two words', '', '', ' indented', '# no comment', 'k: v', '---', 'tail  ', '\ttab', '  '];
const NOISE = [
  ...' \t\n\n:-?#,[]{}"\'\\&*!|>%@',
  ': ',
  '- ',
  '\r',
  '\x85',
  '\u2028',
  '\uFEFF',
  '\x01',
  '\n---\n',
  '\n...\n',
];

/** Writes one document. `rare` adds `?` keys, directives and unusual tags. */
class YamlMaker {
  private readonly anchors: { name: string; isMap: boolean }[] = [];

  constructor(
    private readonly random: Random,
    private readonly rare: boolean,
  ) {}

  map(indent: number, depth: number): string {
    const { random } = this;
    const lines = random.some(1, 3, () => {
      const maps = this.anchors.filter(({ isMap }) => isMap).map(({ name }) => `*${name}`);
      if (maps.length > 0 && random.chance(25)) {
        return `<<: ${random.chance(60) ? random.pick(maps) : `[${random.pick(maps)}, {a: m}, ${random.pick(maps)}]`}\n`;
      }
      const key = this.rare && random.chance(15) ? `? ${this.key()}\n${' '.repeat(indent)}` : this.key();
      return `${key}${random.chance(3) ? ' ' : ''}:${this.value(indent, depth, true)}`;
    });
    return lines.join(' '.repeat(indent));
  }

  private key() {
    return this.random.pick(this.random.chance(85) ? KEYS : ODD_KEYS);
  }

  private lineEnd() {
    return this.random.chance(85)
      ? '\n'
      : this.random.pick([' # note\n', '\n\n', '  \n', '\n# note\n', '\n   # a: b\n']);
  }

  /** What follows a key's colon or an item's dash, with its line end. */
  private value(indent: number, depth: number, ofKey: boolean): string {
    const { random } = this;
    if (this.anchors.length > 0 && random.chance(10)) return ` *${random.pick(this.anchors).name}${this.lineEnd()}`;
    const name = random.chance(15) ? random.pick(['p', 'q-1']) : '';
    const shape = depth > 2 ? 9 : random.below(10);
    const inner = indent + random.pick([2, 2, 2, 1, 4]);
    const below = (column: number) => this.lineEnd() + ' '.repeat(column);
    const start = (column: number) =>
      ofKey || name || column < indent + 2 ? below(column) : ' '.repeat(column - indent - 1);
    const listAt = ofKey && random.chance(50) ? indent : inner;
    const items = () => random.some(1, 3, () => `-${this.value(listAt, depth + 1, false)}`).join(' '.repeat(listAt));
    let text;
    if (shape < 3) text = start(inner) + this.map(inner, depth + 1);
    else if (shape === 3) text = start(listAt) + items();
    else if (shape === 4) text = ` ${this.flow(indent, depth)}${this.lineEnd()}`;
    else if (shape === 5) text = ` ${this.longText(indent, inner)}`;
    else text = ` ${this.scalar()}${this.lineEnd()}`;
    if (!name) return text;
    this.anchors.push({ name, isMap: shape < 3 });
    return ` &${name}${text}`;
  }

  private scalar() {
    return this.random.pick(this.rare && this.random.chance(15) ? RARE_SCALARS : SCALARS);
  }

  private flow(indent: number, depth: number): string {
    const { random } = this;
    // Helm does not mind how a flow collection's lines are indented, but YAML 1.2 does.
    const column = this.rare || random.chance(70) ? indent + 2 : 0;
    const gap = () => (random.chance(85) ? random.pick(['', ' ']) : `${this.lineEnd()}${' '.repeat(column)}`);
    const item = () => (depth < 3 && random.chance(20) ? this.flow(indent, depth + 1) : this.scalar() || '~');
    const isMap = random.chance(50);
    const items = random.some(0, 3, () => (isMap ? this.key() + (random.chance(90) ? `: ${item()}` : '') : item()));
    const end = items.length > 0 && random.chance(10) ? ',' : '';
    return `${isMap ? '{' : '['}${items.map((text) => `${gap()}${text} `).join(',')}${end}${gap()}${isMap ? '}' : ']'}`;
  }

  private longText(indent: number, inner: number) {
    const { random } = this;
    const pad = ' '.repeat(inner);
    if (random.chance(30)) {
      const quote = random.pick(['', '"', "'"]);
      return `${quote}one${random.pick(['', '  ', '\\', '\n'])}\n${pad}two\n${pad}  3${quote}\n`;
    }
    const stated = random.chance(25) ? inner - indent : '';
    const lines = random.some(0, 4, () => `${random.pick(BLOCK_LINES).replace(/^./, `${pad}$&`)}\n`);
    return `${random.pick(['|', '>'])}${stated}${random.pick(['', '', '-', '+'])}${random.pick(['', '', ' # c'])}\n${lines.join('')}`;
  }
}

/** A values file that is mostly valid. */
export function yamlFile(random: Random, rare = false) {
  const start = random.chance(15)
    ? random.pick(['---\n', '# head\n', '\uFEFF', '\n', rare ? '%YAML 1.1\n---\n' : ''])
    : '';
  const documents = random.some(1, random.chance(15) ? 3 : 1, () => new YamlMaker(random, rare).map(0, 0));
  const text = start + documents.join('---\n');
  return random.chance(8) ? text.replaceAll('\n', '\r\n') : random.chance(8) ? text.trimEnd() : text;
}

/** A text with a few characters added or lost. */
export function damaged(random: Random, text: string, noise: readonly string[] = NOISE) {
  const characters = [...text];
  random.some(1, 2, () => {
    const added = random.chance(70) ? [random.pick(noise)] : [];
    characters.splice(random.below(characters.length + 1), added.length ? random.below(2) : 1, ...added);
  });
  return characters.join('');
}

/** A small map of few keys, with nulls, lists and maps in the places where other layers have something else. */
export function plainValues(random: Random, depth = 0): object {
  const value = () =>
    depth < 2 && random.chance(55)
      ? plainValues(random, depth + 1)
      : random.pick([null, null, 1, 'x', [{ a: 1 }, 2], [[1]]]);
  return Object.fromEntries(random.some(0, 3, () => [random.pick(KEYS), value()]));
}

// prettier-ignore
const WORDS = [
  'x', '1', '0', '-0', '007', '+5', '-007', '1.5', 'TRUE', 'falſe', 'null', 'Null', '', '', 'a\\,b', 'a=b', 'a.b', 'a\\', ' 1',
  '{x,1}', '{}', '{a,null,}', '{x}y=1', '[1]', '9223372036854775807', '9223372036854775808', 'é😀', 'two\nlines',
];
const JSONS = [
  '1',
  '1.5e3',
  '"x"',
  'null',
  '',
  ' true ',
  '[1,{"a":null}]',
  '{"a":{"b":null},"c":"}"}',
  '01',
  '1.',
  '1e999',
  '"\\ud800"',
];
const SET_NOISE = [...'.,=[]{}\\ -0', '[0]', '..'];

export function setName(random: Random) {
  const key = () =>
    random.chance(92) ? random.pick([...KEYS, 'e', 'f']) : random.pick(['a\\.b', '__proto__', '', '0']);
  const index = () => `[${random.chance(92) ? random.below(3) : random.pick(['+1', '-0', '01', '-1', '', 'x'])}]`;
  return random.some(1, 3, () => key() + (random.chance(25) ? random.some(1, 2, index).join('') : '')).join('.');
}

export const setWord = (random: Random) => random.pick(WORDS);

/** One `--set` flag of any kind, with its argument. `--set-file` names `text.txt`. */
export function setFlag(random: Random): [string, string] {
  const flag = random.pick(['--set', '--set', '--set', '--set-string', '--set-json', '--set-file', '--set-literal']);
  if (flag === '--set-json' && random.chance(15)) return [flag, JSON.stringify(plainValues(random))];
  const values =
    flag === '--set-json' ? JSONS : flag === '--set-file' ? ['text.txt', '{text.txt,text.txt}', ''] : WORDS;
  const text = random.some(1, 2, () => `${setName(random)}=${random.pick(values)}`).join(',');
  if (random.chance(8)) return [flag, [...text].slice(0, random.below(text.length)).join('')];
  return [flag, random.chance(10) ? damaged(random, text, SET_NOISE) : text];
}

/** A chart's defaults, and the files and flags of one Helm command. */
export function mergeCase(random: Random) {
  const file = () => (random.chance(50) ? yamlFile(random) : JSON.stringify(plainValues(random)));
  const files = Object.fromEntries(random.some(0, 2, (index) => [`f${index}.yaml`, file()]));
  const flags = [...Object.keys(files).map((name) => ['-f', name]), ...random.some(0, 2, () => setFlag(random))];
  return {
    defaults: JSON.stringify(plainValues(random)),
    files: { ...files, 'text.txt': '\uFEFFtrue\r\n' },
    args: (random.chance(50) ? flags : flags.reverse()).flat(),
  };
}

const PIECES = [
  ...SCALARS,
  ...NOISE,
  ...BLOCK_LINES,
  '\n',
  '\n',
  '\n',
  ' ',
  '\0',
  '\x7f',
  '\xa0',
  'e\u0301',
  '\uFFFE',
  '{{ .Values }}',
  'k'.repeat(600),
];

/** Text that tempts a YAML writer to leave off the quotes, or to use a block where it would not be exact. */
export function oddText(random: Random) {
  return random.some(1, random.chance(50) ? 1 : 5, () => random.pick(PIECES)).join('');
}
