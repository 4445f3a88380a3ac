import { parseYaml, type ParsedYaml } from '../../helm-values/yaml/parse.js';
import { YamlProblem } from '../../helm-values/yaml/problem.js';
import { scalarText } from '../../helm-values/yaml/scalar-text.js';
import { pairsOf, type YamlNode } from '../../helm-values/yaml/tree.js';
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

function readScalar(parsed: ParsedYaml, node: YamlNode): HclValue {
  const text = scalarText(parsed, node);
  if (node.kind !== 'plain') return string(text);
  if (/^(?:|~|null|Null|NULL)$/.test(text)) return NULL;
  if (TRUE.test(text) || FALSE.test(text)) return bool(TRUE.test(text));
  if (DOUBTFUL.test(text))
    throw unsupported('yamldecode() of an unquoted date, or of a number that is not plain decimal');
  return DECIMAL.test(text) ? number(asNumber(string(text))) : string(text);
}

function readDocument(parsed: ParsedYaml, within: HclString['within']): HclValue {
  const [root, second] = parsed.roots;
  if (second !== undefined) throw invalid('The text holds more than one YAML document.');
  if (root === undefined) throw unsupported('yamldecode() of a text without a document');
  const anchors = new Map<string, HclValue>();

  const readEntry = ([key, valueNode]: [YamlNode, YamlNode]): (readonly [string, HclValue])[] => {
    const name = read(key);
    const value = read(valueNode);
    if (key.anchor || parsed.text.slice(key.start, key.end) !== '<<')
      return [[asString(name), withMarks(value, { keyOrigin: name.origin })]];
    if (value.kind !== 'object') throw unsupported('yamldecode() of a merge key with anything but one map');
    return [...value.entries];
  };

  const readContent = (node: YamlNode): HclValue => {
    if (node.kind === 'map') return mapping('object', pairsOf(node).flatMap(readEntry));
    return node.children ? sequence('tuple', node.children.map(read)) : readScalar(parsed, node);
  };

  const read = (node: YamlNode): HclValue => {
    if (node.tag !== undefined) throw unsupported('yamldecode() of a value with a tag');
    const value =
      node.kind === 'alias'
        ? anchors.get(parsed.text.slice(node.start + 1, node.end))
        : withMarks(readContent(node), { origin: within?.(node.start) });
    if (!value) throw invalid('An alias refers to no finished anchor.');
    if (node.anchor) anchors.set(node.anchor, value);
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
