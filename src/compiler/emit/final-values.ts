import { CLASS, LOWERED_KEYS, objectPath, POOL, type EntryKind } from '../../karpenter/fields.js';
import type { Locate, Located } from '../../base/diagnostics/origin.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { withoutNulls } from '../lower/manifests.js';
import { asMap, buildObject, globalsOf } from '../lower/objects/build.js';
import { raiseObject } from '../lower/objects/raise.js';
import { equal, type ValueMap } from '../../base/tree.js';

function omit(map: ValueMap, keys: readonly string[]): ValueMap {
  return Object.fromEntries(Object.entries(map).filter(([key]) => !keys.includes(key)));
}

/**
 * The values from which the chart renders exactly the fleet. An entry stays as the user wrote it wherever that gives
 * its object, so that `helm --set` on the chart works as expected. The others are written anew from their objects.
 */
export function finalValues({ values, fleet }: Lowered): Located<ValueMap> {
  // Helm 3 and 4 treat a null in a chart's own values differently, so there must be none.
  const standard = withoutNulls(values.value);
  const globals = globalsOf(standard);
  const raised = new Map<string, Locate>();

  function section(kind: EntryKind, objects: readonly Located<KubeObject>[]): ValueMap {
    const written = new Map(
      Object.entries(asMap(standard[kind.section])).map(([name, entry]) => [
        name,
        omit(asMap(entry), LOWERED_KEYS[kind.section]),
      ]),
    );
    const disabled = [...written].filter(([, entry]) => entry.enabled === false);
    const rendered = objects.map(({ value: object, locate }): [string, ValueMap] => {
      const { name } = object.metadata;
      const entry = written.get(name);
      if (entry && entry.enabled !== false && equal(buildObject(kind, name, entry, globals), object))
        return [name, entry];
      raised.set(`${kind.section}/${name}`, (path, part) => locate(objectPath(kind, path), part));
      return [name, raiseObject(kind, object, globals)];
    });
    return Object.fromEntries([...disabled, ...rendered]);
  }

  const value = {
    ...omit(standard, LOWERED_KEYS.top),
    nodePools: section(POOL, fleet.nodePools),
    ec2NodeClasses: section(CLASS, fleet.nodeClasses),
  };
  return {
    value,
    locate: (path, part) => raised.get(`${path[0]}/${path[1]}`)?.(path.slice(2), part) ?? values.locate(path, part),
  };
}
