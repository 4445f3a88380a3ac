import { LABEL } from '../../../karpenter/labels.js';
import { anyText, choice, flag, integer, list, mapOf, object, text } from '../../../karpenter/schema/build.js';
import { specSchema, type Schema } from '../../../karpenter/schema/index.js';
import type { Kubelet } from '../../../karpenter/types.js';
import { NEWEST_MINOR } from '../../../karpenter/version.js';

/** One entry of `instanceTypeSettings`, which is also the `spec` of an InstanceTypeSetting document. */
export type SettingSpec = {
  selectors: { key: string; values: string[] }[];
  weight?: number;
  maxPods?: number;
  vmReservedMemory?: string | number;
  kubeletConfiguration?: Kubelet & { containerRuntime?: string; extraArguments?: string[] };
  retire?: boolean;
};

export function kubeletSchema(minor: number): Schema {
  return specSchema('EC2NodeClass', minor).properties?.kubelet as Schema;
}

const selector = object(
  'Chooses instance types.',
  {
    key: choice('The label to look at.', [LABEL.instanceType, LABEL.family]),
    values: list('Its values. A * stands for any text.', anyText, { minItems: 1 }),
  },
  { required: ['key', 'values'], hints: { operator: 'A selector always means In. Remove it.' } },
);

/** The rules across the kubelet's fields hold of the merged result, so only each field's own apply here. */
const kubeletConfiguration = object("The kubelet's settings, which beat the class's own.", {
  ...kubeletSchema(NEWEST_MINOR).properties,
  containerRuntime: choice('Accepted and unused: every node runs containerd.', ['containerd']),
  extraArguments: list('Kubelet flags, such as --kube-api-qps=50.', anyText),
});

export const settingsSchema = mapOf(
  'Kubelet settings for some instance types, by name. karpctl splits the pools that launch them.',
  object(
    'The settings of the types that match all the selectors.',
    {
      selectors: list('All must match.', selector, { minItems: 1 }),
      weight: integer('Each field comes from the highest weight that sets it. The default is 0.'),
      maxPods: integer('The most pods on a node.', { minimum: 0 }),
      vmReservedMemory: {
        ...text('The memory that the hypervisor and kernel take.', {
          pattern: String.raw`^(\d+|\d+(\.\d+)?([KMGT]i|[kMGT])|\d{1,2}(\.\d+)?%)$`,
          expects: 'bytes, such as 200Mi, or a percentage below 100, such as 7.5%',
        }),
        type: 'int-or-string',
        minimum: 0,
      },
      kubeletConfiguration,
      retire: flag("Returns the setting's types to their original pools, and retires its variants."),
    },
    {
      required: ['selectors'],
      hints: {
        enabled: 'Set retire: true, and remove the setting once its variants are empty.',
        kubelet: 'Here it is called kubeletConfiguration.',
      },
    },
  ),
);
