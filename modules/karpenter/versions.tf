# Generated from src/emit/terraform by `npm run module`. Do not edit it.

terraform {
  required_version = ">= 1.5, != 1.7.0, != 1.7.1"

  required_providers {
    aws = {
      source  = "hashicorp/aws"
      version = "~> 6.0"
    }
    helm = {
      source  = "hashicorp/helm"
      version = "~> 3.1, != 3.1.0"
    }
  }
}
