import type { Filter } from '@aws-sdk/client-ec2';
import type { StringMap } from '../../../karpenter/types.js';

/** All of a term's tags must match. A value of `*` asks only for the key. */
export function tagFilters(tags: StringMap = {}): Filter[] {
  return Object.entries(tags).map(([key, value]) =>
    value === '*' ? { Name: 'tag-key', Values: [key] } : { Name: `tag:${key}`, Values: [value] },
  );
}

/** Every item of a paged answer. */
export async function allItems<Page, Item>(
  pages: AsyncIterable<Page>,
  itemsOf: (page: Page) => Item[] | undefined,
): Promise<Item[]> {
  const items: Item[] = [];
  for await (const page of pages) items.push(...(itemsOf(page) ?? []));
  return items;
}
