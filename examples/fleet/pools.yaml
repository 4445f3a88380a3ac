nodePools:
  default:
    limits: { cpu: 100 }

ec2NodeClasses:
  default:
    amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]
