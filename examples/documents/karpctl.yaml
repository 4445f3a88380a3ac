# Manifests that you already have, with values on top. batch.yaml is still v1beta1, and is converted as it is read.
name: demo
region: eu-west-1
resources:
  - web.yaml
  - batch.yaml
karpenter:
  version: 1.14.1
  karpenter_resources:
    set:
      - { name: nodePools.batch.limits.cpu, value: 400 }
