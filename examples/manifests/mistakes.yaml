# Plain manifests with mistakes, to show what "karpctl validate" says about them.
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: batch
spec:
  template:
    spec:
      nodeClassRef: { group: karpenter.k8s.aws, kind: EC2NodeClass, name: default }
      requirements:
        - { key: karpenter.k8s.aws/instance-generation, operator: Gte, values: ['5'] }
      expiresAfter: 168h
  disruption:
    consolidateAfter: 5m
    budgets:
      - nodes: 2
