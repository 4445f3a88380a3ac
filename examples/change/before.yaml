# With after.yaml, a change of three lines for `karpctl diff`.
name: demo
region: eu-west-1

karpenter:
  karpenter_resources:
    values:
      - ../pools/classes.yaml
      - ../pools/pools.yaml
