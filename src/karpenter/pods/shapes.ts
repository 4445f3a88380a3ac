// The parts of Kubernetes' workload objects that decide where pods run. Every other field is dropped unread.

import * as z from 'zod/mini';
import { array, object, optional } from 'zod/mini';
import { parseQuantity } from '../quantity.js';

function isScalar(value: unknown): value is string | number | bigint {
  return ['string', 'number', 'bigint'].includes(typeof value);
}

function build() /* eslint-disable-line @typescript-eslint/explicit-function-return-type -- the types are inferred from it */ {
  const text = optional(z.string());
  const texts = optional(array(z.string()));
  const labels = optional(z.record(z.string(), z.string()));
  const atLeast = (least: number): z.ZodMiniInt => z.int().check(z.gte(least));
  const quantity = z.custom<string | number | bigint>(
    (value) => isScalar(value) && (parseQuantity(value)?.nanos ?? -1n) >= 0n,
    { error: 'a quantity such as "500m" or "1Gi"' },
  );
  const amounts = optional(z.record(z.string(), quantity));
  const resources = optional(object({ requests: amounts, limits: amounts }));
  const operators = ['In', 'NotIn', 'Exists', 'DoesNotExist'] as const;
  const selector = object({
    matchLabels: labels,
    matchExpressions: optional(array(object({ key: z.string(), operator: z.enum(operators), values: texts }))),
  });
  const nodeTerm = object({
    matchExpressions: optional(
      array(object({ key: z.string(), operator: z.enum([...operators, 'Gt', 'Lt']), values: texts })),
    ),
    matchFields: optional(array(z.unknown())),
  });
  const podTerm = object({
    topologyKey: z.string(),
    labelSelector: optional(selector),
    namespaces: texts,
    namespaceSelector: optional(selector),
    matchLabelKeys: texts,
    mismatchLabelKeys: texts,
  });
  const podAffinity = object({
    requiredDuringSchedulingIgnoredDuringExecution: optional(array(podTerm)),
    preferredDuringSchedulingIgnoredDuringExecution: optional(
      array(object({ weight: z.int(), podAffinityTerm: podTerm })),
    ),
  });
  const nodeAffinity = object({
    requiredDuringSchedulingIgnoredDuringExecution: optional(object({ nodeSelectorTerms: array(nodeTerm) })),
    preferredDuringSchedulingIgnoredDuringExecution: optional(array(object({ weight: z.int(), preference: nodeTerm }))),
  });
  const inclusion = optional(z.enum(['Honor', 'Ignore']));
  const spread = object({
    maxSkew: atLeast(1),
    topologyKey: z.string(),
    whenUnsatisfiable: z.enum(['DoNotSchedule', 'ScheduleAnyway']),
    minDomains: optional(atLeast(1)),
    labelSelector: optional(selector),
    matchLabelKeys: texts,
    nodeAffinityPolicy: inclusion,
    nodeTaintsPolicy: inclusion,
  });
  const toleration = object({
    key: text,
    operator: optional(z.enum(['Equal', 'Exists', ''])),
    value: text,
    effect: optional(z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute', ''])),
  });
  const port = object({ containerPort: optional(z.int()), hostPort: optional(z.int()), hostIP: text, protocol: text });
  const container = object({ resources, restartPolicy: text, ports: optional(array(port)) });
  const pod = object({
    containers: array(container),
    initContainers: optional(array(container)),
    resources,
    overhead: amounts,
    hostNetwork: optional(z.boolean()),
    nodeSelector: labels,
    tolerations: optional(array(toleration)),
    affinity: optional(
      object({
        nodeAffinity: optional(nodeAffinity),
        podAffinity: optional(podAffinity),
        podAntiAffinity: optional(podAffinity),
      }),
    ),
    topologySpreadConstraints: optional(array(spread)),
  });
  const metadata = object({ name: text, generateName: text, namespace: text, labels });
  const share = optional(
    z.custom<number | string>(
      (value) => (typeof value === 'string' ? /^\d+%$/.test(value) : Number.isInteger(value) && Number(value) >= 0),
      { error: 'a whole number, or a percentage such as "25%"' },
    ),
  );
  return {
    ...{ selector, podTerm, spread, toleration, container, pod, metadata },
    template: object({ metadata: optional(metadata), spec: pod }),
    controller: object({
      selector: optional(selector),
      replicas: optional(atLeast(0)),
      parallelism: optional(atLeast(0)),
      completions: optional(atLeast(0)),
      suspend: optional(z.boolean()),
    }),
    budget: object({ selector: optional(selector), minAvailable: share, maxUnavailable: share }),
  };
}

type Shapes = ReturnType<typeof build>;
let built: Shapes | undefined;

/** Built on first use, since most configs have no workload. */
export function shapes(): Shapes {
  return (built ??= build());
}

export type LabelSelector = z.infer<Shapes['selector']>;
export type PodAffinityTerm = z.infer<Shapes['podTerm']>;
export type SpreadConstraint = z.infer<Shapes['spread']>;
export type Toleration = z.infer<Shapes['toleration']>;
export type Container = z.infer<Shapes['container']>;
export type PodSpec = z.infer<Shapes['pod']>;
export type ControllerSpec = z.infer<Shapes['controller']>;
export type BudgetSpec = z.infer<Shapes['budget']>;
