apiVersion: v2
name: karpenter-resources
description: A plain chart, as platform teams write them
version: 1.0.0
