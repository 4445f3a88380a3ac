nodePools:
  default:
    limits: { cpu: 2000 }

# Production gets an image only after dev and staging have run it.
ec2NodeClasses:
  default:
    amiSelectorTerms: [{ alias: bottlerocket@v1.62.1 }]
