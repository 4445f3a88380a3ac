// The scaler keeps only integers, booleans and texts, and passes no boolean on to a provider.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../base/diagnostics/path.js';
import { isMap, type Value } from '../../base/tree.js';
import { codes } from '../codes.js';
import { PARAMS } from '../pool.js';

/** As Go reads one: a leading zero makes it octal, and with an 8 or a 9 after that it is a fraction. */
const INTEGER = /^[+-]?([1-9][\d_]*|0[0-7_]*|0x[\da-f_]+|0o[0-7_]+|0b[01_]+)$/i;
const TIMESTAMP = /^\d{4}-\d\d?-\d\d?(t\d\d?:\d\d?:\d\d?(\.\d+)?(Z|[+-]\d\d:\d\d)| \d\d?:\d\d?:\d\d?(\.\d+)?)?$/i;

/** Warns of each scalar of a pool that the scaler fails on or misreads. */
export function checkScalars(entry: Located<Value>, report: Report, value = entry.value, path: Path = []): void {
  if (typeof value === 'string' && !TIMESTAMP.test(value)) return;
  if (Array.isArray(value) || isMap(value)) {
    const items = Array.isArray(value) ? value.entries() : Object.entries(value);
    for (const [step, item] of items) checkScalars(entry, report, item, [...path, step]);
    return;
  }
  const site = entry.locate(path);
  const spelling = site.origin?.spelling ?? String(value);
  const warn = (message: string, fix: string): void => report(codes.scalerDiffers, { ...site, message, fix });
  const inParams = startsWith(path, PARAMS);
  const quote = `Write "${spelling}", in quotes.`;
  if (value === null) {
    warn('The scaler fails on a file with an empty value.', 'Give it a value, or remove it.');
  } else if (typeof value === 'string') {
    if (site.origin?.spelling) warn(`The scaler refuses a file with a bare date such as ${spelling}.`, quote);
  } else if (typeof value === 'boolean') {
    // `yes` and `on` are texts to the scaler's YAML reader.
    const isLost = inParams && /^(true|false)$/i.test(spelling);
    if (isLost) warn(`The scaler loses a bare ${spelling} in params.`, quote);
  } else if (!INTEGER.test(spelling)) {
    warn(
      `The scaler takes a bare ${spelling} for a fraction, and refuses a file with one.`,
      'Write a whole number with no leading zero, or a text in quotes.',
    );
  } else if (inParams && path.length === PARAMS.length + 1 && /^(profile|launchtemplate)$/.test(String(path.at(-1)))) {
    warn(`The scaler refuses a bare number as ${path.at(-1)}.`, quote);
  } else if (inParams && path.at(-1) !== 'freqPerCpuCore' && spelling !== String(value)) {
    warn(`The scaler reads a bare ${spelling} as ${value}.`, quote);
  }
}
