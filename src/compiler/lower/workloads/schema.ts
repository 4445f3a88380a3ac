// The values `workloads` and `topologySpread`.

import type { LabelSelector } from '../../../karpenter/pods/shapes.js';
import { amountsOf } from '../../../karpenter/pods/requests.js';
import { choice, flag, int32, list, mapOf, object, rule, text } from '../../../karpenter/schema/build.js';
import { codes as schemaCodes } from '../../../karpenter/schema/codes.js';
import { isDnsLabel, isQualifiedName } from '../../../karpenter/schema/names.js';
import { dnsLabelPattern, labelKey, labelValue, nodeCount, quantity } from '../../../karpenter/schema/patterns.js';
import type { Schema } from '../../../karpenter/schema/schema.js';
import type { StringMap } from '../../../karpenter/types.js';
import type { ValueMap } from '../../../base/tree.js';

export type Strictness = 'soft' | 'strict' | 'none';
export type Spread = { zones?: Strictness; nodes?: Strictness };
export type Quantities = Record<string, string | number>;
export type EntryToleration = { key?: string; operator?: 'Equal' | 'Exists'; value?: string; effect?: 'NoExecute' };

export type WorkloadEntry = {
  enabled?: boolean;
  image: string;
  replicas?: number;
  namespace?: string;
  resources?: { requests?: Quantities; limits?: Quantities };
  nodeSelector?: StringMap;
  tolerations?: EntryToleration[];
  pool?: string;
  spread?: Spread;
  podDisruptionBudget?: { minAvailable?: string | number; maxUnavailable?: string | number };
};

export interface PolicyEntry {
  readonly enabled?: boolean;
  readonly engine?: 'admission-policy' | 'kyverno';
  readonly namespaces?: string[];
  readonly excludeNamespaces?: string[];
  readonly selector?: LabelSelector;
  readonly spread?: Spread;
}

const DNS_LABEL = 'at most 63 lower-case letters, digits and "-", with a letter or digit at each end';
const namespace = (description: string): Schema =>
  text(description, { pattern: dnsLabelPattern, maxLength: 63, expects: DNS_LABEL });
const value = text("A label's value.", { ...labelValue, maxLength: 63 });

function keysMustBe(test: (key: string) => boolean, noun: string, form: string): Pick<Schema, 'rules'> {
  const wrongKeys = rule<ValueMap>('key-form', (map) =>
    Object.keys(map).map(
      (key) => !test(key) && { at: [key], part: 'key', message: `"${key}" cannot be ${noun}.`, fix: `Use ${form}.` },
    ),
  );
  return { rules: [{ ...wrongKeys, reads: [] }] };
}

const labels = (description: string): Schema =>
  mapOf(description, value, keysMustBe(isQualifiedName, "a label's key", labelKey.expects));

const strictness = (what: string): Schema =>
  choice(`How to spread pods over ${what}. The default is soft; strict leaves a pod pending rather than skew.`, [
    'soft',
    'strict',
    'none',
  ]);
const spread = object('The topology spread constraints.', { zones: strictness('zones'), nodes: strictness('nodes') });

const quantities = (description: string): Schema => mapOf(description, { type: 'int-or-string', ...quantity });

const withinLimits = rule<NonNullable<WorkloadEntry['resources']>>('requests-within-limits', (resources) => {
  const requests = amountsOf(resources.requests);
  const limits = amountsOf(resources.limits);
  const negative = (field: string, amounts: typeof limits): { at: string[]; message: string; fix: string }[] =>
    [...amounts]
      .filter(([, amount]) => amount < 0)
      .map(([name]) => ({ at: [field, name], message: `${name} cannot be negative.`, fix: 'Remove the sign.' }));
  return [
    negative('requests', requests),
    negative('limits', limits),
    [...requests].map(([name, amount]) => {
      const limit = limits.get(name);
      const at = ['requests', name];
      if ((name.includes('/') || name.startsWith('hugepages-')) && limit !== amount) {
        const message = `Kubernetes does not overcommit ${name}, so its request needs an equal limit.`;
        return { at, message, fix: 'Write it under limits alone.' };
      }
      const message = `The request for ${name} is above its limit.`;
      return amount > (limit ?? Infinity) && { at, message, fix: 'Raise the limit, or lower the request.' };
    }),
  ];
});

