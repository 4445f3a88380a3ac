import { isAlias, isMap, isScalar, isSeq, parseAllDocuments, type Scalar } from 'yaml';
import { asNumber, asString } from '../language/convert.js';
import { invalid, overLimit, unsupported } from '../language/errors.js';
import {
  bool,
  checkTextLength,
  mapping,
  NULL,
  number,
  sequence,
  string,
  type HclString,
  type HclValue,
} from '../language/value.js';
import { MAX_NESTING } from '../syntax/mask.js';

const TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/;
const FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/;
const DECIMAL = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;
/** Other bases, digit groups, infinities and dates, which versions of Terraform read in different ways. */
const DOUBTFUL = /^[-+]?(?:0[xob][\da-f_]+|\d[\d.]*_[\d_.]*|\.inf|\.nan)$|^\d{4}-\d\d?-\d\d?(?:$|[t ]\s*\d)/i;

function readScalar({ type, source = '' }: Scalar): HclValue {
  if (type !== 'PLAIN') return string(source);
  if (/^(?:|~|null|Null|NULL)$/.test(source)) return NULL;
  if (TRUE.test(source) || FALSE.test(source)) return bool(TRUE.test(source));
  if (DOUBTFUL.test(source))
    throw unsupported('yamldecode() of an unquoted date, or of a number that is not plain decimal');
  return DECIMAL.test(source) ? number(asNumber(string(source))) : string(source);
}

/** `yamldecode`, whose typing is neither Helm's nor that of one YAML version. Each value keeps its place. */
export function decodeYaml({ value: text, within }: HclString): HclValue {
  checkTextLength(text);
  const [document, second] = parseAllDocuments(text, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
  if (second) throw invalid('The text holds more than one YAML document.');
  if (!document) throw unsupported('yamldecode() of a text without a document');
  const [error] = document.errors;
  // Not `invalid`: Terraform's parser accepts some texts that this one refuses, and `try` must not hide that.
  if (error) throw unsupported('yamldecode() of a text that is not valid YAML').at(within?.(error.pos[0]));
  const anchors = new Map<string, HclValue>();

  const readEntry = (key: unknown, value: HclValue, depth: number): Iterable<readonly [string, HclValue]> => {
    if (isScalar(key) && key.type === 'PLAIN' && key.source === '<<') {
      if (value.kind !== 'object') throw unsupported('yamldecode() of a merge key with anything but one map');
      return value.entries;
    }
    const name = read(key, depth);
    return [[asString(name), { ...value, keyOrigin: name.origin }]];
  };

  const read = (node: unknown, depth: number): HclValue => {
    if (depth > MAX_NESTING) throw overLimit('This YAML is nested too deeply.');
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target) throw invalid('An alias refers to no finished anchor.');
      return target;
    }
    if (!isScalar(node) && !isSeq(node) && !isMap(node)) return NULL;
    if (node.tag) throw unsupported('yamldecode() of a value with a tag');
    const bare = isScalar(node)
      ? readScalar(node)
      : isSeq(node)
        ? sequence(
            'tuple',
            node.items.map((item) => read(item, depth + 1)),
          )
        : mapping(
            'object',
            node.items.flatMap(({ key, value }) => [...readEntry(key, read(value, depth + 1), depth + 1)]),
          );
    const value = { ...bare, origin: within?.(node.range?.[0] ?? 0) };
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  };
  return read(document.contents, 0);
}
