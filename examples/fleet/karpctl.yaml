# Four clusters in three regions and two accounts. `karpctl apply --all-envs` takes them in this order.
# The base config is the first cluster, and each environment says only how it differs.
name: shop-dev
region: eu-west-1

terraform:
  account: '111111111111'
  assumeRole: karpenter-deployer
  backend:
    s3: { bucket: example-terraform-state, key: 'karpenter/{{region}}/{{name}}.tfstate', region: eu-west-1 }

karpenter:
  version: 1.14.1
  karpenter_resources:
    values: [pools.yaml, tags.yaml.hbs]

environments:
  dev: {}
  staging:
    name: shop-staging
  prod-us:
    name: shop-us
    region: us-east-1
    karpenter: { karpenter_resources: { values: [prod.yaml] } }
    terraform: { account: '222222222222' }
  prod-ap:
    name: shop-ap
    region: ap-southeast-2
    karpenter: { karpenter_resources: { values: [prod.yaml] } }
    terraform: { account: '222222222222' }
