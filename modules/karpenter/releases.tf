# Generated from src/emit/terraform by `npm run module`. Do not edit it.

# Uninstalling this release deletes every NodePool, and so every node.
resource "helm_release" "crds" {
  name             = "karpenter-crd"
  namespace        = var.namespace
  chart            = var.charts.crds
  version          = startswith(var.charts.crds, "oci://") ? local.karpenter_version : null
  create_namespace = true
  max_history      = 10
  replace          = true
  reset_values     = true
  take_ownership   = var.adopt
  wait             = true
}

resource "helm_release" "controller" {
  name             = "karpenter"
  namespace        = var.namespace
  chart            = var.charts.controller
  version          = startswith(var.charts.controller, "oci://") ? local.karpenter_version : null
  create_namespace = true
  max_history      = 10
  replace          = true
  reset_values     = true
  set              = local.controller_set
  set_list         = local.controller_set_list
  set_sensitive    = local.controller_set_sensitive
  set_wo_revision  = 1
  skip_crds        = true
  take_ownership   = var.adopt
  timeout          = var.timeouts.controller
  wait             = true

  values = concat([
    yamlencode({
      settings = {
        clusterName       = var.name
        interruptionQueue = aws_sqs_queue.interruption.name
      }
      serviceAccount = {
        name = var.service_account
      }
    }),
  ], local.controller_values)

  depends_on = [
    helm_release.crds,
    aws_iam_role_policy_attachment.node_lifecycle,
    aws_iam_role_policy_attachment.instance_profiles,
    aws_iam_role_policy_attachment.discovery,
    aws_iam_role_policy_attachment.node_classes,
    aws_eks_pod_identity_association.controller,
    aws_sqs_queue_policy.interruption,
    aws_cloudwatch_event_target.interruption,
  ]
}

# The NodePools and EC2NodeClasses. A destroy waits here until their nodes are gone,
# and only then removes the controller and the roles.
resource "helm_release" "resources" {
  name             = "karpenter-resources"
  namespace        = var.namespace
  chart            = "${path.module}/chart"
  create_namespace = true
  max_history      = 10
  replace          = true
  reset_values     = true
  set              = local.resources_set
  set_list         = local.resources_set_list
  set_sensitive    = local.resources_set_sensitive
  set_wo_revision  = 1
  take_ownership   = var.adopt
  timeout          = var.timeouts.resources
  values           = local.resources_values
  wait             = true

  description = format("Chart digest %s", sha256(jsonencode({
    for name in fileset("${path.module}/chart", "**") :
    name => filesha256("${path.module}/chart/${name}")
  })))

  depends_on = [
    helm_release.controller,
    aws_iam_role_policy_attachment.node_worker,
    aws_iam_role_policy_attachment.node_cni,
    aws_iam_role_policy_attachment.node_registry,
    aws_iam_role_policy_attachment.node_ssm,
    aws_eks_access_entry.node,
  ]
}
