# Generated from src/emit/terraform by `npm run module`. Do not edit it.

output "cluster_name" {
  description = "The EKS cluster."
  value       = var.name
}

output "node_role_name" {
  description = "The name of the nodes' IAM role."
  value       = aws_iam_role.node.name
}

output "node_role_arn" {
  description = "The ARN of the nodes' IAM role."
  value       = aws_iam_role.node.arn
}

output "controller_role_name" {
  description = "The name of the controller's IAM role."
  value       = aws_iam_role.controller.name
}

output "controller_role_arn" {
  description = "The ARN of the controller's IAM role."
  value       = aws_iam_role.controller.arn
}

output "queue_name" {
  description = "The name of the interruption queue."
  value       = aws_sqs_queue.interruption.name
}

output "queue_arn" {
  description = "The ARN of the interruption queue."
  value       = aws_sqs_queue.interruption.arn
}
