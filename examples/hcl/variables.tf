variable "cluster_name" {
  description = "The EKS cluster."
  type        = string
}

variable "pools" {
  description = "The NodePools, by team."
  type = map(object({
    categories = optional(list(string), ["c", "m", "r"])
    cpu        = optional(number, 100)
    spot       = optional(bool, false)
  }))
}

variable "ami" {
  description = "The alias of the nodes' image."
  type        = string
  default     = "bottlerocket@v1.62.1"
}

variable "tags" {
  description = "Tags for the nodes."
  type        = map(string)
  default     = { managed-by = "karpenter" }
}
