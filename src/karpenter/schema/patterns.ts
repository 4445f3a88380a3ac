// The forms of text that Karpenter's API takes, each with a wording for messages.

import type { Schema } from './schema.js';

type Form = Required<Pick<Schema, 'pattern' | 'expects'>>;

const DNS_LABEL = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const NAME = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';
const NAME_IN_WORDS = 'letters, digits, "-", "_" and ".", with a letter or digit at each end';
const DECIMAL = String.raw`(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))`;
const QUANTITY = `${DECIMAL}(([KMGTPE]i)|[numkMGTPE]|([eE]${DECIMAL}))?`;
const SPAN = '([0-9]+(s|m|h))+';

export const dnsLabelPattern = `^${DNS_LABEL}$`;
export const dnsSubdomainPattern = String.raw`^${DNS_LABEL}(\.${DNS_LABEL})*$`;

export const labelKey: Form = {
  pattern: String.raw`^(${DNS_LABEL}(\.${DNS_LABEL})*(\/))?${NAME}$`,
  expects: `a name of ${NAME_IN_WORDS}, after an optional lower-case prefix such as "example.com/"`,
};

export const labelValue: Form = { pattern: `^(${NAME})?$`, expects: `made of ${NAME_IN_WORDS}` };

export const quantity: Form = { pattern: `^${QUANTITY}$`, expects: 'a quantity such as "100", "500m" or "64Gi"' };

export const threshold: Form = {
  pattern: String.raw`^((\d{1,2}(\.\d{1,2})?|100(\.0{1,2})?)%||${QUANTITY})$`,
  expects: 'a quantity such as "500Mi" or a percentage such as "10%"',
};

export const duration: Form = { pattern: `^${SPAN}$`, expects: 'a duration in h, m and s, such as "48h" or "1h30m"' };

/** Before 1.4 the pattern is anchored at only one end, so the API server lets `1h30` through. */
export const durationOrNever: Partial<Schema> = {
  pattern: `^(${SPAN}|Never)$`,
  expects: '"Never" or a duration in h, m and s, such as "720h" or "1h30m"',
  formerly: { until: 'anchoredDurations', pattern: `^(${SPAN})|(Never)$` },
};

export const wholeMinutes: Form = {
  pattern: '^((([0-9]+(h|m))|([0-9]+h[0-9]+m))(0s)?)$',
  expects: 'a duration in hours and minutes, such as "8h" or "1h30m"',
};

export const nodeCount: Form = {
  pattern: '^((100|[0-9]{1,2})%|[0-9]+)$',
  expects: 'a whole number such as "5" or a whole percentage up to "100%"',
};

export const schedule: Form = {
  pattern: `^(@(annually|yearly|monthly|weekly|daily|midnight|hourly))|(${Array(5).fill('(.+)').join('\\s')})$`,
  expects: 'a cron schedule of five fields, such as "0 9 * * mon-fri", or a macro such as "@daily"',
};

const VOLUME_SIZES = [
  '(?:[1-9][0-9]{0,3}|[1-4][0-9]{4}|[5][0-8][0-9]{3}|59000)Gi',
  '(?:[1-9][0-9]{0,3}|[1-5][0-9]{4}|[6][0-3][0-9]{3}|64000)G',
  '([1-9]||[1-5][0-7]|58)Ti',
  '([1-9]||[1-5][0-9]|6[0-3]|64)T',
];

export const volumeSize: Form = {
  pattern: `^(${VOLUME_SIZES.join('|')})$`,
  expects:
    'a whole size such as "100Gi": up to 59000Gi, 64000G, 64T or 58Ti (the API skips 18Ti, 19Ti, 28Ti and so on)',
};

export const price: Form = { pattern: String.raw`^\d+(\.\d+)?$`, expects: 'a decimal number such as "0.25"' };

export const priceAdjustment: Form = {
  pattern: String.raw`^(([+-]{1}(\d*\.?\d+))|(\+{1}\d*\.?\d+%)|(^(-\d{1,2}(\.\d+)?%)$)|(-100%))$`,
  expects: 'a signed amount such as "+0.05" or a signed percentage from "-100%" up',
};

/** An AWS resource ID. The API anchors only its newer ID patterns. */
export function resourceId(prefix: string, anchoring: 'whole' | 'anywhere'): Form {
  const id = `${prefix}-[0-9a-z]+`;
  return { pattern: anchoring === 'whole' ? `^${id}$` : id, expects: `an ID such as "${prefix}-0123456789abcdef0"` };
}

const compiled = new Map<string, RegExp>();

/** The tokens that match more in JavaScript than in RE2. */
const RE2_MEANINGS = new Map([
  ['.', '[^\\n]'],
  ['\\s', '[\\t\\n\\f\\r ]'],
]);

/** Matches as Go does: there `.` stops only at a line feed, and `\s` is ASCII without the vertical tab. */
export function matches(pattern: string, value: string): boolean {
  let regexp = compiled.get(pattern);
  if (!regexp) {
    const source = pattern.replace(/\\.|\[(?:\\.|[^\]\\])*\]|\./g, (token) => RE2_MEANINGS.get(token) ?? token);
    compiled.set(pattern, (regexp = new RegExp(source, 'u')));
  }
  return regexp.test(value);
}
