import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { ClusterVolume } from '../cluster-state.js';
import { HOSTNAME_LABEL } from '../labels.js';
import type { Requirement } from '../types.js';
import type { CheckedObject, ClusterInventory } from './inventory.js';

const EBS = 'ebs.csi.aws.com';
const IS_DEFAULT = 'storageclass.kubernetes.io/is-default-class';

/** Karpenter drops the host of a local volume, since no new node could have it. */
function ofVolume({ spec = {} }: CheckedObject<'PersistentVolume'>): ClusterVolume {
  const isLocal = Boolean(spec.local ?? spec.hostPath);
  const terms = (spec.nodeAffinity?.required?.nodeSelectorTerms ?? []).map(({ matchExpressions = [] }) =>
    (matchExpressions as Requirement[]).filter(({ key }) => !isLocal || key !== HOSTNAME_LABEL),
  );
  return { isBound: true, terms, driver: spec.awsElasticBlockStore ? EBS : spec.csi?.driver, isLocal };
}

function ofClass({ allowedTopologies = [], provisioner }: CheckedObject<'StorageClass'>): ClusterVolume {
  const terms = allowedTopologies.map(({ matchLabelExpressions = [] }) =>
    matchLabelExpressions.map(({ key, values = [] }): Requirement => ({ key, operator: 'In', values })),
  );
  return { isBound: false, terms, driver: provisioner === 'kubernetes.io/aws-ebs' ? EBS : provisioner, isLocal: false };
}

/** Each PersistentVolumeClaim by `NAMESPACE/NAME`, with what its volume or its StorageClass asks of a node. */
export function volumesOf(inventory: ClusterInventory, report: Report): Map<string, ClusterVolume> | undefined {
  const claims = inventory.shaped('PersistentVolumeClaim', report);
  const volumes = new Map(inventory.shaped('PersistentVolume', report)?.map((each) => [each.metadata.name, each]));
  const classes = inventory.shaped('StorageClass', report) ?? [];
  const resolve = ({
    volumeName,
    storageClassName,
  }: CheckedObject<'PersistentVolumeClaim'>['spec'] = {}): ClusterVolume => {
    const unknown = { isBound: Boolean(volumeName), terms: undefined, driver: undefined, isLocal: false };
    if (volumeName) {
      const volume = volumes.get(volumeName);
      return volume ? ofVolume(volume) : unknown;
    }
    const found = classes.find(({ metadata: { name, annotations } }) =>
      storageClassName === undefined ? annotations?.[IS_DEFAULT] === 'true' : name === storageClassName,
    );
    return found ? ofClass(found) : unknown;
  };
  return (
    claims &&
    new Map(claims.map(({ metadata, spec }) => [`${metadata.namespace ?? 'default'}/${metadata.name}`, resolve(spec)]))
  );
}
