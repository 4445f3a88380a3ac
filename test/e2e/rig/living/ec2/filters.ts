import { matches, type Answer, type AwsCall } from '../../aws/wire.js';
import type { Json } from '../../kube-client.js';

export type Tags = Record<string, string>;

/** Answers one action. `input` is the call's parameters as a tree, and `next` asks the emulator. */
export type Handlers = Record<
  string,
  (input: Json, call: AwsCall, next: (changed?: AwsCall) => Promise<Answer>) => Answer | Promise<Answer>
>;

export function tagSet(tags: Tags = {}) {
  return Object.entries(tags).map(([key, value]) => ({ key, value }));
}

export function tagsOf(list: Json[] = []): Tags {
  return Object.fromEntries(list.map(({ Key, Value = '' }) => [Key, Value]));
}

/** The tags that a call puts on one type of resource. */
export function tagsFor(input: Json, type: string) {
  return tagsOf(input.TagSpecification?.find(({ ResourceType }: Json) => ResourceType === type)?.Tag);
}

/** The items that pass a call's filters. One that `fieldsOf` lacks is an error, so that none is silently ignored. */
export function filtered<T extends { tags?: Tags }>(items: Iterable<T>, input: Json, fieldsOf: (item: T) => Tags) {
  function textsOf(item: T, filter: string) {
    if (filter === 'tag-key') return Object.keys(item.tags ?? {});
    if (filter.startsWith('tag:')) return [item.tags?.[filter.slice('tag:'.length)]];
    const fields = fieldsOf(item);
    if (!(filter in fields)) throw new Error(`The stand-in for EC2 has no filter ${filter}.`);
    return [fields[filter]];
  }
  const passes = (item: T, { Name, Value = [] }: Json) => textsOf(item, Name).some((text) => matches(Value, text));
  return [...items].filter((item) => (input.Filter ?? []).every((filter: Json) => passes(item, filter)));
}
