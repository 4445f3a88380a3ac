# Two Deployments that are spread over zones and nodes, and a policy that spreads those of other teams.
name: demo
region: eu-west-1
kubernetesVersion: '1.36'
zones: [eu-west-1a, eu-west-1b, eu-west-1c]

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - nodePools:
          batch:
            nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
            requirements:
              - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c7g, m7g] }
              - { key: karpenter.sh/capacity-type, operator: In, values: [spot] }
            taints:
              - { key: example.com/batch, effect: NoSchedule }
            limits: { cpu: 128 }

        ec2NodeClasses:
          default:
            amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]

        workloads:
          web:
            image: registry.example.com/web:2.4.1
            replicas: 6
            resources:
              requests: { cpu: 500m, memory: 512Mi }
            # Nodes keep the default, soft.
            spread: { zones: strict }
            podDisruptionBudget: { maxUnavailable: 1 }
          encoder:
            image: registry.example.com/encoder:1.9.0
            replicas: 4
            resources:
              requests: { cpu: 3, memory: 4Gi }
            pool: batch
            spread: { zones: none, nodes: none }

        topologySpread:
          excludeNamespaces: [monitoring]
          selector:
            matchLabels: { tier: frontend }
