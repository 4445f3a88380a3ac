// Terraform in each form that karpctl reads. test/e2e/terraform-forms.test.ts gives the same files to Terraform.

export const pool = (name: string, more = '') => `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: "${name}"}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: otter}
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]
${more}`;

export const nodeClass = ({ role = 'otter-node', alias = 'al2023@v20260101', name = 'otter', more = '' } = {}) =>
  `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: ${name}}
spec:
  role: ${role}
  amiSelectorTerms:
    - alias: ${alias}
  subnetSelectorTerms: [{tags: {pond: north}}]
  securityGroupSelectorTerms: [{tags: {pond: north}}]
${more}`;

/** The manifest starts on the line after `more` and `yaml_body`. */
export const heredoc = (name: string, body: string, more = '') =>
  `resource "kubectl_manifest" "${name}" {\n${more && `${more}\n`}yaml_body = <<-Y\n${body.trimEnd()}\nY\n}\n`;

const poolObject = (name: string, limit: string) => `{
    apiVersion = "karpenter.sh/v1"
    kind       = "NodePool"
    metadata   = { name = ${name} }
    spec = {
      limits = { cpu = ${limit} }
      weight = null
      template = { spec = {
        nodeClassRef = { group = "karpenter.k8s.aws", kind = "EC2NodeClass", name = "otter" }
        requirements = [{ key = "kubernetes.io/arch", operator = "In", values = ["amd64"] }]
      } }
    }
  }`;

export const FORMS = {
  'heredoc.tf': heredoc('class', nodeClass({ role: '${local.role}' })) + 'locals {\nrole = "${var.team}-node"\n}\n',
  'variables.tf': 'variable "team" {}\nvariable "cpu" {\ntype = number\ndefault = 8\n}\n',
  'terraform.tfvars': 'team = "pond"\n',
  'count.tf': heredoc('counted', pool('count-${count.index}'), 'count = 2'),
  'template.tf': `resource "kubectl_manifest" "templated" {
  for_each  = { small = 4, large = 64 }
  yaml_body = templatefile("\${path.module}/pool.tftpl", { name = each.key, cpu = each.value, teams = ["a", "b"] })
}
resource "kubectl_manifest" "plain" {
  yaml_body = file("plain.yaml")
}
`,
  'pool.tftpl': pool(
    '${name}',
    '    metadata:\n      labels:\n%{ for t in teams ~}\n        ${t}: "on"\n%{ endfor ~}\n  limits: {cpu: ${cpu}}\n',
  ),
  'plain.yaml': pool('file'),
  'encoded.tf': `resource "kubectl_manifest" "encoded" {\n  yaml_body = yamlencode(${poolObject('"encoded"', 'var.cpu').replace('weight = null', '')})\n}\n`,
  'object.tf': `resource "kubernetes_manifest" "object" {\n  manifest = ${poolObject('"object"', '"16"')}\n}
resource "kubernetes_manifest" "decoded" {
  manifest = yamldecode(templatefile("decoded.yaml", { name = "decoded" }))
}
`,
  'decoded.yaml': pool('${name}'),
  'documents.tf': `data "kubectl_path_documents" "pools" {
  pattern = "\${path.module}/manifests/*.yaml"
  vars    = { team = var.team }
}
resource "kubectl_manifest" "by_path" {
  for_each  = toset(data.kubectl_path_documents.pools.documents)
  yaml_body = each.value
}
data "kubectl_file_documents" "pools" {
  content = file("two.yaml")
}
resource "kubectl_manifest" "by_file" {
  for_each  = data.kubectl_file_documents.pools.manifests
  yaml_body = each.value
}
`,
  'manifests/pools.yaml': `---\n${pool('${team}-1')}---\n# nothing\n---\n${pool('${team}-2')}`,
  'two.yaml': `${pool('first')}---\n${pool('second')}`,
  'child.tf': 'module "team" {\nsource = "./team"\nfor_each = toset(["x", "y"])\nname = "${var.team}-${each.key}"\n}\n',
  'team/main.tf': `variable "name" {}
variable "cpu" { default = 2 }
resource "kubectl_manifest" "pool" {
  yaml_body = templatefile("\${path.module}/pool.yaml", { name = var.name, cpu = var.cpu })
}
`,
  'team/pool.yaml': pool('${name}', '  limits: {cpu: ${cpu}}\n'),
};
