# Karpenter as a child module of an existing Terraform root: main.tf, beside this file, calls what karpctl renders.
#
#   karpctl render examples/child-module
#   terraform -chdir=examples/child-module init
name: platform
region: eu-west-1

karpenter:
  version: 1.14.1
  karpenter_resources:
    values:
      - nodePools:
          default:
            limits: { cpu: 200 }

terraform:
  # No provider and no backend: the root supplies both.
  childModule: true
  # The controller runs on Fargate, where Pod Identity is not available.
  identity: irsa
  namespace: karpenter
  tags:
    team: platform
