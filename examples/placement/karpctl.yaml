# A cluster placement group for tightly coupled jobs, and a partition group for a replicated store.
name: demo
region: eu-west-1
zones: [eu-west-1a, eu-west-1b, eu-west-1c]

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - nodePools:
          default: { enabled: false }
          hpc:
            nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: hpc }
            requirements:
              # A cluster group lies in one zone.
              - { key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a] }
              - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c6in, c7gn] }
            limits: { cpu: 512 }
          kafka:
            nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: kafka }
            requirements:
              - { key: karpenter.k8s.aws/instance-family, operator: In, values: [i4i] }
            limits: { cpu: 192 }

        ec2NodeClasses:
          default: { enabled: false }
          hpc:
            amiSelectorTerms: [{ alias: al2023@v20260709 }]
            placementStrategy:
              cluster: { enabled: true }
          kafka:
            amiSelectorTerms: [{ alias: al2023@v20260709 }]
            placementStrategy:
              partition: { count: 3 }
