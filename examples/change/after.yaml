# The pools of before.yaml, with a larger limit, a larger disk, and one pool switched off.
name: demo
region: eu-west-1

karpenter:
  karpenter_resources:
    values:
      - ../pools/classes.yaml
      - ../pools/pools.yaml
    set:
      - { name: nodePools.spot.limits.cpu, value: 2000 }
      - { name: 'ec2NodeClasses.gpu.blockDeviceMappings[0].ebs.volumeSize', value: 300Gi }
      - { name: nodePools.graviton.enabled, value: false }
