nodePools:
  default:
    requirements:
      - { key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r] }
      - { key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['5'] }
      - { key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand] }
    limits:
      cpu: 100

ec2NodeClasses:
  default:
    amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]
