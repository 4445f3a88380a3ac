# Generated from src/emit/terraform by `npm run module`. Do not edit it.

locals {
  karpenter_version        = try(coalesce(var.karpenter.version), "1.14.1")
  controller_values        = [for values in try(coalesce(var.karpenter.values), []) : try(tostring(values), yamlencode(values))]
  controller_set           = try(coalesce(var.karpenter.set), [])
  controller_set_list      = try(coalesce(var.karpenter.set_list), [])
  controller_set_sensitive = try(coalesce(var.karpenter.set_sensitive), [])
  node_role                = length("KarpenterNodeRole-${var.name}") <= 64 ? "KarpenterNodeRole-${var.name}" : format("%.55s-%.8s", "KarpenterNodeRole-${var.name}", sha256("KarpenterNodeRole-${var.name}"))
  resources_values = concat([
    yamlencode({
      global = {
        role = local.node_role
        eksDiscovery = {
          enabled     = true
          clusterName = var.name
        }
      }
      nodePools = {
        default = {
          enabled = true
        }
      }
      ec2NodeClasses = {
        default = {
          enabled = true
        }
      }
    }),
  ], [for values in try(coalesce(var.karpenter.karpenter_resources.values), []) : try(tostring(values), yamlencode(values))])
  resources_set           = try(coalesce(var.karpenter.karpenter_resources.set), [])
  resources_set_list      = try(coalesce(var.karpenter.karpenter_resources.set_list), [])
  resources_set_sensitive = try(coalesce(var.karpenter.karpenter_resources.set_sensitive), [])
}

# Values that the chart refuses fail here: in the plan if they are known, and otherwise before a release changes.
data "helm_template" "resources" {
  name          = "karpenter-resources"
  namespace     = var.namespace
  chart         = "${path.module}/chart"
  set           = [for same in { for entry in local.resources_set : entry.name => entry... } : same[length(same) - 1]]
  set_list      = local.resources_set_list
  set_sensitive = [for same in { for entry in local.resources_set_sensitive : entry.name => entry... } : same[length(same) - 1]]
  values        = local.resources_values
}

# The controller may pass every role that a class names.
locals {
  class_roles = compact([
    for document in split("\n---\n", data.helm_template.resources.manifest) :
    try(regex("(?:^|/)([\\w+=,.@-]{1,64})$", yamldecode(document).spec.role)[0], "")
  ])
}
