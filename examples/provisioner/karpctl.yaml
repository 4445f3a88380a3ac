# The provisioner runs in the cluster. It owns the placement groups, and reverts the hand edits that cost no node.
name: demo
region: eu-west-1

provisioner:
  enabled: true
  # `karpctl apply` builds the image, pushes it here, and deploys it by its digest.
  repository: 111122223333.dkr.ecr.eu-west-1.amazonaws.com/karpctl-provisioner
  heal: true

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - nodePools:
          default:
            limits: { cpu: 200, memory: 800Gi }
        ec2NodeClasses:
          default:
            amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]
            placementStrategy:
              partition: { count: 3 }
