# Generated from src/emit/terraform by `npm run module`. Do not edit it.

resource "aws_iam_role" "node" {
  name                 = length("KarpenterNodeRole-${var.name}") <= 64 ? "KarpenterNodeRole-${var.name}" : format("%.55s-%.8s", "KarpenterNodeRole-${var.name}", sha256("KarpenterNodeRole-${var.name}"))
  description          = "The nodes that Karpenter launches"
  permissions_boundary = var.permissions_boundary

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect = "Allow"
        Principal = {
          Service = "ec2.${data.aws_partition.current.dns_suffix}"
        }
        Action = "sts:AssumeRole"
      },
    ]
  })

  tags = local.tags
}

resource "aws_iam_role_policy_attachment" "node_worker" {
  role       = aws_iam_role.node.name
  policy_arn = "arn:${local.partition}:iam::aws:policy/AmazonEKSWorkerNodePolicy"
}

resource "aws_iam_role_policy_attachment" "node_cni" {
  role       = aws_iam_role.node.name
  policy_arn = "arn:${local.partition}:iam::aws:policy/AmazonEKS_CNI_Policy"
}

resource "aws_iam_role_policy_attachment" "node_registry" {
  role       = aws_iam_role.node.name
  policy_arn = "arn:${local.partition}:iam::aws:policy/AmazonEC2ContainerRegistryPullOnly"
}

resource "aws_iam_role_policy_attachment" "node_ssm" {
  role       = aws_iam_role.node.name
  policy_arn = "arn:${local.partition}:iam::aws:policy/AmazonSSMManagedInstanceCore"
}

# Lets the nodes join the cluster.
resource "aws_eks_access_entry" "node" {
  cluster_name  = var.name
  type          = var.windows_nodes ? "EC2_WINDOWS" : "EC2_LINUX"
  principal_arn = aws_iam_role.node.arn

  tags = local.tags
}

resource "aws_iam_role" "controller" {
  name                 = length("KarpenterController-${var.name}") <= 64 ? "KarpenterController-${var.name}" : format("%.55s-%.8s", "KarpenterController-${var.name}", sha256("KarpenterController-${var.name}"))
  description          = "Karpenter's controller"
  permissions_boundary = var.permissions_boundary

  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Effect = "Allow"
        Principal = {
          Service = "pods.eks.amazonaws.com"
        }
        Action = ["sts:AssumeRole", "sts:TagSession"]
        Condition = {
          StringEquals = {
            "aws:RequestTag/eks-cluster-arn"            = "arn:${local.partition}:eks:${local.region}:${local.account_id}:cluster/${var.name}"
            "aws:RequestTag/kubernetes-namespace"       = var.namespace
            "aws:RequestTag/kubernetes-service-account" = var.service_account
          }
        }
      },
    ]
  })

  tags = local.tags
}

