import { AMI_TRAITS, type AmiAlias } from '../../karpenter/ami.js';
import { LABEL } from '../../karpenter/labels.js';
import type { Requirement } from '../../karpenter/types.js';

const STANDARD: Requirement[] = [
  { key: LABEL.acceleratorCount, operator: 'DoesNotExist' },
  { key: LABEL.gpuCount, operator: 'DoesNotExist' },
];
const NVIDIA: Requirement[] = [{ key: LABEL.gpuCount, operator: 'Exists' }];
const NEURON: Requirement[] = [{ key: LABEL.acceleratorCount, operator: 'Exists' }];

/** A public SSM parameter that holds an image's id, and each kind of instance that the image is for. */
export interface AliasParameter {
  readonly name: string;
  readonly suits: readonly Requirement[][];
}

function eksParameters({ family, version }: AmiAlias, kubernetes: string): AliasParameter[] {
  const parameter = (line: string, image: string, ...suits: Requirement[][]): AliasParameter => {
    const release = version === 'latest' ? 'recommended' : `${image}-${kubernetes}-${version}`;
    return { name: `/aws/service/eks/optimized-ami/${kubernetes}/${line}/${release}/image_id`, suits };
  };
  if (family === 'AL2') {
    return [
      parameter('amazon-linux-2', 'amazon-eks-node', STANDARD),
      parameter('amazon-linux-2-arm64', 'amazon-eks-arm64-node', STANDARD),
      parameter('amazon-linux-2-gpu', 'amazon-eks-gpu-node', NEURON, NVIDIA),
    ];
  }
  const al2023 = (arch: string, variant: string, suits: Requirement[]): AliasParameter =>
    parameter(`amazon-linux-2023/${arch}/${variant}`, `amazon-eks-node-al2023-${arch}-${variant}`, suits);
  return [
    al2023('x86_64', 'standard', STANDARD),
    al2023('x86_64', 'nvidia', NVIDIA),
    al2023('x86_64', 'neuron', NEURON),
    al2023('arm64', 'standard', STANDARD),
    al2023('arm64', 'nvidia', NVIDIA),
  ];
}

function bottlerocketParameters({ version }: AmiAlias, kubernetes: string): AliasParameter[] {
  const parameter = (variant: string, ...suits: Requirement[][]): AliasParameter => ({
    name: `/aws/service/bottlerocket/aws-k8s-${kubernetes}${variant}/${version.replace(/^v+/, '')}/image_id`,
    suits,
  });
  return [
    parameter('/x86_64', STANDARD, NEURON),
    parameter('/arm64', STANDARD),
    parameter('-nvidia/x86_64', NVIDIA),
    parameter('-nvidia/arm64', NVIDIA),
  ];
}

/** The parameters that Karpenter reads for an alias, on a cluster of this Kubernetes version. */
export function aliasParameters(alias: AmiAlias, kubernetes: string): AliasParameter[] {
  const { windowsBuild } = AMI_TRAITS[alias.family];
  if (windowsBuild === undefined) {
    return (alias.family === 'Bottlerocket' ? bottlerocketParameters : eksParameters)(alias, kubernetes);
  }
  const image = `Windows_Server-${alias.family.replace('Windows', '')}-English-Core-EKS_Optimized-${kubernetes}`;
  const suits: Requirement[] = [
    { key: LABEL.os, operator: 'In', values: ['windows'] },
    { key: LABEL.windowsBuild, operator: 'In', values: [windowsBuild] },
  ];
  return [{ name: `/aws/service/ami-windows-latest/${image}/image_id`, suits: [suits] }];
}
