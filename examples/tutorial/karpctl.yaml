# The config that docs/tutorial.md starts from. cluster.json is a made-up snapshot of its cluster.
name: demo
region: eu-west-1

karpenter:
  version: 1.15.3
  karpenter_resources:
    values:
      - nodePools:
          default:
            requirements:
              - { key: kubernetes.io/arch, operator: In, values: [amd64] }
              - { key: karpenter.sh/capacity-type, operator: In, values: [on-demand] }
              - { key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, r5] }
              - { key: karpenter.k8s.aws/instance-size, operator: In, values: [large] }
            limits: { cpu: 100 }
        ec2NodeClasses:
          default:
            amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]
