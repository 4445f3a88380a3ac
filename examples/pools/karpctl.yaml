# Spot, Graviton and GPU pools on two classes.
name: demo
region: eu-west-1
kubernetesVersion: '1.34'
zones: [eu-west-1a, eu-west-1b, eu-west-1c]

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - classes.yaml
      - pools.yaml
