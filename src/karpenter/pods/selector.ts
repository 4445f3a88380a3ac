import { getKey } from '../../base/tree.js';
import type { StringMap } from '../types.js';
import type { LabelSelector } from './shapes.js';

/** As in Kubernetes, a missing selector selects nothing, and an empty one everything. */
export function selects(selector: LabelSelector | undefined, labels: Readonly<StringMap>): boolean {
  if (!selector) return false;
  const { matchLabels = {}, matchExpressions = [] } = selector;
  return (
    Object.entries(matchLabels).every(([key, value]) => getKey(labels, key) === value) &&
    matchExpressions.every(({ key, operator, values = [] }) => {
      const value = getKey(labels, key);
      if (operator === 'Exists' || operator === 'DoesNotExist')
        return (value !== undefined) === (operator === 'Exists');
      return (value !== undefined && values.includes(value)) === (operator === 'In');
    })
  );
}

export function selectorKeys({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): string[] {
  return [...Object.keys(matchLabels), ...matchExpressions.map(({ key }) => key)];
}

/** Finds what a selector selects from its rarest label, so that many selectors on many items stay cheap. */
export function labelSearch<T extends { readonly labels: Readonly<StringMap> }>(
  items: readonly T[],
): (selector: LabelSelector | undefined) => T[] {
  const byLabel = new Map<string, T[]>();
  for (const item of items) {
    for (const [key, value] of Object.entries(item.labels)) {
      if (!byLabel.get(`${key}=${value}`)?.push(item)) byLabel.set(`${key}=${value}`, [item]);
    }
  }
  const having = (key: string, value: string): T[] => byLabel.get(`${key}=${value}`) ?? [];
  return (selector) => {
    if (!selector) return [];
    const lists = [
      ...Object.entries(selector.matchLabels ?? {}).map(([key, value]) => having(key, value)),
      ...(selector.matchExpressions ?? [])
        .filter(({ operator }) => operator === 'In')
        .map(({ key, values }) => [...new Set(values)].flatMap((value) => having(key, value))),
    ];
    const fewest = lists.reduce((best: readonly T[], list) => (list.length < best.length ? list : best), items);
    return fewest.filter(({ labels }) => selects(selector, labels));
  };
}
