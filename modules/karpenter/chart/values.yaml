# Each key of nodePools becomes a NodePool, and each key of ec2NodeClasses an EC2NodeClass.
# An entry is on unless it says `enabled: false`. Only the entries named `default` have defaults.

# The value of every object's app.kubernetes.io/name label, in place of the chart's name.
nameOverride: ""
# Accepted and unused: an object is named after its key.
fullnameOverride: ""

global:
  # The nodes' IAM role, for each class that names no role and no instance profile.
  role: ""
  # Finds subnets and security groups by tag, for each class that does not say `eksDiscovery: false`.
  eksDiscovery:
    enabled: false
    clusterName: ""
    tags:
      # An empty karpenter.sh/discovery stands for clusterName.
      subnets:
        karpenter.sh/discovery: ""
      securityGroups:
        karpenter.sh/discovery: ""

nodePools:
  default:
    enabled: false
    labels: {}
    annotations: {}
    nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
    requirements:
      - {key: karpenter.k8s.aws/instance-category, operator: In, values: [c, m, r, t]}
      - {key: karpenter.k8s.aws/instance-cpu, operator: In, values: ["4", "8", "16", "32"]}
      - {key: karpenter.k8s.aws/instance-hypervisor, operator: In, values: [nitro]}
      - {key: karpenter.k8s.aws/instance-memory, operator: Gt, values: ["2048"]}
      - {key: karpenter.sh/capacity-type, operator: In, values: [spot, on-demand]}
      - {key: karpenter.k8s.aws/instance-generation, operator: Gt, values: ["2"]}
    taints: []
    startupTaints: []
    expireAfter: 720h
    disruption:
      consolidationPolicy: WhenEmptyOrUnderutilized
      consolidateAfter: 1h
    limits:
      cpu: 1000
      memory: 4000Gi

ec2NodeClasses:
  default:
    enabled: false
    amiFamily: Bottlerocket
    amiSelectorTerms:
      - alias: bottlerocket@latest
    role: ""
    subnetSelectorTerms: []
    securityGroupSelectorTerms: []
    capacityReservationSelectorTerms: []
    # Bottlerocket's system disk, then its disk for images and pods. Other AMI families need one larger root disk.
    blockDeviceMappings:
      - deviceName: /dev/xvda
        ebs: {volumeSize: 4Gi, volumeType: gp3, encrypted: true, deleteOnTermination: true}
      - deviceName: /dev/xvdb
        ebs: {volumeSize: 50Gi, volumeType: gp3, encrypted: true, deleteOnTermination: true}
    kubelet: {}
    metadataOptions:
      httpEndpoint: enabled
      httpProtocolIPv6: disabled
      httpPutResponseHopLimit: 2
      httpTokens: required
    tags: {}
