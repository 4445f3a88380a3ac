import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { asString } from '../language/convert.js';
import { invalid } from '../language/errors.js';
import { string, type HclValue } from '../language/value.js';
import { fixed, type Definition, type Definitions } from './definition.js';
import { decodeJson, encodeJson } from './json.js';
import { decodeYaml } from './yaml-decode.js';
import { encodeYaml } from './yaml-encode.js';

function decodeBase64(value: HclValue): HclValue {
  const text = asString(value).replace(/[\r\n]/g, '');
  if (text.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(text)) throw invalid('The text is not Base64.');
  const bytes = Buffer.from(text, 'base64');
  if (!isUtf8(bytes)) throw invalid('The decoded bytes are not UTF-8.');
  return string(bytes.toString());
}

function encodeUrl(value: HclValue): HclValue {
  const escape = (char: string): string => Buffer.from(char).toString('hex').toUpperCase().replace(/../g, '%$&');
  return string(asString(value).replace(/[^\w.~-]/gu, (char) => (char === ' ' ? '+' : escape(char))));
}

function digest(algorithm: string, encoding: 'hex' | 'base64' = 'hex'): Definition {
  return fixed((text) => string(createHash(algorithm).update(asString(text)).digest(encoding)));
}

export const encodingFunctions: Definitions = {
  base64decode: fixed(decodeBase64),
  base64encode: fixed((text) => string(Buffer.from(asString(text)).toString('base64'))),
  base64sha256: digest('sha256', 'base64'),
  jsondecode: fixed((text) => decodeJson(asString(text))),
  jsonencode: fixed(encodeJson),
  md5: digest('md5'),
  sha1: digest('sha1'),
  sha256: digest('sha256'),
  sha512: digest('sha512'),
  urlencode: fixed(encodeUrl),
  yamldecode: fixed((text) => decodeYaml(text.kind === 'string' ? text : string(asString(text)))),
  yamlencode: fixed(encodeYaml),
};
