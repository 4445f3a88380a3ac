# One pool and one class, both named default, with the chart's defaults.
name: demo
region: eu-west-1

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
