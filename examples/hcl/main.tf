# A release of the karpenter-resources chart, as a team might have it today.
# karpctl reads it in place:
#
#   karpctl render examples/hcl --var cluster_name=prod

locals {
  pools = {
    for name, pool in var.pools : name => {
      enabled = true
      nodeClassRef = {
        group = "karpenter.k8s.aws"
        kind  = "EC2NodeClass"
        name  = "default"
      }
      labels = { team = name }
      limits = { cpu = pool.cpu }
      requirements = [
        { key = "karpenter.k8s.aws/instance-category", operator = "In", values = pool.categories },
        { key = "karpenter.sh/capacity-type", operator = "In", values = pool.spot ? ["spot", "on-demand"] : ["on-demand"] },
      ]
    }
  }
}

resource "helm_release" "karpenter_resources" {
  name       = "karpenter-resources"
  repository = "https://dnd-it.github.io/helm-charts"
  chart      = "karpenter-resources"
  version    = "1.0.3"
  namespace  = "kube-system"

  values = [
    <<-EOT
    global:
      role: ${var.cluster_name}-node
      eksDiscovery:
        enabled: true
        clusterName: ${var.cluster_name}
    EOT
    ,
    templatefile("${path.module}/node-class.yaml.tftpl", { ami = var.ami, tags = var.tags }),
    yamlencode({ nodePools = local.pools }),
  ]

  set = [
    { name = "nodePools.batch.weight", value = 10 },
  ]
}
