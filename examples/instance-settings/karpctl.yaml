# Kubelet settings for some instance types. karpctl splits the pool, and gives each part a class of its own.
name: demo
region: eu-west-1

# Read and accepted: the variants launch first, and the pool's limits and budgets count for each part.
ignore: [pool-split]

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - nodePools:
          default:
            requirements:
              - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c5n, m7i, r7i] }
              - { key: karpenter.k8s.aws/instance-size, operator: In, values: [xlarge, 2xlarge] }
        ec2NodeClasses:
          default:
            amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]

        instanceTypeSettings:
          everywhere:
            selectors: [{ key: node.kubernetes.io/instance-type, values: ['*'] }]
            kubeletConfiguration:
              clusterDNS: [169.254.20.10]
          network-heavy:
            weight: 10
            selectors: [{ key: karpenter.k8s.aws/instance-family, values: [c5n] }]
            maxPods: 30
          caches:
            weight: 10
            selectors: [{ key: node.kubernetes.io/instance-type, values: [r7i.2xlarge] }]
            kubeletConfiguration:
              extraArguments: ['--kube-reserved=memory=2Gi', --cpu-manager-policy=static]
