nodePools:
  default:
    enabled: false

  spot:
    nodeClassRef: &default-class { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
    weight: 50
    requirements:
      - { key: karpenter.sh/capacity-type, operator: In, values: [spot] }
      - { key: kubernetes.io/arch, operator: In, values: [amd64] }
      - { key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r] }
      - { key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ['5'] }
      - { key: karpenter.k8s.aws/instance-family, operator: Exists, minValues: 5 }
    disruption:
      consolidateAfter: 5m
      budgets:
        - nodes: 20%
        - { nodes: '0', reasons: [Drifted], schedule: 0 9 * * mon-fri, duration: 8h }
    limits: { cpu: 1000 }

  graviton:
    nodeClassRef: *default-class
    requirements:
      - { key: karpenter.sh/capacity-type, operator: In, values: [on-demand] }
      - { key: kubernetes.io/arch, operator: In, values: [arm64] }
      - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c7g, m7g, r7g] }
    limits: { cpu: 400 }

  gpu:
    nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: gpu }
    labels: { example.com/accelerator: nvidia }
    taints:
      - { key: nvidia.com/gpu, effect: NoSchedule }
    requirements:
      - { key: karpenter.sh/capacity-type, operator: In, values: [on-demand] }
      - { key: karpenter.k8s.aws/instance-family, operator: In, values: [g5, g6] }
      - { key: karpenter.k8s.aws/instance-gpu-count, operator: In, values: ['1'] }
    disruption: { consolidationPolicy: WhenEmpty, consolidateAfter: 15m }
    limits: { nvidia.com/gpu: 16 }
