/** The files that make their folder a karpctl config. */
export const CONFIG_NAMES = ['karpctl.yaml', 'karpctl.yml', 'karpctl.json', 'karpctl.hcl'] as const;
