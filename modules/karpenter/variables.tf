# Generated from src/emit/terraform by `npm run module`. Do not edit it.

variable "name" {
  description = "The EKS cluster."
  type        = string
}

variable "karpenter" {
  description = "The controller's release: version (1.14.1 by default), and values, set, set_list and set_sensitive as in helm_release. karpenter_resources takes the last four for the NodePools and EC2NodeClasses."
  type        = any
  default     = {}

  validation {
    error_message = "karpenter takes only version, values, set, set_list, set_sensitive, karpenter_resources."

    condition = length(setsubtract(try(keys(var.karpenter), []), [
      "version",
      "values",
      "set",
      "set_list",
      "set_sensitive",
      "karpenter_resources",
    ])) == 0
  }

  validation {
    condition     = length(setsubtract(try(keys(var.karpenter.karpenter_resources), []), ["values", "set", "set_list", "set_sensitive"])) == 0
    error_message = "karpenter.karpenter_resources takes only values, set, set_list, set_sensitive."
  }

  validation {
    condition     = can(regex("^1[.][1-9][0-9]*[.][0-9]", try(coalesce(var.karpenter.version), "1.1.0")))
    error_message = "karpenter.version must be a full version from 1.1.0 on. For 1.0, use `karpctl render`."
  }
}

variable "namespace" {
  description = "The namespace of the Helm releases."
  type        = string
  default     = "kube-system"
}

variable "service_account" {
  description = "The controller's ServiceAccount. Set it here and not in the values, so that its role follows."
  type        = string
  default     = "karpenter"
}

variable "extra_node_roles" {
  description = "The names of the roles in the instance profiles that classes name."
  type        = list(string)
  default     = []
}

variable "windows_nodes" {
  description = "Whether Windows nodes take the node role."
  type        = bool
  default     = false
}

variable "permissions_boundary" {
  description = "The permissions boundary of both roles."
  type        = string
  default     = null
}

variable "tags" {
  description = "Tags for the AWS resources (not the nodes')."
  type        = map(string)
  default     = {}
}

variable "charts" {
  description = "Karpenter's charts: each an oci:// reference without a tag, the URL of an archive, or a path."
  default     = {}

  type = object({
    controller = optional(string, "oci://public.ecr.aws/karpenter/karpenter")
    crds       = optional(string, "oci://public.ecr.aws/karpenter/karpenter-crd")
  })
}

variable "timeouts" {
  description = "How many seconds Helm waits for the controller to be ready, and for nodes to drain in a destroy."
  default     = {}

  type = object({
    controller = optional(number, 600)
    resources  = optional(number, 3600)
  })
}

variable "adopt" {
  description = "Lets the releases take over Kubernetes objects that already exist."
  type        = bool
  default     = false
}