# Launches instances with this cluster's tags, and ends only those.
resource "aws_iam_policy" "node_lifecycle" {
  name = length("KarpenterNodeLifecycle-${var.name}") <= 128 ? "KarpenterNodeLifecycle-${var.name}" : format("%.119s-%.8s", "KarpenterNodeLifecycle-${var.name}", sha256("KarpenterNodeLifecycle-${var.name}"))

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid    = "UseLaunchInputs"
        Effect = "Allow"
        Action = ["ec2:CreateFleet", "ec2:RunInstances"]
        Resource = [
          "arn:${local.partition}:ec2:${local.region}::image/*",
          "arn:${local.partition}:ec2:${local.region}::snapshot/*",
          "arn:${local.partition}:ec2:${local.region}:*:security-group/*",
          "arn:${local.partition}:ec2:${local.region}:*:subnet/*",
          "arn:${local.partition}:ec2:${local.region}:*:capacity-reservation/*",
          "arn:${local.partition}:ec2:${local.region}:*:placement-group/*",
        ]
      },
      {
        Sid      = "UseOwnLaunchTemplates"
        Effect   = "Allow"
        Action   = ["ec2:CreateFleet", "ec2:RunInstances"]
        Resource = "arn:${local.partition}:ec2:${local.region}:*:launch-template/*"
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
          }
          StringLike = {
            "aws:ResourceTag/karpenter.sh/nodepool" = "*"
          }
        }
      },
      {
        Sid    = "CreateWithTags"
        Effect = "Allow"
        Action = ["ec2:CreateFleet", "ec2:RunInstances", "ec2:CreateLaunchTemplate"]
        Resource = [
          "arn:${local.partition}:ec2:${local.region}:*:fleet/*",
          "arn:${local.partition}:ec2:${local.region}:*:instance/*",
          "arn:${local.partition}:ec2:${local.region}:*:launch-template/*",
          "arn:${local.partition}:ec2:${local.region}:*:network-interface/*",
          "arn:${local.partition}:ec2:${local.region}:*:spot-instances-request/*",
          "arn:${local.partition}:ec2:${local.region}:*:volume/*",
        ]
        Condition = {
          StringEquals = {
            "aws:RequestTag/kubernetes.io/cluster/${var.name}" = "owned"
            "aws:RequestTag/eks:eks-cluster-name"              = var.name
          }
          StringLike = {
            "aws:RequestTag/karpenter.sh/nodepool" = "*"
          }
        }
      },
      {
        Sid    = "TagOnCreate"
        Effect = "Allow"
        Action = "ec2:CreateTags"
        Resource = [
          "arn:${local.partition}:ec2:${local.region}:*:fleet/*",
          "arn:${local.partition}:ec2:${local.region}:*:instance/*",
          "arn:${local.partition}:ec2:${local.region}:*:launch-template/*",
          "arn:${local.partition}:ec2:${local.region}:*:network-interface/*",
          "arn:${local.partition}:ec2:${local.region}:*:spot-instances-request/*",
          "arn:${local.partition}:ec2:${local.region}:*:volume/*",
        ]
        Condition = {
          StringEquals = {
            "aws:RequestTag/kubernetes.io/cluster/${var.name}" = "owned"
            "aws:RequestTag/eks:eks-cluster-name"              = var.name
            "ec2:CreateAction"                                 = ["CreateFleet", "CreateLaunchTemplate", "RunInstances"]
          }
          StringLike = {
            "aws:RequestTag/karpenter.sh/nodepool" = "*"
          }
        }
      },
      {
        Sid      = "TagOwnInstances"
        Effect   = "Allow"
        Action   = "ec2:CreateTags"
        Resource = "arn:${local.partition}:ec2:${local.region}:*:instance/*"
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
          }
          StringLike = {
            "aws:ResourceTag/karpenter.sh/nodepool" = "*"
          }
          StringEqualsIfExists = {
            "aws:RequestTag/eks:eks-cluster-name" = var.name
          }
          "ForAllValues:StringEquals" = {
            "aws:TagKeys" = ["Name", "eks:eks-cluster-name", "karpenter.sh/nodeclaim"]
          }
        }
      },
      {
        Sid    = "DeleteOwn"
        Effect = "Allow"
        Action = ["ec2:DeleteLaunchTemplate", "ec2:TerminateInstances"]
        Resource = [
          "arn:${local.partition}:ec2:${local.region}:*:instance/*",
          "arn:${local.partition}:ec2:${local.region}:*:launch-template/*",
        ]
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
          }
          StringLike = {
            "aws:ResourceTag/karpenter.sh/nodepool" = "*"
          }
        }
      },
      {
        Sid      = "RebootOwn"
        Effect   = "Allow"
        Action   = "ec2:RebootInstances"
        Resource = "arn:${local.partition}:ec2:${local.region}:*:instance/*"
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
          }
          StringLike = {
            "aws:ResourceTag/karpenter.sh/nodepool" = "*"
          }
        }
      },
    ]
  })

  tags = local.tags
}

