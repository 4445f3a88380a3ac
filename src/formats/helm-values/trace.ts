import type { Located, Origin } from '../../base/diagnostics/origin.js';
import { formatPath, startsWith, type Path } from '../../base/diagnostics/path.js';
import type { Layer, SetLayer, TraceStep } from './layer.js';
import { setOrigin, type Assignment } from './set/apply.js';
import { getKey, getPath, isMap, SENSITIVE_PLACEHOLDER, withPath, type Value, type ValueMap } from '../../base/tree.js';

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

/** Every layer that touched a path, lowest first. It costs a step for each layer, and holds no sensitive value. */
export function trace(history: History, path: Path): TraceStep[] {
  const steps: TraceStep[] = [];
  const fallback = getPath(history.defaults.value, path);
  if (fallback !== undefined) {
    const { origin } = history.defaults.locate(path);
    steps.push({ layer: "the chart's defaults", action: 'default', origin, value: fallback });
  }
  const final = getPath(history.value, path);
  const inList = path.some((step) => typeof step === 'number');
  let current: Value | undefined;
  for (const layer of history.layers) {
    const touches =
      layer.kind === 'map'
        ? mapTouches(layer.name, layer.values, path)
        : setTouches(layer, history.assignments.get(layer) ?? [], path);
    for (const touch of touches) {
      const action = actionOf(touch, { current, fallback, final, inList });
      if (action) steps.push({ layer: touch.layer, action, origin: touch.origin, value: touch.value });
      current = touch.value;
    }
  }
  return current === undefined ? [...steps, ...sideEffect(history, path, steps.at(-1))] : steps;
}

/** A `set` of one list item also discards the default list's other items, and fills the gap before its index with nulls. */
function sideEffect(history: History, path: Path, last: TraceStep | undefined): TraceStep[] {
  const value = getPath(history.value, path);
  const isGap = value === null && typeof path.at(-1) === 'number' && last?.value !== null;
  const isDiscarded = value === undefined && last?.action === 'default';
  const list = path.findIndex((step) => typeof step === 'number');
  if (list < 0 || !(isGap || isDiscarded)) return [];
  const cause = trace(history, path.slice(0, list)).findLast(({ action }) => action !== 'merged');
  if (!cause) return [];
  return [{ ...cause, action: isDiscarded ? 'deleted' : last?.action === 'default' ? 'replaced' : 'set', value }];
}

/** The value at a path: so far, in the defaults and in the end. Within a list, nothing merges with the defaults. */
interface State {
  readonly current: Value | undefined;
  readonly fallback: Value | undefined;
  readonly final: Value | undefined;
  readonly inList: boolean;
}

function actionOf(
  { value, merges }: Touch,
  { current, fallback, final, inList }: State,
): TraceStep['action'] | undefined {
  if (value === undefined) {
    return current !== undefined || (fallback !== undefined && final === undefined) ? 'deleted' : undefined;
  }
  if (value === null && fallback !== undefined && final !== null) return 'deleted';
  if (current === undefined && fallback === undefined) return 'set';
  if (current === undefined) return isMap(value) && isMap(fallback) && !inList ? 'merged' : 'replaced';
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
    const shown = (value: Value | undefined): Value | undefined =>
      origin.sensitive && value !== undefined ? SENSITIVE_PLACEHOLDER : value;
    const value = isInside
      ? withPath<Value>(null, assignment.path.slice(path.length), shown(assignment.value))
      : shown(getPath(assignment.value, path.slice(assignment.path.length)));
    return [{ layer: name, origin, value, merges: isInside }];
  });
}
