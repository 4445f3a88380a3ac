import type { Located, Origin } from '../../base/diagnostics/origin.js';
import type { Path } from '../../base/diagnostics/path.js';
import type { Value, ValueMap } from '../../base/tree.js';

/** Whose rules apply. Terraform's Helm provider embeds Helm 3. */
export type HelmVersion = 3 | 4;

/** A map of values, merged over the layers before it as `helm -f` merges a file. */
export interface MapLayer {
  readonly kind: 'map';
  /** For `explain`: `pools.yaml`, `the module layer`. */
  readonly name: string;
  readonly values: Located<ValueMap>;
}

/** The grammars of `--set`, `--set-string`, `--set-json`, `--set-file` and `--set-literal`. */
export type SetSyntax = 'typed' | 'string' | 'json' | 'file' | 'literal';

/** One argument of a `--set` flag, or one `set` entry of a release, applied to the layers before it. */
export interface SetLayer {
  readonly kind: 'set';
  readonly syntax: SetSyntax;
  /** The whole argument, such as `a.b=1,c={x,y}`. */
  readonly text: string;
  /** Of the value. Where `sensitive` is on, no message may quote `text`. */
  readonly origin: Origin;
  /** Of the name, where that was written apart from the value. */
  readonly keyOrigin?: Origin | undefined;
  /** It is an entry of a release. Terraform's provider parses those with Helm 2's code, which differs at the edges. */
  readonly provider?: boolean;
}

export type Layer = MapLayer | SetLayer;

/** What one layer did to one path. */
export interface TraceStep {
  readonly layer: string;
  readonly action: 'set' | 'replaced' | 'merged' | 'deleted' | 'default';
  readonly origin: Origin | undefined;
  /** The value at the path as this layer gives it. */
  readonly value: Value | undefined;
}

/** The result of a merge. `locate` gives the origin of the value that won. */
export interface MergedValues extends Located<ValueMap> {
  /** The user's layers alone, before the chart's defaults are coalesced underneath. Nulls are still in it. */
  readonly supplied: ValueMap;
  /** Every layer that touched a path, lowest first. */
  readonly trace: (path: Path) => TraceStep[];
  /** The paths that `set_sensitive` entries wrote to. Where it is empty, no value is sensitive. */
  readonly sensitivePaths?: readonly Path[];
}

/** The arguments of Helm's six flags, each in the order typed. */
export interface HelmFlags {
  readonly values?: readonly string[] | undefined;
  readonly setJson?: readonly string[] | undefined;
  readonly set?: readonly string[] | undefined;
  readonly setString?: readonly string[] | undefined;
  readonly setFile?: readonly string[] | undefined;
  readonly setLiteral?: readonly string[] | undefined;
}
