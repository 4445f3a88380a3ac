// Where a pod's persistent volumes let it run.

import { getPath, isMap, type Value, type ValueMap } from '../../base/tree.js';
import {
  conflicts,
  intersectRequirements,
  requirementsId,
  requirementsOf,
  type Requirements,
} from '../requirements.js';
import type { Requirement } from '../types.js';

/** A claim that can be used only on some nodes. */
export interface VolumeTie {
  readonly claim: string;
  /** A node must meet one of them. */
  readonly terms: readonly Requirements[];
}

export interface PodVolumes {
  readonly ties: readonly VolumeTie[];
  /** Whether each claim was given, with its volume or its class. */
  readonly isKnown: boolean;
}

export const STORAGE_KINDS = ['PersistentVolumeClaim', 'PersistentVolume', 'StorageClass'] as const;
const OPERATORS: readonly unknown[] = ['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt'];
const DEFAULT_CLASS = ['metadata', 'annotations', 'storageclass.kubernetes.io/is-default-class'];

export function concernsVolumes({ kind }: ValueMap): boolean {
  return STORAGE_KINDS.some((each) => each === kind);
}

function mapsAt(value: Value | undefined, ...path: string[]): ValueMap[] {
  const list = getPath(value, path);
  return Array.isArray(list) ? list.filter(isMap) : [];
}

function textAt(value: Value | undefined, ...path: string[]): string | undefined {
  const text = getPath(value, path);
  return typeof text === 'string' ? text : undefined;
}

/** A class's `allowedTopologies` name no operator. */
function termsOf(terms: readonly ValueMap[], field: string): Requirements[] {
  const read = ({ key, operator = 'In', values }: ValueMap): Requirement[] => {
    const texts = Array.isArray(values) ? values.filter((each) => typeof each === 'string') : [];
    return typeof key === 'string' && OPERATORS.includes(operator)
      ? [{ key, operator, values: texts } as Requirement]
      : [];
  };
  return terms.map((term) => requirementsOf(mapsAt(term, field).flatMap(read))).filter(({ size }) => size > 0);
}

/** The claims, volumes and storage classes of a cluster or of some manifests. */
export class Storage {
  private readonly objects = new Map<string, ValueMap>();
  private defaultClass: string | undefined;

  constructor(objects: Iterable<ValueMap>) {
    for (const object of objects) {
      if (!concernsVolumes(object)) continue;
      const name = textAt(object, 'metadata', 'name');
      const isClaim = object.kind === 'PersistentVolumeClaim';
      const scope = isClaim ? (textAt(object, 'metadata', 'namespace') ?? 'default') : textAt(object, 'kind');
      this.objects.set(`${scope}/${name}`, object);
      if (textAt(object, ...DEFAULT_CLASS) === 'true') this.defaultClass = name;
    }
  }

  get isEmpty(): boolean {
    return this.objects.size === 0;
  }

  /** A bound claim goes by its volume, and any other by its class. Nothing where that was not given. */
  private termsOfClaim(claim: Value | undefined): Requirements[] | undefined {
    if (claim === undefined) return undefined;
    const volumeName = textAt(claim, 'spec', 'volumeName');
    if (volumeName) {
      const volume = this.objects.get(`PersistentVolume/${volumeName}`);
      return (
        volume && termsOf(mapsAt(volume, 'spec', 'nodeAffinity', 'required', 'nodeSelectorTerms'), 'matchExpressions')
      );
    }
    const itsClass = this.objects.get(`StorageClass/${textAt(claim, 'spec', 'storageClassName') ?? this.defaultClass}`);
    return itsClass && termsOf(mapsAt(itsClass, 'allowedTopologies'), 'matchLabelExpressions');
  }

  /** Each claim is given by its name, with the template from which it is made where it does not exist. */
  volumesOf(namespace: string, claims: readonly (readonly [name: string, template?: Value | undefined])[]): PodVolumes {
    const found = claims.map(([claim, template]) => ({
      claim,
      terms: this.termsOfClaim(this.objects.get(`${namespace}/${claim}`) ?? template),
    }));
    return {
      ties: found.flatMap(({ claim, terms }) => (terms?.length ? { claim, terms } : [])),
      isKnown: found.every(({ terms }) => terms),
    };
  }

  /** `spec` is a pod's, as written. A StatefulSet's pod has a claim for each of its `templates` too. */
  volumesOfPod(namespace: string, podName: string, spec: Value | undefined, templates?: Value): PodVolumes {
    const own = mapsAt(spec, 'volumes').flatMap((volume): [string, Value?][] => {
      const claim = textAt(volume, 'persistentVolumeClaim', 'claimName');
      const template = getPath(volume, ['ephemeral', 'volumeClaimTemplate']);
      if (template !== undefined) return [[`${podName}-${textAt(volume, 'name')}`, template]];
      return claim === undefined && !volume.awsElasticBlockStore ? [] : [[claim ?? '']];
    });
    const made = mapsAt(templates).map((each) => [`${textAt(each, 'metadata', 'name')}-${podName}`, each] as const);
    return this.volumesOf(namespace, [...own, ...made]);
  }
}

/** The same text for volumes that allow the same nodes. */
export function tiesId(ties: readonly VolumeTie[]): string {
  return ties.map(({ terms }) => terms.map(requirementsId).join('|')).join('&');
}

/** The ways to please every volume at once. There are none where two lie apart. */
export function volumeTerms(ties: readonly VolumeTie[]): Requirements[] {
  return ties.reduce(
    (all: Requirements[], { terms }) =>
      all.flatMap((one) =>
        terms.flatMap((other) => (conflicts(one, other).length > 0 ? [] : [intersectRequirements(one, other)])),
      ),
    [new Map()],
  );
}
