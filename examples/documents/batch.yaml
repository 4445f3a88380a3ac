apiVersion: karpenter.k8s.aws/v1beta1
kind: EC2NodeClass
metadata:
  name: batch
spec:
  amiFamily: AL2023
  amiSelectorTerms:
    - id: ami-0123456789abcdef0
  role: demo-nodes
  subnetSelectorTerms:
    - tags: { karpenter.sh/discovery: demo }
  securityGroupSelectorTerms:
    - tags: { karpenter.sh/discovery: demo }
  metadataOptions:
    httpTokens: required
---
apiVersion: karpenter.sh/v1beta1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    spec:
      nodeClassRef:
        name: batch
      requirements:
        - { key: karpenter.k8s.aws/instance-family, operator: In, values: [c7i, c7a, c6i, c6a] }
        - { key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ['4'] }
        - { key: karpenter.sh/capacity-type, operator: In, values: [spot] }
      taints:
        - { key: example.com/batch, effect: NoSchedule }
      kubelet:
        maxPods: 40
  disruption:
    consolidationPolicy: WhenUnderutilized
    expireAfter: 168h
  limits:
    cpu: 100
