import type { Layer, MapLayer } from './layer.js';
import { getKey, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';

type Step = string | number;

/**
 * A map or a list that the merge is changing, and who wrote each part of it. It is a shallow copy, made when a layer
 * first reaches into it, so that layers stay as they are and a merge costs only as much as its layers overlap.
 */
export class Draft<T extends ValueMap | Value[] = ValueMap | Value[]> {
  /** For each part that changed: the layer that wrote it whole, or its own draft. */
  readonly parts = new Map<Step, Draft | Layer>();
  /** The last file that added to it, and the last `set`. */
  lastMap: MapLayer | undefined;
  lastSet: Layer | undefined;

  constructor(
    readonly value: T,
    /** The layer that wrote all that is not in `parts`. */
    readonly base: Layer | undefined,
  ) {}

  get(step: Step): Value | undefined {
    return Array.isArray(this.value) ? this.value[step as number] : getKey(this.value, step as string);
  }

  put(step: Step, value: Value, writer: Draft | Layer): void {
    if (Array.isArray(this.value)) this.value[step as number] = value;
    else setKey(this.value, step as string, value);
    this.parts.set(step, writer);
  }

  /** The draft of `current`, which is the map or the list at `step`. */
  open<U extends ValueMap | Value[]>(step: Step, current: U): Draft<U> {
    const writer = this.parts.get(step) ?? this.base;
    if (writer instanceof Draft) return writer as Draft<U>;
    const draft = new Draft((Array.isArray(current) ? [...current] : { ...current }) as U, writer);
    this.put(step, draft.value, draft);
    return draft;
  }
}

/** Merges as `helm -f` does: maps join key by key, and anything else, a list or a null too, replaces what was there. */
export function mergeMap(draft: Draft<ValueMap>, map: ValueMap, layer: MapLayer): void {
  draft.lastMap = layer;
  for (const key of Object.keys(map)) {
    const [earlier, value] = [draft.get(key), map[key] as Value];
    if (isMap(earlier) && isMap(value)) mergeMap(draft.open(key, earlier), value, layer);
    else draft.put(key, value, layer);
  }
}
