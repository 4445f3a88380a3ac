ec2NodeClasses:
  default:
    amiSelectorTerms: [{ alias: bottlerocket@v1.64.0 }]

  # Only the entries named default inherit the chart's defaults.
  gpu:
    amiSelectorTerms: [{ alias: al2023@v20260709 }]
    instanceStorePolicy: RAID0
    blockDeviceMappings:
      - deviceName: /dev/xvda
        ebs: { volumeSize: 200Gi, volumeType: gp3, encrypted: true }