resource "aws_iam_role_policy_attachment" "node_lifecycle" {
  role       = aws_iam_role.controller.name
  policy_arn = aws_iam_policy.node_lifecycle.arn
}

# Karpenter makes an instance profile for each EC2NodeClass that has a role.
resource "aws_iam_policy" "instance_profiles" {
  name = length("KarpenterInstanceProfiles-${var.name}") <= 128 ? "KarpenterInstanceProfiles-${var.name}" : format("%.119s-%.8s", "KarpenterInstanceProfiles-${var.name}", sha256("KarpenterInstanceProfiles-${var.name}"))

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid      = "CreateWithTags"
        Effect   = "Allow"
        Action   = "iam:CreateInstanceProfile"
        Resource = "arn:${local.partition}:iam::${local.account_id}:instance-profile/*"
        Condition = {
          StringEquals = {
            "aws:RequestTag/kubernetes.io/cluster/${var.name}" = "owned"
            "aws:RequestTag/eks:eks-cluster-name"              = var.name
            "aws:RequestTag/topology.kubernetes.io/region"     = local.region
          }
          StringLike = {
            "aws:RequestTag/karpenter.k8s.aws/ec2nodeclass" = "*"
          }
        }
      },
      {
        Sid      = "TagOwn"
        Effect   = "Allow"
        Action   = "iam:TagInstanceProfile"
        Resource = "arn:${local.partition}:iam::${local.account_id}:instance-profile/*"
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
            "aws:ResourceTag/topology.kubernetes.io/region"     = local.region
            "aws:RequestTag/kubernetes.io/cluster/${var.name}"  = "owned"
            "aws:RequestTag/eks:eks-cluster-name"               = var.name
            "aws:RequestTag/topology.kubernetes.io/region"      = local.region
          }
          StringLike = {
            "aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass" = "*"
            "aws:RequestTag/karpenter.k8s.aws/ec2nodeclass"  = "*"
          }
        }
      },
      {
        Sid    = "ChangeOwn"
        Effect = "Allow"
        Action = [
          "iam:AddRoleToInstanceProfile",
          "iam:DeleteInstanceProfile",
          "iam:RemoveRoleFromInstanceProfile",
        ]
        Resource = "arn:${local.partition}:iam::${local.account_id}:instance-profile/*"
        Condition = {
          StringEquals = {
            "aws:ResourceTag/kubernetes.io/cluster/${var.name}" = "owned"
            "aws:ResourceTag/topology.kubernetes.io/region"     = local.region
          }
          StringLike = {
            "aws:ResourceTag/karpenter.k8s.aws/ec2nodeclass" = "*"
          }
        }
      },
      {
        Sid      = "Read"
        Effect   = "Allow"
        Action   = "iam:GetInstanceProfile"
        Resource = "arn:${local.partition}:iam::${local.account_id}:instance-profile/*"
      },
      {
        Sid      = "List"
        Effect   = "Allow"
        Action   = "iam:ListInstanceProfiles"
        Resource = "*"
      },
    ]
  })

  tags = local.tags
}

resource "aws_iam_role_policy_attachment" "instance_profiles" {
  role       = aws_iam_role.controller.name
  policy_arn = aws_iam_policy.instance_profiles.arn
}

