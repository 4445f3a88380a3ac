import type { Budget, Disruption, NodeMetadata, NodePoolSpec, NodeTemplateSpec, Taint } from '../types.js';
import { anyText, choice, int32, int64, list, mapOf, notEmpty, object, rule, text } from './build.js';
import { codes } from './codes.js';
import * as patterns from './patterns.js';
import { requirements } from './requirements.js';
import { templateLabelRules } from './reserved-labels.js';
import type { Schema, RuleResult } from './schema.js';

export const quantity: Schema = { type: 'int-or-string', ...patterns.quantity };

const taint = object<Taint>(
  'Keeps away the pods that do not tolerate it.',
  {
    key: text("The taint's key.", { ...patterns.labelKey, minLength: 1 }),
    value: text("The taint's value. Leave it out for none.", patterns.labelKey),
    effect: choice('What happens to other pods.', ['NoSchedule', 'PreferNoSchedule', 'NoExecute']),
    timeAdded: text('When the taint was added.', { format: 'date-time' }),
  },
  {
    required: ['key', 'effect'],
    hints: { operator: "Remove it: a taint has no operator, only a pod's toleration has." },
  },
);

const filled: Partial<Schema> = { rules: [{ ...notEmpty, since: 'strictNodeClassRef' }] };

const nodeClassRef = object<NodeTemplateSpec['nodeClassRef']>(
  'The EC2NodeClass that the nodes are made from.',
  {
    group: text('Always karpenter.k8s.aws on AWS.', {
      pattern: '^[^/]*$',
      expects: 'an API group without a version, such as "karpenter.k8s.aws"',
      ...filled,
    }),
    kind: text('Always EC2NodeClass on AWS.', filled),
    name: text("The class's name.", filled),
  },
  {
    expects: '{group: karpenter.k8s.aws, kind: EC2NodeClass, name: NAME}, with the name of a class',
    required: ['group', 'kind', 'name'],
    hints: { apiVersion: 'Write "group: karpenter.k8s.aws" in its place.' },
  },
);

/** What a pool's template and a NodeClaim have in common. */
export function nodeSpec(kind: 'NodePool' | 'NodeClaim', more?: Record<string, Schema>): Schema {
  return object<NodeTemplateSpec>(
    'What a node is like.',
    {
      nodeClassRef,
      requirements: requirements(kind, 'The conditions that every node meets.'),
      taints: list('Taints that stay on the nodes.', taint),
      startupTaints: list('Taints that something else removes once a node is ready.', taint),
      expireAfter: text('The age at which a node is replaced, whatever the budgets say.', {
        ...patterns.durationOrNever,
        default: '720h',
      }),
      terminationGracePeriod: text('How long a node may drain before its pods are deleted.', patterns.duration),
      ...more,
    },
    {
      required: ['nodeClassRef', 'requirements'],
      hints: { kubelet: 'Since v1, "kubelet" belongs to the EC2NodeClass.' },
    },
  );
}

function checkWindows(budgets: Budget[]): RuleResult {
  return budgets.map(({ schedule, duration }, index) => {
    if ((schedule === undefined) === (duration === undefined)) return false;
    const [has, lacks] = schedule === undefined ? ['duration', 'schedule'] : ['schedule', 'duration'];
    return {
      code: codes.missingField,
      at: [index, has],
      part: 'key',
      message: `A budget with a "${has}" also needs a "${lacks}".`,
      fix: `Add "${lacks}", or remove "${has}" for a budget that is always active.`,
    };
  });
}

const reason = choice('A reason to disrupt a node.', ['Underutilized', 'Empty', 'Drifted', 'Unhealthy'], {
  laterValues: { Unhealthy: 'pacedRepair' },
});

