import { codes as configCodes } from '../config/codes.js';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located } from '../../base/diagnostics/origin.js';
import { checkObject, isCheckable, knownObject } from '../../karpenter/schema/index.js';
import { objectId, type EC2NodeClass, type KubeObject, type NodePool } from '../../karpenter/types.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import type { Fleet } from './fleet.js';

/** A fleet of the objects that `accepts` passes. The others are listed as refused. */
export function fleetOf(objects: readonly Located<ValueMap>[], accepts: (object: Located<ValueMap>) => boolean): Fleet {
  const nodePools: Located<NodePool>[] = [];
  const nodeClasses: Located<EC2NodeClass>[] = [];
  const extras: Located<KubeObject>[] = [];
  const refused = new Set<string>();
  for (const written of objects) {
    const isAccepted = accepts(written);
    const object = isAccepted ? knownObject(written) : written;
    const { kind } = object.value;
    const name = getPath(object.value, ['metadata', 'name']);
    if (!isAccepted) {
      if (typeof kind === 'string' && typeof name === 'string') refused.add(objectId({ kind, metadata: { name } }));
    } else if (typeof name !== 'string' || !isMap(object.value.spec)) {
      // The API server takes a generated name, and a class with no spec, but there is nothing to check or compare.
      extras.push(object as Located<KubeObject>);
    } else if (kind === 'NodePool') nodePools.push(object as Located<NodePool>);
    else if (kind === 'EC2NodeClass') nodeClasses.push(object as Located<EC2NodeClass>);
    else extras.push(object as Located<KubeObject>);
  }
  return { nodePools, nodeClasses, extras, placementGroups: [], workloads: [], controllerValues: {}, refused };
}

/** The API server drops a null in a map, and so do the types of a fleet. */
export function withoutNulls<T extends Value>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isMap(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  ) as T;
}

/** The API server accepts each of two manifests with one name, but a cluster keeps only one. */
export function reportTwins({ nodePools, nodeClasses }: Fleet, report: Report): void {
  const seen = new Map<string, Located<KubeObject>>();
  for (const object of [...nodePools, ...nodeClasses]) {
    const id = objectId(object.value);
    const origin = seen.get(id)?.locate(['metadata', 'name']).origin;
    if (!origin) seen.set(id, object);
    else {
      report(configCodes.duplicateDocument, {
        ...object.locate(['metadata', 'name']),
        severity: 'warning',
        object: id,
        message: `${id} is also defined at ${describeOrigin(origin)}. In one cluster, the later one wins.`,
        fix: "Remove one, or give karpctl one cluster's manifests at a time.",
      });
    }
  }
}

/** Plain manifests as the API server takes them, with no repair. Other projects' kinds are skipped. */
export function fleetFromManifests(
  documents: readonly Located<ValueMap>[],
  version: KarpenterVersion,
  report: Report,
): Fleet {
  const objects = documents.filter(({ value }) => isCheckable(value));
  const accepted = objects.map((object) => checkObject(object, version, report));
  const cleaned = objects.map(({ value, locate }) => ({ value: withoutNulls(value), locate }));
  const valid = new Set<Located<ValueMap>>(cleaned.filter((_, index) => accepted[index]));
  return fleetOf(cleaned, (object) => valid.has(object));
}
