// `karpctl/cdktf`: the construct behind the generated Terraform, for a stack of your own.

export { Karpenter, localChart } from './compiler/emit/terraform/karpenter.js';
export type {
  KarpenterProps,
  NodeClassProps,
  ProvisionerProps,
  ReleaseProps,
} from './compiler/emit/terraform/karpenter.js';
