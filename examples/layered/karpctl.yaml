# Values in layers, lowest first: a file, a template, a map, then `set`. An environment adds its own to each list.
# `karpctl explain nodePools.default.limits.cpu --env prod` shows which one wins.
name: shop-staging
region: eu-west-1
vars: { team: checkout }

karpenter:
  version: 1.14.1
  values:
    - replicas: 2
  set:
    - { name: replicas, value: 1 }

  karpenter_resources:
    values:
      - pools.yaml
      - tags.yaml.hbs
      - nodePools:
          default:
            # A null deletes one of the chart's defaults.
            limits: { memory: null }
    set:
      - { name: 'nodePools.default.requirements[0].values', value: '{c,m}' }

environments:
  staging: {}
  prod:
    name: shop-prod
    karpenter:
      set:
        - { name: replicas, value: 2 }
      karpenter_resources:
        set:
          - { name: nodePools.default.limits.cpu, value: 2000 }
