import { distance } from 'fastest-levenshtein';

/** The candidate that `word` is most likely a misspelling of, if any is close enough to be worth suggesting. */
export function closest(word: string, candidates: Iterable<string>): string | undefined {
  const fold = (text: string): string => text.toLowerCase().replace(/[-_]/g, '');
  const folded = fold(word);
  let best: string | undefined;
  let bestDistance = folded.length <= 3 ? 2 : folded.length <= 10 ? 3 : 4;
  for (const candidate of candidates) {
    const apart = distance(folded, fold(candidate));
    if (apart < bestDistance && apart < folded.length) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

/** `Did you mean "x"?`, or nothing where no candidate is close. */
export function didYouMean(word: string, candidates: Iterable<string>): string | undefined {
  const guess = closest(word, candidates);
  if (guess === undefined) return undefined;
  const onlyCase = guess.toLowerCase() === word.toLowerCase();
  return `Did you mean "${guess}"?${onlyCase ? ' Letter case counts.' : ''}`;
}

/** `1 node`, `3 nodes`. */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ',')} ${amount === 1 ? noun : plural}`;
}

/** `a, b and c`; past `most` items, `a, b and 7 more`. */
export function listed(items: readonly string[], conjunction: 'and' | 'or' = 'and', most = Infinity): string {
  const shown = items.length > most ? [...items.slice(0, most), `${items.length - most} more`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} ${conjunction} ${shown.at(-1)}`;
}

/** One character as YAML and HCL escape it. Up to U+FFFF, JSON does the same. */
export function unicodeEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`;
}

/** A length of time, no finer than an estimate deserves: `40 seconds`, `12 minutes`, `3.5 hours`, `4 days`. */
export function roughly(seconds: number): string {
  if (seconds < 60) return count(Math.round(seconds), 'second');
  if (seconds < 3600 || (seconds < 7200 && seconds !== 3600)) return count(Math.round(seconds / 60), 'minute');
  return seconds < 48 * 3600
    ? count(Math.round(seconds / 1800) / 2, 'hour')
    : count(Math.round(seconds / 86_400), 'day');
}