resource "aws_iam_policy" "discovery" {
  name = length("KarpenterDiscovery-${var.name}") <= 128 ? "KarpenterDiscovery-${var.name}" : format("%.119s-%.8s", "KarpenterDiscovery-${var.name}", sha256("KarpenterDiscovery-${var.name}"))

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid    = "DescribeRegion"
        Effect = "Allow"
        Action = [
          "ec2:DescribeCapacityReservations",
          "ec2:DescribeImages",
          "ec2:DescribeInstanceStatus",
          "ec2:DescribeInstanceTypeOfferings",
          "ec2:DescribeInstanceTypes",
          "ec2:DescribeInstances",
          "ec2:DescribeLaunchTemplates",
          "ec2:DescribePlacementGroups",
          "ec2:DescribeSecurityGroups",
          "ec2:DescribeSpotPriceHistory",
          "ec2:DescribeSubnets",
        ]
        Resource = "*"
        Condition = {
          StringEquals = {
            "aws:RequestedRegion" = local.region
          }
        }
      },
      {
        Sid      = "ReadPublicImageParameters"
        Effect   = "Allow"
        Action   = "ssm:GetParameter"
        Resource = "arn:${local.partition}:ssm:${local.region}::parameter/aws/service/*"
      },
      {
        Sid      = "ReadPrices"
        Effect   = "Allow"
        Action   = "pricing:GetProducts"
        Resource = "*"
      },
      {
        Sid      = "DescribeCluster"
        Effect   = "Allow"
        Action   = "eks:DescribeCluster"
        Resource = "arn:${local.partition}:eks:${local.region}:${local.account_id}:cluster/${var.name}"
      },
      {
        Sid      = "ReadZonalShifts"
        Effect   = "Allow"
        Action   = "arc-zonal-shift:GetManagedResource"
        Resource = "*"
        Condition = {
          StringEquals = {
            "arc-zonal-shift:ResourceIdentifier" = "arn:${local.partition}:eks:${local.region}:${local.account_id}:cluster/${var.name}"
          }
        }
      },
      {
        Sid      = "ReadInterruptions"
        Effect   = "Allow"
        Action   = ["sqs:DeleteMessage", "sqs:GetQueueUrl", "sqs:ReceiveMessage"]
        Resource = aws_sqs_queue.interruption.arn
      },
    ]
  })

  tags = local.tags
}

resource "aws_iam_role_policy_attachment" "discovery" {
  role       = aws_iam_role.controller.name
  policy_arn = aws_iam_policy.discovery.arn
}

locals {
  passed_role_arns = flatten([
    for name in distinct(concat([aws_iam_role.node.name], concat(local.class_roles, var.extra_node_roles))) : [
      "arn:${local.partition}:iam::${local.account_id}:role/${name}",
      "arn:${local.partition}:iam::${local.account_id}:role/*/${name}",
    ]
  ])
}

# What the EC2NodeClasses name. Role names are unique, so each pair of ARNs matches one role.
resource "aws_iam_policy" "node_classes" {
  name = length("KarpenterNodeClasses-${var.name}") <= 128 ? "KarpenterNodeClasses-${var.name}" : format("%.119s-%.8s", "KarpenterNodeClasses-${var.name}", sha256("KarpenterNodeClasses-${var.name}"))

  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [
      {
        Sid      = "PassNodeRoles"
        Effect   = "Allow"
        Action   = "iam:PassRole"
        Resource = local.passed_role_arns
        Condition = {
          StringEquals = {
            "iam:PassedToService" = ["ec2.amazonaws.com", "ec2.amazonaws.com.cn"]
          }
        }
      },
    ]
  })

  tags = local.tags

  lifecycle {
    precondition {
      condition     = length(jsonencode(local.passed_role_arns)) <= 5744
      error_message = "The classes name more roles than one IAM policy holds. `karpctl render` splits them over several."
    }
  }
}

resource "aws_iam_role_policy_attachment" "node_classes" {
  role       = aws_iam_role.controller.name
  policy_arn = aws_iam_policy.node_classes.arn
}

# EKS takes some seconds to spread a new association, and a pod that starts sooner gets no role.
resource "aws_eks_pod_identity_association" "controller" {
  cluster_name    = var.name
  namespace       = var.namespace
  role_arn        = aws_iam_role.controller.arn
  service_account = var.service_account

  tags = local.tags

  provisioner "local-exec" {
    command    = "sleep 15 || powershell -Command Start-Sleep 15"
    on_failure = continue
  }
}
