// The shapes of what is kept of a cluster's objects. A file is checked against them, since anyone may have edited it.

import * as z from 'zod/mini';
import { array, looseObject, object, optional } from 'zod/mini';
import { shapes as podShapes } from '../pods/shapes.js';

function build() /* eslint-disable-line @typescript-eslint/explicit-function-return-type -- the types are inferred from it */ {
  const text = optional(z.string());
  const flag = optional(z.boolean());
  const texts = optional(array(z.string()));
  const time = optional(z.string().check(z.refine((value) => !Number.isNaN(Date.parse(value)), { error: 'a time' })));
  const labels = optional(z.record(z.string(), z.string()));
  const amounts = optional(z.record(z.string(), z.union([z.string(), z.number(), z.bigint()])));
  const metadata = object({
    ...{ name: z.string(), namespace: text, labels, annotations: labels },
    ...{ creationTimestamp: time, deletionTimestamp: time },
  });
  const conditions = optional(
    array(object({ type: z.string(), status: z.string(), reason: text, message: text, lastTransitionTime: time })),
  );
  const effect = z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']);
  const taints = optional(array(object({ key: z.string(), value: text, effect })));
  const operator = z.enum(['In', 'NotIn', 'Exists', 'DoesNotExist', 'Gt', 'Lt', 'Gte', 'Lte']);
  const requirements = array(object({ key: z.string(), operator, values: texts, minValues: optional(z.int()) }));
  const of = <T extends z.core.$ZodShape>(shape: T): z.ZodMiniOptional<z.ZodMiniObject<T>> => optional(object(shape));
  const budget = object({ nodes: text, reasons: texts, schedule: text, duration: text });
  const ids = optional(array(object({ id: z.string() })));
  const terms = array(looseObject({}));
  const pod = object({
    ...{ name: z.string(), node: text, labels, claims: texts, doNotDisrupt: text, started: time },
    ...{ ready: flag, deleting: flag, unschedulable: flag },
  });
  const reservation = object({
    ...{ id: z.string(), instanceType: z.string(), availabilityZone: z.string(), reservationType: text, state: text },
    availableInstanceCount: optional(z.int()),
  });
  return {
    NodePool: object({
      metadata,
      spec: looseObject({
        template: object({
          metadata: of({ labels, annotations: labels }),
          spec: looseObject({
            nodeClassRef: object({ group: z.string(), kind: z.string(), name: z.string() }),
            ...{ requirements, taints, startupTaints: taints, expireAfter: text, terminationGracePeriod: text },
          }),
        }),
        disruption: of({ consolidationPolicy: text, consolidateAfter: text, budgets: optional(array(budget)) }),
        ...{ limits: amounts, weight: optional(z.int()), replicas: optional(z.int()) },
      }),
      status: of({ conditions, resources: amounts }),
    }),
    EC2NodeClass: object({
      metadata,
      spec: looseObject({
        ...{ amiFamily: text, amiSelectorTerms: array(looseObject({ alias: text })), subnetSelectorTerms: terms },
        ...{ blockDeviceMappings: optional(terms), networkInterfaces: optional(terms) },
        kubelet: optional(looseObject({})),
      }),
      status: of({
        conditions,
        subnets: optional(array(object({ id: z.string(), zone: z.string(), zoneID: text }))),
        amis: ids,
        securityGroups: ids,
        capacityReservations: optional(array(reservation)),
      }),
    }),
    NodeOverlay: object({ metadata, spec: looseObject({ requirements: optional(requirements), capacity: amounts }) }),
    NodeClaim: object({
      metadata,
      spec: of({ taints, startupTaints: taints, expireAfter: text, terminationGracePeriod: text }),
      status: of({
        conditions,
        nodeName: text,
        providerID: text,
        imageID: text,
        capacity: amounts,
        allocatable: amounts,
      }),
    }),
    Node: object({
      metadata,
      spec: of({ providerID: text, taints, unschedulable: flag }),
      status: of({ conditions, capacity: amounts, allocatable: amounts }),
    }),
    CSINode: object({
      metadata,
      spec: of({
        drivers: optional(array(object({ name: z.string(), allocatable: of({ count: optional(z.int()) }) }))),
      }),
    }),
    PodDisruptionBudget: object({
      metadata,
      spec: z.extend(podShapes().budget, { unhealthyPodEvictionPolicy: text }),
      status: of({ disruptionsAllowed: optional(z.int()) }),
    }),
    PersistentVolumeClaim: object({ metadata, spec: of({ volumeName: text, storageClassName: text }) }),
    PersistentVolume: object({
      metadata,
      spec: of({
        nodeAffinity: of({
          required: of({ nodeSelectorTerms: array(object({ matchExpressions: optional(requirements) })) }),
        }),
        ...{ csi: of({ driver: text }), awsElasticBlockStore: of({}), local: of({}), hostPath: of({}) },
      }),
    }),
    StorageClass: object({
      ...{ metadata, provisioner: text },
      allowedTopologies: optional(
        array(object({ matchLabelExpressions: optional(array(object({ key: z.string(), values: texts }))) })),
      ),
    }),
    Namespace: object({ metadata }),
    Event: object({
      // Karpenter writes some events about an object with no name.
      involvedObject: object({ kind: text, name: text, namespace: text }),
      ...{ reason: text, message: text, lastTimestamp: time },
    }),
    Deployment: object({
      metadata,
      spec: of({
        replicas: optional(z.int()),
        template: of({ spec: of({ containers: optional(array(object({ image: text }))) }) }),
      }),
      status: of({ conditions, availableReplicas: optional(z.int()) }),
    }),
    podSet: object({
      kind: z.string(),
      metadata: object({ name: z.string(), namespace: z.string(), labels }),
      spec: podShapes().pod,
      pods: array(pod),
    }),
    header: object({
      ...{ format: z.int(), takenAt: time, kinds: array(z.string()) },
      cluster: of({ name: z.string(), region: z.string(), version: z.string(), arn: z.string() }),
    }),
  };
}

export type ClusterShapes = ReturnType<typeof build>;
export type Shaped<Name extends keyof ClusterShapes> = z.infer<ClusterShapes[Name]>;

let built: ClusterShapes | undefined;

export function clusterShapes(): ClusterShapes {
  return (built ??= build());
}
