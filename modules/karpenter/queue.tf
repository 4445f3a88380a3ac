# Generated from src/emit/terraform by `npm run module`. Do not edit it.

# Tells Karpenter of instances that are about to go, so that it can drain them first.
resource "aws_sqs_queue" "interruption" {
  name                      = length("Karpenter-${var.name}") <= 80 ? "Karpenter-${var.name}" : format("%.71s-%.8s", "Karpenter-${var.name}", sha256("Karpenter-${var.name}"))
  message_retention_seconds = 300
  sqs_managed_sse_enabled   = true

  tags = local.tags
}

resource "aws_cloudwatch_event_rule" "interruption" {
  for_each = {
    health = {
      name   = length("KarpenterHealth-${var.name}") <= 64 ? "KarpenterHealth-${var.name}" : format("%.55s-%.8s", "KarpenterHealth-${var.name}", sha256("KarpenterHealth-${var.name}"))
      source = "aws.health"
      type   = "AWS Health Event"
    }
    spot_interruption = {
      name   = length("KarpenterSpot-${var.name}") <= 64 ? "KarpenterSpot-${var.name}" : format("%.55s-%.8s", "KarpenterSpot-${var.name}", sha256("KarpenterSpot-${var.name}"))
      source = "aws.ec2"
      type   = "EC2 Spot Instance Interruption Warning"
    }
    rebalance = {
      name   = length("KarpenterRebalance-${var.name}") <= 64 ? "KarpenterRebalance-${var.name}" : format("%.55s-%.8s", "KarpenterRebalance-${var.name}", sha256("KarpenterRebalance-${var.name}"))
      source = "aws.ec2"
      type   = "EC2 Instance Rebalance Recommendation"
    }
    state_change = {
      name   = length("KarpenterStateChange-${var.name}") <= 64 ? "KarpenterStateChange-${var.name}" : format("%.55s-%.8s", "KarpenterStateChange-${var.name}", sha256("KarpenterStateChange-${var.name}"))
      source = "aws.ec2"
      type   = "EC2 Instance State-change Notification"
    }
    reservation = {
      name   = length("KarpenterReservation-${var.name}") <= 64 ? "KarpenterReservation-${var.name}" : format("%.55s-%.8s", "KarpenterReservation-${var.name}", sha256("KarpenterReservation-${var.name}"))
      source = "aws.ec2"
      type   = "EC2 Capacity Reservation Instance Interruption Warning"
    }
  }

  name = each.value.name

  event_pattern = jsonencode({
    source      = [each.value.source]
    detail-type = [each.value.type]
  })

  tags = local.tags
}

resource "aws_cloudwatch_event_target" "interruption" {
  for_each = aws_cloudwatch_event_rule.interruption

  rule      = each.value.name
  arn       = aws_sqs_queue.interruption.arn
  target_id = "KarpenterInterruptionQueue"
}

resource "aws_sqs_queue_policy" "interruption" {
  queue_url = aws_sqs_queue.interruption.url

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid    = "AcceptOwnRules"
        Effect = "Allow"
        Principal = {
          Service = "events.amazonaws.com"
        }
        Action   = "sqs:SendMessage"
        Resource = aws_sqs_queue.interruption.arn
        Condition = {
          ArnEquals = {
            "aws:SourceArn" = [for rule in aws_cloudwatch_event_rule.interruption : rule.arn]
          }
        }
      },
      {
        Sid       = "RequireTls"
        Effect    = "Deny"
        Principal = "*"
        Action    = "sqs:*"
        Resource  = aws_sqs_queue.interruption.arn
        Condition = {
          Bool = {
            "aws:SecureTransport" = "false"
          }
        }
      },
    ]
  })
}
