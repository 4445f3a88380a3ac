import { unicodeEscape } from '../../../base/diagnostics/wording.js';
import { asNumber, asString } from '../language/convert.js';
import { invalid, overLimit, unsupported } from '../language/errors.js';
import {
  bool,
  isMapping,
  isSequence,
  joinTexts,
  mapping,
  NULL,
  number,
  sequence,
  string,
  type HclString,
  type HclValue,
} from '../language/value.js';
import { MAX_NESTING } from '../syntax/mask/index.js';

/** Go also escapes the characters that are special in HTML. */
function quote(text: string): string {
  return JSON.stringify(text).replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

/** `jsonencode`. Each key and value of the text points to where it was written. */
export function encodeJson(root: HclValue): HclString {
  const pieces: HclString[] = [];
  const write = (value: HclValue, inherited: HclValue['origin']): void => {
    const origin = value.origin ?? inherited;
    const put = (text: string, at = origin): void => void pieces.push({ kind: 'string', value: text, origin: at });
    if (isSequence(value)) {
      put('[');
      value.items.forEach((item, index) => {
        if (index > 0) put(',');
        write(item, origin);
      });
      put(']');
    } else if (isMapping(value)) {
      put('{');
      [...value.entries].forEach(([key, item], index) => {
        put(`${index > 0 ? ',' : ''}${quote(key)}:`, item.keyOrigin ?? origin);
        write(item, origin);
      });
      put('}');
    } else if (value.kind === 'string') put(quote(value.value));
    else put(value.kind === 'null' ? 'null' : asString(value));
  };
  write(root, undefined);
  return joinTexts(pieces);
}

/** `jsondecode`. `JSON.parse` judges the syntax, but would round the numbers, so the values come from the tokens. */
export function decodeJson(text: string): HclValue {
  try {
    JSON.parse(text);
  } catch {
    throw invalid('The text is not valid JSON.');
  }
  const tokens = text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g);
  const next = (): string => tokens.next().value?.[0] ?? '';
  const read = (token: string, depth: number): HclValue => {
    if (depth > MAX_NESTING) throw overLimit('This JSON is nested too deeply.');
    if (token === 'null') return NULL;
    if (token === 'true' || token === 'false') return bool(token === 'true');
    if (token.startsWith('"')) return string(JSON.parse(token) as string);
    if (token !== '[' && token !== '{') return number(asNumber(string(token)));
    const items: HclValue[] = [];
    for (let inner = next(); inner !== ']' && inner !== '}'; inner = next()) items.push(read(inner, depth + 1));
    if (token === '[') return sequence('tuple', items);
    const object = mapping(
      'object',
      items.flatMap((key, index) => (index % 2 === 0 ? [[asString(key), items[index + 1] ?? NULL] as const] : [])),
    );
    if (object.entries.size * 2 < items.length) throw unsupported('JSON that has a key twice');
    return object;
  };
  return read(next(), 0);
}
