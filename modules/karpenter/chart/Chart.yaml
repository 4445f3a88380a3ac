apiVersion: v2
name: karpenter-resources
description: "Karpenter's NodePools and EC2NodeClasses"
type: application
version: 1.0.0
