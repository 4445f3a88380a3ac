import type { Located, Origin } from '../diagnostics/origin.js';
import { formatPath, startsWith, type Path } from '../diagnostics/path.js';
import type { Layer, SetLayer, TraceStep } from './layer.js';
import { setOrigin, type Assignment } from './set/apply.js';
import { getKey, getPath, isMap, withPath, type Value, type ValueMap } from './value.js';

/** What a merge was made from, and what came of it. */
export interface History {
  readonly layers: readonly Layer[];
  readonly assignments: ReadonlyMap<Layer, readonly Assignment[]>;
  readonly defaults: Located<ValueMap>;
  readonly value: ValueMap;
}

/** A layer's hand on a path. `merges` means that a map or a list that is already there stays. */
interface Touch {
  readonly layer: string;
  readonly origin: Origin | undefined;
  readonly value: Value | undefined;
  readonly merges: boolean;
}

/** Every layer that touched a path, lowest first. It takes a step for each layer, whatever their size. */
export function trace(history: History, path: Path): TraceStep[] {
  const steps: TraceStep[] = [];
  const fallback = getPath(history.defaults.value, path);
  if (fallback !== undefined) {
    const { origin } = history.defaults.locate(path);
    steps.push({ layer: "the chart's defaults", action: 'default', origin, value: fallback });
  }
  let current: Value | undefined;
  for (const layer of history.layers) {
    const touches =
      layer.kind === 'map'
        ? mapTouches(layer.name, layer.values, path)
        : setTouches(layer, history.assignments.get(layer) ?? [], path);
    for (const { merges, ...touch } of touches) {
      const action = actionOf(touch.value, merges, current, fallback, getPath(history.value, path));
      if (action) steps.push({ ...touch, action });
      current = touch.value;
    }
  }
  return steps;
}

function actionOf(
  value: Value | undefined,
  merges: boolean,
  current: Value | undefined,
  fallback: Value | undefined,
  final: Value | undefined,
): TraceStep['action'] | undefined {
  if (value === undefined) {
    return current !== undefined || (fallback !== undefined && final === undefined) ? 'deleted' : undefined;
  }
  if (value === null && fallback !== undefined && final !== null) return 'deleted';
  if (current === undefined)
    return fallback === undefined ? 'set' : isMap(value) && isMap(fallback) ? 'merged' : 'replaced';
  return merges && (isMap(value) ? isMap(current) : Array.isArray(current)) ? 'merged' : 'replaced';
}

function mapTouches(layer: string, values: Located<ValueMap>, path: Path): Touch[] {
  let value: Value = values.value;
  let depth = 0;
  for (const step of path) {
    if (!isMap(value) || typeof step === 'number') break;
    const child: Value | undefined = getKey(value, step);
    if (child === undefined) return [];
    value = child;
    depth++;
  }
  const merges = depth === path.length && isMap(value);
  return [{ layer, origin: values.locate(path).origin, value: getPath(values.value, path), merges }];
}

function setTouches(layer: SetLayer, assignments: readonly Assignment[], path: Path): Touch[] {
  return assignments.flatMap((assignment): Touch[] => {
    const isInside = assignment.path.length > path.length;
    if (!(isInside ? startsWith(assignment.path, path) : startsWith(path, assignment.path))) return [];
    const origin = setOrigin(layer, assignment.path.length === path.length ? assignment : undefined);
    const name = origin.kind === 'flag' ? origin.flag : `set ${formatPath(assignment.path)}`;
    const value = isInside
      ? withPath<Value>(null, assignment.path.slice(path.length), assignment.value)
      : getPath(assignment.value, path.slice(assignment.path.length));
    return [{ layer: name, origin, value, merges: isInside }];
  });
}
