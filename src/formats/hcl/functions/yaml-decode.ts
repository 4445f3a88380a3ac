import { YamlProblem } from '../../helm-values/yaml/problem.js';
import { parseYaml } from '../../helm-values/yaml/read.js';
import { scalarText } from '../../helm-values/yaml/scalar-text.js';
import { Kind, type Parsed, type Tape } from '../../helm-values/yaml/tape.js';
import { asNumber, asString } from '../language/convert.js';
import { invalid, EvaluationError, unsupported } from '../language/errors.js';
import {
  bool,
  checkTextLength,
  mapping,
  NULL,
  number,
  sequence,
  string,
  withMarks,
  type HclString,
  type HclValue,
} from '../language/value.js';

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
/** Other bases, digit groups, infinities and dates, which versions of Terraform read in different ways. */
const DOUBTFUL = /^[-+]?(?:0[xob][\da-f_]+|\d[\d.]*_[\d_.]*|\.inf|\.nan)$|^\d{4}-\d\d?-\d\d?(?:$|[t ]\s*\d)/i;

function readScalar(tape: Tape, node: number): HclValue {
  const text = scalarText(tape, node);
  if (tape.kind(node) === Kind.quoted || tape.kind(node) === Kind.block) return string(text);
  if (/^(?:|~|null|Null|NULL)$/.test(text)) return NULL;
  if (TRUE.test(text) || FALSE.test(text)) return bool(TRUE.test(text));
  if (DOUBTFUL.test(text))
    throw unsupported('yamldecode() of an unquoted date, or of a number that is not plain decimal');
  return DECIMAL.test(text) ? number(asNumber(string(text))) : string(text);
}

function readDocument({ tape, roots: [root, second] }: Parsed, within: HclString['within']): HclValue {
  if (second !== undefined) throw invalid('The text holds more than one YAML document.');
  if (root === undefined) throw unsupported('yamldecode() of a text without a document');
  const anchors = new Map<string, HclValue>();

  const readEntry = (key: number): Iterable<readonly [string, HclValue]> => {
    const [name, value] = [read(key), read(tape.next(key))];
    if (tape.kind(key) !== Kind.plain || tape.source(key) !== '<<')
      return [[asString(name), withMarks(value, { keyOrigin: name.origin })]];
    if (value.kind !== 'object') throw unsupported('yamldecode() of a merge key with anything but one map');
    return value.entries;
  };

  const readContent = (node: number): HclValue => {
    if (!tape.isCollection(node)) return readScalar(tape, node);
    const children = tape.children(node);
    if (!tape.isMap(node)) return sequence('tuple', children.map(read));
    return mapping(
      'object',
      children.flatMap((child, index) => (index % 2 === 0 ? [...readEntry(child)] : [])),
    );
  };

  const read = (node: number): HclValue => {
    const kind = tape.kind(node);
    if (kind === Kind.tag) throw unsupported('yamldecode() of a value with a tag');
    if (kind !== Kind.anchor && kind !== Kind.alias)
      return withMarks(readContent(node), { origin: within?.(tape.start(node)) });
    const name = tape.source(node).slice(1);
    const value = kind === Kind.alias ? anchors.get(name) : read(node + 1);
    if (!value) throw invalid('An alias refers to no finished anchor.');
    anchors.set(name, value);
    return value;
  };
  return read(root);
}

/**
 * `yamldecode`. Terraform's reader descends from the same library as Helm's, but its typing is neither Helm's nor that
 * of one YAML version. Each value keeps its place.
 */
export function decodeYaml({ value: text, within }: HclString): HclValue {
  checkTextLength(text);
  try {
    return readDocument(parseYaml(text.replace(/^\uFEFF/, ''), false), within);
  } catch (error) {
    if (!(error instanceof YamlProblem)) throw error;
    // Not `invalid`: Terraform's parser may accept a text that this one refuses, and `try` must not hide that.
    throw new EvaluationError('unsupported', `In yamldecode(): ${error.message}`, error.fix).at(within?.(error.offset));
  }
}