const soundToleration = rule<EntryToleration & { tolerationSeconds?: number }>('sound-toleration', (each) => [
  !each.key &&
    each.operator !== 'Exists' && {
      message: 'A toleration with no key needs the operator Exists.',
      fix: 'Name the key, or add "operator: Exists" to tolerate every taint.',
    },
  each.operator === 'Exists' &&
    Boolean(each.value) && { at: ['value'], message: 'Exists takes no value.', fix: 'Remove it, or use Equal.' },
  each.tolerationSeconds !== undefined &&
    each.effect !== 'NoExecute' && {
      at: ['tolerationSeconds'],
      message: 'tolerationSeconds applies only to the effect NoExecute.',
      fix: 'Remove it, or add "effect: NoExecute".',
    },
]);

const toleration = object(
  'A taint that the pods accept.',
  {
    key: text("The taint's key.", labelKey),
    operator: choice('The default is Equal.', ['Equal', 'Exists']),
    value,
    effect: choice("The taint's effect. The default is any.", ['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    tolerationSeconds: int32('How long a pod stays after a NoExecute taint appears.'),
  },
  { rules: [soundToleration] },
);

const oneBound = rule<ValueMap>(
  'one-bound',
  (budget) =>
    Object.keys(budget).length !== 1 && {
      code: schemaCodes.conflictingFields,
      message: 'A disruption budget takes exactly one of minAvailable and maxUnavailable.',
      fix: '"maxUnavailable: 1" suits any number of replicas.',
    },
);
const share = (description: string): Schema => ({ type: 'int-or-string', description, ...nodeCount, minimum: 0 });

const hasImage = rule<Partial<WorkloadEntry>>(
  'has-image',
  ({ enabled, image }) =>
    enabled !== false &&
    image === undefined && {
      code: schemaCodes.missingField,
      part: 'key',
      message: 'A workload needs an image.',
      fix: 'Add "image: REPOSITORY:TAG".',
    },
);

const workload = object(
  'Becomes the Deployment of this name.',
  {
    enabled: flag('A workload is on unless this is false.'),
    image: text("The container's image.", { pattern: '^[^ \t\r\n]+$', expects: 'an image, with no spaces' }),
    replicas: int32('The number of pods. Leave it out for an autoscaler.', { minimum: 0 }),
    namespace: namespace('A namespace that exists. The default is default.'),
    resources: object(
      "The container's resources.",
      { requests: quantities('What it is sure to get.'), limits: quantities('The most that it may use.') },
      { rules: [withinLimits] },
    ),
    nodeSelector: labels('The labels that a node must have.'),
    tolerations: list('The taints that the pods accept, besides those of their pool.', toleration),
    pool: text('Keeps the pods on this pool and its variants, and tolerates its taints.', { minLength: 1 }),
    spread,
    podDisruptionBudget: object(
      'Adds a PodDisruptionBudget.',
      { minAvailable: share('The pods that must stay.'), maxUnavailable: share('The pods that may go at once.') },
      { rules: [oneBound] },
    ),
  },
  { rules: [hasImage], hints: { pdb: 'Did you mean "podDisruptionBudget"?' } },
);

export const workloadsSchema = mapOf(
  'Deployments that are spread over zones and nodes, by name.',
  workload,
  keysMustBe(isDnsLabel, "a workload's name", DNS_LABEL),
);

const valuesFitOperator = rule<{ operator: string; values?: string[] }>(
  'values-fit-operator',
  ({ operator, values = [] }) =>
    operator.endsWith('In') !== values.length > 0 && {
      at: ['operator'],
      message: `${operator} takes ${values.length > 0 ? 'no values' : 'at least one value'}.`,
      fix: 'Use In or NotIn with values, and Exists or DoesNotExist without.',
    },
);

const expression = object(
  'A condition on one label.',
  {
    key: text("The label's key.", labelKey),
    operator: choice('How to compare.', ['In', 'NotIn', 'Exists', 'DoesNotExist']),
    values: list('For In and NotIn.', value),
  },
  { required: ['key', 'operator'], rules: [valuesFitOperator] },
);

export const topologySpreadSchema = object('A policy that adds spread constraints to Deployments that have none.', {
  enabled: flag('The policy is on unless this is false.'),
  engine: choice('The default is admission-policy from Kubernetes 1.36, and kyverno before it.', [
    'admission-policy',
    'kyverno',
  ]),
  namespaces: list('The namespaces to cover. The default is all but kube-system.', namespace('A namespace.'), {
    minItems: 1,
  }),
  excludeNamespaces: list('The namespaces to leave alone.', namespace('A namespace.')),
  selector: object('Chooses Deployments by their own labels. The default is all.', {
    matchLabels: labels('The labels that a Deployment must have.'),
    matchExpressions: list('Conditions that its labels must meet.', expression),
  }),
  spread,
});
