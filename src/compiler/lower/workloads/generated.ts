import type { Locate, Located, Site } from '../../../base/diagnostics/origin.js';
import { startsWith, type Path } from '../../../base/diagnostics/path.js';
import type { KubeObject } from '../../../karpenter/types.js';

/** The label of a Deployment that comes from `workloads`. The spread policy leaves those alone. */
export const WORKLOAD_LABEL = 'karpctl/workload';

/** The part of a generated object under `prefix`, and where the user wrote it. */
export type PartOrigin = readonly [prefix: Path, locate: Locate];

/** An object whose parts point at the values that gave them. The rest points at `entry`, and is never a secret. */
export function generated(
  value: KubeObject,
  entry: Located<unknown>,
  sources: readonly PartOrigin[],
): Located<KubeObject> {
  const whole = (): Site => {
    const { origin, path } = entry.locate([], 'key');
    return origin?.sensitive ? { path } : { origin, path };
  };
  return {
    value,
    locate: (path, part) => {
      const [prefix, locate] = sources.find(([each]) => startsWith(path, each)) ?? [];
      return prefix && locate ? locate(path.slice(prefix.length), part) : whole();
    },
  };
}
