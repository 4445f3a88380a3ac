# Pools of nomad-ondemand-scaler. See docs/nomad.md.

# From your own launch template, which holds the image, user data, profile and security groups.
- datacenter: dc1
  nodeclass: web
  cpu: 10000 # MHz: 4 cores at 2500
  mem: 15Gib
  drivers: [docker]
  provider:
    name: karpenter
    params:
      name: web
      freqPerCpuCore: 2500
      launchtemplate: nomad-client
      subnets:
        Name: private-a,private-b
      reqs:
        - Key: karpenter.k8s.aws/instance-family
          Values: [m6i, m6a, m7i]
        - Key: karpenter.k8s.aws/instance-cpu
          Op: Lt
          Values: ['8']
        - Key: karpenter.sh/capacity-type
          Values: [on-demand]

# From a launch template that karpctl makes. The image must start the Nomad client by itself.
- datacenter: dc1
  nodeclass: batch
  cpu: 20000
  mem: 14Gib
  disk: 100Gib
  drivers: [docker, exec]
  provider:
    name: karpenter
    params:
      name: batch
      freqPerCpuCore: 2500
      profile: nomad-client
      ami:
        role: nomad-client
      securitygroups:
        Name: nomad-clients
      subnets:
        tier: private
      reqs:
        - Key: karpenter.k8s.aws/instance-category
          Values: [c]
        - Key: karpenter.k8s.aws/instance-generation
          Op: Gt
          Values: ['5']
        - Key: karpenter.k8s.aws/instance-size
          Values: [2xlarge]
        - Key: karpenter.sh/capacity-type
          Values: [spot, on-demand]

# karpctl skips the pools of other providers.
- datacenter: dc1
  nodeclass: system
  cpu: 5000
  mem: 8Gib
  provider:
    name: anynode
