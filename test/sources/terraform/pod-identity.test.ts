import { describe, expect, test } from 'vitest';
import { project } from '../../support/cli.js';
import { validated } from '../support.js';
import { heredoc, nodeClass } from './examples.js';

const ELSEWHERE = 'karpenter';

async function problems({
  name = 'karpenter',
  namespace = 'kube-system',
  roles = '',
  major = 21,
  values = '{}',
  beside = '',
}) {
  const main = `resource "helm_release" "controller" {
  name       = "${name}"
  namespace  = "${namespace}"
  repository = "oci://public.ecr.aws/karpenter"
  chart      = "karpenter"
  version    = "1.14.1"
  values     = [yamlencode({ settings = { clusterName = "demo" } }), yamlencode(${values})]
}
module "roles" {
  source  = "terraform-aws-modules/eks/aws//modules/karpenter"
  version = "~> ${major}.0"
  ${roles}
}
${beside}
${heredoc('c', nodeClass())}`;
  return (await validated(project({ 'main.tf': main }), '.')).problems;
}

describe("the sub-module's Pod Identity association", () => {
  test.each([
    [{ namespace: ELSEWHERE }, 3, 'namespace = "karpenter"'],
    [
      { namespace: ELSEWHERE, major: 20, roles: 'create_pod_identity_association = true' },
      3,
      'namespace = "karpenter"',
    ],
    [{ name: 'scaler' }, 2, 'service_account = "scaler-karpenter"'],
    [{ values: '{ serviceAccount = { name = "own" } }' }, 2, 'service_account = "own"'],
    [{ roles: 'service_account = "other"' }, 2, 'service_account = "karpenter"'],
  ])('misses the controller with %j', async (given, line, cure) => {
    expect(await problems(given)).toMatchObject([
      { code: 'pod-identity-mismatch', line, fix: `Set ${cure} in module.roles.` },
    ]);
  });

  test.each([
    {},
    { namespace: ELSEWHERE, roles: 'namespace = "karpenter"' },
    { namespace: ELSEWHERE, roles: 'namespace = kubernetes_namespace.own.id' },
    { namespace: ELSEWHERE, roles: 'create_pod_identity_association = false' },
    { namespace: ELSEWHERE, roles: 'count = 0' },
    { namespace: ELSEWHERE, roles: 'count = "many"' },
    { namespace: ELSEWHERE, roles: 'namespace = bcrypt("a")' },
    { namespace: ELSEWHERE, major: 20 },
    { namespace: ELSEWHERE, beside: 'resource "aws_eks_pod_identity_association" "own" {}' },
    { namespace: ELSEWHERE, values: '{ serviceAccount = { annotations = { "eks.amazonaws.com/role-arn" = "arn" } } }' },
    { name: 'scaler', values: '{ fullnameOverride = "karpenter" }' },
    { name: 'scaler', values: '{ serviceAccount = { name = module.roles.service_account } }' },
  ])('is not blamed with %j', async (given) => {
    expect(await problems(given)).toEqual([]);
  });
});