const budget = object<Budget>(
  'A cap on the nodes that are disrupted at once.',
  {
    nodes: text('A number or a percentage of nodes.', { ...patterns.nodeCount, default: '10%' }),
    reasons: list('The reasons that it counts for. The default is all.', reason, {
      maxItems: 50,
      uniqueItems: true,
      formerly: {
        until: 'uniqueBudgetReasons',
        uniqueItems: false,
        formerly: { until: 'cappedBudgetReasons', maxItems: undefined },
      },
    }),
    schedule: text('When it becomes active, as a cron schedule in UTC.', patterns.schedule),
    duration: text('How long it stays active.', patterns.wholeMinutes),
  },
  { required: ['nodes'] },
);

const disruption = object<Disruption>(
  'When and how fast Karpenter removes and replaces nodes.',
  {
    consolidationPolicy: choice(
      'Which nodes may be consolidated.',
      ['WhenEmpty', 'WhenEmptyOrUnderutilized', 'Balanced'],
      {
        default: 'WhenEmptyOrUnderutilized',
        laterValues: { Balanced: 'balancedConsolidation' },
        hints: { WhenUnderutilized: 'Since v1, that policy is called WhenEmptyOrUnderutilized.' },
      },
    ),
    consolidateAfter: text("How long a node's pods must stay the same before it is consolidated.", {
      ...patterns.durationOrNever,
      default: '0s',
      formerly: {
        until: 'optionalConsolidateAfter',
        default: undefined,
        laterOptional: 'optionalConsolidateAfter',
        formerly: patterns.durationOrNever.formerly,
      },
    }),
    budgets: list('The strictest active budget applies.', budget, {
      default: [{ nodes: '10%' }],
      maxItems: 50,
      rules: [rule('schedule-with-duration', checkWindows)],
    }),
  },
  {
    formerly: { until: 'optionalConsolidateAfter', required: ['consolidateAfter'] },
    default: { consolidateAfter: '0s' },
    hints: { expireAfter: 'Since v1, "expireAfter" belongs to the template\'s spec.' },
  },
);

const staticLimits = rule<NodePoolSpec>(
  'static-pool-limits',
  ({ replicas, limits = {} }) =>
    replicas !== undefined &&
    Object.keys(limits).map(
      (name) =>
        name !== 'nodes' && {
          code: codes.conflictingFields,
          at: ['limits', name],
          part: 'key' as const,
          message: `A pool with "replicas" can limit only "nodes", not "${name}".`,
          fix: 'Remove this limit, or remove "replicas".',
        },
    ),
  { since: 'staticPools', reads: ['replicas', 'limits'] },
);

const staticWeight = rule<NodePoolSpec>(
  'static-pool-weight',
  ({ replicas, weight }) =>
    replicas !== undefined &&
    weight !== undefined && {
      code: codes.conflictingFields,
      at: ['weight'],
      part: 'key',
      message: 'A pool with "replicas" cannot have a "weight", since it launches no nodes for pending pods.',
      fix: 'Remove one of the two.',
    },
  { since: 'staticPools', reads: ['replicas', 'weight'] },
);

const nodeMetadata = object<NodeMetadata>('What is put on each node.', {
  labels: mapOf("The nodes' labels.", text('A value.', { ...patterns.labelValue, maxLength: 63 }), {
    maxProperties: 100,
    rules: templateLabelRules(),
  }),
  annotations: mapOf("The nodes' annotations.", anyText),
});

export const nodePoolSpec = object<NodePoolSpec>(
  'Which nodes Karpenter may launch, and when it removes them.',
  {
    template: object<NodePoolSpec['template']>(
      'The pattern for each node.',
      { metadata: nodeMetadata, spec: nodeSpec('NodePool') },
      { required: ['spec'] },
    ),
    disruption,
    limits: mapOf("The most that all the pool's nodes may add up to, by resource.", quantity),
    weight: int32('A pool with a higher weight is tried first.', { minimum: 1, maximum: 100 }),
    // The upper bound is that of the scale subresource.
    replicas: int64('A fixed number of nodes, whatever pods there are.', {
      since: 'staticPools',
      minimum: 0,
      maximum: 2 ** 31 - 1,
    }),
  },
  { required: ['template'], rules: [staticLimits, staticWeight] },
);
