import { attempt, type Report } from '../../base/diagnostics/diagnostic.js';
import type { Located, Origin, Part, Site } from '../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../base/diagnostics/path.js';
import { coalesce } from './coalesce.js';
import { Draft, mergeMap } from './draft.js';
import type { HelmVersion, Layer, MergedValues } from './layer.js';
import { applySet, setOrigin, type Assignment } from './set/apply.js';
import { trace } from './trace.js';
import { getPath, type Value, type ValueMap } from '../../base/tree.js';

/** Applies layers in order, and then puts a chart's defaults underneath, as Helm does. No input is changed. */
export function mergeValues(
  layers: readonly Layer[],
  defaults: Located<ValueMap>,
  helm: HelmVersion,
  report: Report,
): MergedValues {
  const root = new Draft<ValueMap>({}, undefined);
  const assignments = new Map<Layer, Assignment[]>();
  const context = { helm, report, gaps: 0 };
  for (const layer of layers) {
    if (layer.kind === 'map') mergeMap(root, layer.values.value, layer);
    else assignments.set(layer, attempt(report, () => applySet(root, layer, context)) ?? []);
  }
  const value = coalesce(root.value, defaults.value, helm);
  const siteIn = siteFinder(assignments);
  return {
    value,
    supplied: root.value,
    locate: (path, part) =>
      (depthIn(value, path) > depthIn(root.value, path) ? undefined : locateSupplied(root, path, part, siteIn)) ??
      defaults.locate(path, part),
    trace: (path) => trace({ layers, assignments, defaults, value }, path),
    sensitivePaths: [...assignments]
      .filter(([layer]) => layer.kind === 'set' && layer.origin.sensitive)
      .flatMap(([, made]) => made.map(({ path }) => path)),
  };
}

type SiteIn = (layer: Layer, path: Path, part: Part | undefined) => Site;

function siteFinder(assignments: ReadonlyMap<Layer, readonly Assignment[]>): SiteIn {
  const byPath = new Map<Layer, Map<string, Assignment>>();
  return (layer, path, part) => {
    if (layer.kind === 'map') return layer.values.locate(path, part);
    const made = byPath.get(layer) ?? new Map(assignments.get(layer)?.map((one) => [formatPath(one.path), one]));
    byPath.set(layer, made);
    const origin = (part === 'key' ? layer.keyOrigin : undefined) ?? setOrigin(layer, made.get(formatPath(path)));
    const isAround = origin.sensitive && !path.some((_, index) => made.has(formatPath(path.slice(0, index + 1))));
    return { origin: isAround ? aroundSecret(origin) : origin, path };
  };
}

/** The maps and lists on the way to a secret are no secret, but the line that made them still holds one. */
function aroundSecret({ sensitive, ...origin }: Origin): Origin {
  if (origin.kind !== 'file' || origin.file.confidential) return origin;
  return { ...origin, file: { ...origin.file, confidential: true } };
}

/** How many steps of `path` exist. */
function depthIn(root: ValueMap, path: Path): number {
  let value: Value | undefined = root;
  const missing = path.findIndex((step) => (value = getPath(value, [step])) === undefined);
  return missing < 0 ? path.length : missing;
}

function locateSupplied(root: Draft, path: Path, part: Part | undefined, siteIn: SiteIn): Site | undefined {
  let draft = root;
  for (const step of path) {
    const current = getPath(draft.value, [step]);
    if (current === undefined) break;
    // A null in a list that no layer wrote is the gap before a later index.
    const writer = draft.parts.get(step) ?? draft.base;
    if (!(writer instanceof Draft)) return writer && siteIn(writer, path, part);
    draft = writer;
  }
  // Several layers built this map or list. The last file says most about it, unless that is karpctl's own.
  const author = draft.lastMap ?? draft.base;
  const site = author && siteIn(author, path, part);
  if (draft.lastSet && (!site?.origin || site.origin.kind === 'built-in')) return siteIn(draft.lastSet, path, part);
  return site;
}
