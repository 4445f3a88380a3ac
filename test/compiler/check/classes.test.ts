import { describe, expect, it } from 'vitest';
import { karpctl, project } from '../../support/cli.js';
import { withValues } from '../../support/render.js';
import { AL2023, brief, check, entries, indent, validate } from './support.js';

const NEWEST = '--karpenter-version=1.15';

const types = (names: string) =>
  `requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [${names}]}]`;
const disks = (list: string) => `blockDeviceMappings: [${list}]`;
const named = (name: string) => `amiSelectorTerms: [{name: ${name}}]`;
const SYSTEM = 'deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}';
const DATA = 'deviceName: /dev/xvdb, ebs: {volumeSize: 80Gi}';
const OWN_TERMS = 'eksDiscovery: false\nsecurityGroupSelectorTerms: [{id: sg-1}]';
const TO_AL2023 = 'amiFamily: AL2023\namiSelectorTerms: [{alias: al2023@v20250101}]';

describe('classes', () => {
  // The first line of the wrong class is the one to point at.
  it.each<[string, string, string, string?]>([
    ['warning max-pods-exceeds-addresses', 'kubelet: {maxPods: 18}', 'kubelet: {maxPods: 17}', types('t3.medium')],
    ['warning max-pods-exceeds-addresses', 'kubelet: {maxPods: 110}', 'kubelet: {maxPods: 110}\nipPrefixCount: 1'],
    [
      'warning max-pods-exceeds-addresses',
      `kubelet: {maxPods: 110, podsPerCore: 9}\n${AL2023}`,
      `kubelet: {maxPods: 110, podsPerCore: 8}\n${AL2023}`,
      types('t3.medium'),
    ],
    [
      'warning reservations-too-large',
      'kubelet: {kubeReserved: {memory: 2Gi}}',
      'kubelet: {kubeReserved: {memory: 1Gi}}',
      types('t3.small, m5.large'),
    ],
    [
      'error reservations-too-large',
      'kubelet: {systemReserved: {cpu: "2"}}',
      'kubelet: {systemReserved: {cpu: "1"}}',
      types('m5.large'),
    ],
    [
      'warning reservations-too-large',
      'kubelet: {systemReserved: {memory: 1Gi}}',
      'kubelet: {systemReserved: {memory: 10Mi}}',
      'requirements: [{key: karpenter.k8s.aws/instance-family, operator: In, values: [t3]}]',
    ],
    ['error reservations-too-large', disks('{deviceName: /dev/xvdb, ebs: {volumeSize: 1Gi}}'), disks(`{${DATA}}`)],
    [
      'note max-pods-exceeds-addresses',
      'kubelet: {maxPods: 110}',
      'kubelet: {maxPods: 20}',
      'startupTaints: [{key: node.cilium.io/agent-not-ready, effect: NoExecute}]',
    ],
    [
      'warning ami-family-mismatch',
      named('amazon-eks-node-*-1.32-*'),
      `${named('amazon-eks-node-*-1.32-*')}\namiFamily: AL2023\n${disks('')}`,
    ],
    ['warning ami-family-mismatch', named('ubuntu-eks/*'), named('corp-eks-*')],
    ['warning ami-family-mismatch', named('corp_al2023_1'), named('corp_bottlerocket_1')],
    ['error ami-family-mismatch', named('amazon-eks-gpu-node-1.32-*'), named('bottlerocket-aws-k8s-1.33-nvidia-*')],
    [
      'error unsupported-ami-family',
      `${named('amazon-eks-node-1.33-*')}\namiFamily: Custom\n${disks('')}`,
      `${named('amazon-eks-node-1.32-*')}\namiFamily: Custom\n${disks('')}`,
    ],
    [
      'warning small-root-volume',
      `amiFamily: Custom\n${named('amazon-eks-node-al2023-*-1.33-*')}`,
      `amiFamily: Custom\n${named('bottlerocket-aws-*-1.33-*')}`,
    ],
    [
      'warning small-root-volume',
      `${disks(`{${SYSTEM}}, {${DATA}, rootVolume: true}`)}\n${TO_AL2023}`,
      `${disks(`{${SYSTEM}}, {${DATA}, rootVolume: true}`)}\namiFamily: AL2023\n${named('corp-*')}`,
    ],
    [
      'warning bottlerocket-root-volume',
      disks(`{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}, rootVolume: true}, {${DATA}}`),
      disks(`{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}, {${DATA}}`),
    ],
    ['error undecodable-value', 'ipPrefixCount: 2147483648', 'ipPrefixCount: 2147483647'],
    ['warning small-root-volume', TO_AL2023, AL2023],
    [
      'warning small-root-volume',
      `${disks(`{${SYSTEM}}`)}\n${TO_AL2023}`,
      `${disks('{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}')}\n${TO_AL2023}`,
    ],
    [
      'warning bottlerocket-root-volume',
      disks(`{${SYSTEM}, rootVolume: true}, {${DATA}}`),
      disks(`{${SYSTEM}}, {${DATA}, rootVolume: true}`),
    ],
    [
      'error ami-family-mismatch',
      'amiSelectorTerms: [{name: amazon-eks-node-al2023-*-standard-1.33-*}]',
      'amiSelectorTerms: [{name: bottlerocket-aws-k8s-1.33-*}]',
    ],
    [
      'warning kms-key-permission',
      disks('{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi, encrypted: true, kmsKeyID: alias/own}}'),
      disks('{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi, encrypted: true, kmsKeyID: alias/aws/ebs}}'),
    ],
    [
      'warning mixed-selector-term',
      `subnetSelectorTerms: [{id: subnet-1, tags: {a: b}}, {id: subnet-2}]\n${OWN_TERMS}`,
      `subnetSelectorTerms: [{id: subnet-1}, {tags: {a: b}}]\n${OWN_TERMS}`,
    ],
  ])('%s: %j', async (expected, wrong, right, pool = '') => {
    expect(brief(await check({ pool, nodeClass: wrong }))).toEqual([`${expected} @ ${wrong.split('\n')[0]}`]);
    expect(await check({ pool, nodeClass: right })).toEqual([]);
  });

  it.each([
    ['kubernetesVersion: "1.33"', ['error']],
    ['kubernetesVersion: "1.32"', []],
    ['', ['note']],
  ])('judges AL2 under %j', async (config, severities) => {
    const found = await check({ nodeClass: AL2023.replaceAll('2023', '2') }, config);
    expect(found.map(({ severity, code }) => [severity, code])).toEqual(
      severities.map((each) => [each, 'unsupported-ami-family']),
    );
  });

  it('gives the defaults only the note on @latest, and a pinned class nothing', async () => {
    const run = async (values: string) => {
      const { stdout } = await karpctl(project(withValues(values)), [
        'validate',
        '--strict',
        '--format',
        'json',
        NEWEST,
      ]);
      return JSON.parse(stdout).diagnostics;
    };
    expect(await run('')).toMatchObject([{ severity: 'note', code: 'unpinned-ami' }]);
    expect(await run('ec2NodeClasses: {default: {amiSelectorTerms: [{alias: bottlerocket@v1.30.0}]}}')).toEqual([]);
  });

  it("notes a parameter that follows AWS's releases", async () => {
    const run = async (release: string) => {
      const nodeClass = `amiSelectorTerms: [{ssmParameter: /aws/service/bottlerocket/aws-k8s-1.33/x86_64/${release}/image_id}]`;
      const pool = 'requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64]}]';
      const { stdout } = await karpctl(project(withValues(entries({ pool, nodeClass }))), [
        'validate',
        '--format',
        'json',
        NEWEST,
      ]);
      return JSON.parse(stdout).diagnostics;
    };
    expect(await run('latest')).toMatchObject([{ severity: 'note', code: 'unpinned-ami', line: 6 }]);
    expect(await run('1.40.0')).toEqual([]);
  });

  it.each([
    ['us-east-1', 'error'],
    ['eu-west-1', 'warning'],
  ])('judges a KMS key in %s', async (region, severity) => {
    const nodeClass = disks(
      `{deviceName: /dev/xvda, ebs: {volumeSize: 4Gi, encrypted: true, kmsKeyID: "arn:aws:kms:${region}:111122223333:key/1"}}`,
    );
    expect(await check({ nodeClass }, 'region: eu-west-1')).toMatchObject([{ severity, code: 'kms-key-permission' }]);
  });

  it('sees variants, and reports what they share once', async () => {
    const setting = (name: string, maxPods: number) =>
      `  ${name}: {selectors: [{key: karpenter.k8s.aws/instance-family, values: [${name}]}], maxPods: ${maxPods}}`;
    const nodeClass = 'userData: |\n  [settings.kubernetes]\n  max-pods = 9';
    const values = `${entries({ nodeClass })}instanceTypeSettings:\n${setting('c5', 100)}\n${setting('m5', 20)}\n`;
    expect(brief(await validate(withValues(values), '--ignore', 'pool-split'))).toEqual([
      'warning bottlerocket-setting-overwritten @ max-pods = 9',
      `warning max-pods-exceeds-addresses @ ${setting('c5', 100).trim()}`,
    ]);
  });

  it('points at the flag that won', async () => {
    const flag = 'ec2NodeClasses.default.kubelet.maxPods=250';
    const found = await check({ nodeClass: 'kubelet: {maxPods: 20}' }, '', '--set', flag);
    expect(found).toMatchObject([{ at: `--set ${flag}`, object: 'EC2NodeClass/default' }]);
  });
});

describe('user data', () => {
  const FAMILIES = {
    Bottlerocket: '',
    AL2023,
    AL2: AL2023.replaceAll('2023', '2'),
    Windows: 'amiFamily: Windows2022\namiSelectorTerms: [{alias: windows2022@latest}]\nblockDeviceMappings: []\n',
  };
  const run = (family: keyof typeof FAMILIES, text: string, more = '') =>
    check({ nodeClass: `${FAMILIES[family]}${more}\nuserData: |\n${indent(text, 2)}` }, 'kubernetesVersion: "1.32"');
  const SCRIPT = '#!/bin/bash\necho hello';
  const CONFIG = 'apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n  kubelet:\n    flags: [--v=2]';
  const K8S = '[settings.kubernetes]\n';
  const mime = (type: string, content: string, end = '--B--') =>
    `MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary="B"\n\n--B\nContent-Type: ${type}\n\n${content}\n${end}`;
  const SHELL = 'text/x-shellscript';
  const NODE = 'application/node.eks.aws';

  it.each<[keyof typeof FAMILIES, string, string, string]>([
    ['Bottlerocket', 'error user-data-format @ #!/bin/bash', SCRIPT, `${K8S}kube-api-qps = 30`],
    [
      'Bottlerocket',
      'error user-data-format @ cloud-provider = aws',
      `${K8S}cloud-provider = aws`,
      `${K8S}cloud-provider = "aws"`,
    ],
    [
      'Bottlerocket',
      'warning bottlerocket-setting-dropped @ "kube-api-qp" = 3',
      `${K8S}"kube-api-qp" = 3`,
      '[settings.kernel]\nany = 3',
    ],
    [
      'Bottlerocket',
      'warning bottlerocket-setting-dropped @ [kubernetes]',
      '[kubernetes]\nevent-qps = 3',
      'settings.kubernetes.event-qps = 3',
    ],
    [
      'Bottlerocket',
      'warning bottlerocket-setting-overwritten @ max-pods = 9',
      `${K8S}event-qps = 1\nmax-pods = 9`,
      `${K8S}kube-reserved = {cpu = "1"}`,
    ],
    [
      'Bottlerocket',
      'error bottlerocket-setting-type @ a = 1',
      '[settings.kubernetes.node-labels]\na = 1',
      '[settings.kubernetes.node-labels]\na = "1"',
    ],
    ['AL2023', 'error user-data-format @ [settings.kubernetes]', `${K8S}max-pods = 9`, SCRIPT],
    [
      'AL2023',
      'error user-data-format @ #cloud-config',
      '#cloud-config\npackages: [jq]',
      mime('text/cloud-config', '#cloud-config\npackages: [jq]'),
    ],
    ['AL2023', 'error user-data-format @ --B', mime(SHELL, SCRIPT, ''), mime(SHELL, SCRIPT, '--B')],
    [
      'AL2023',
      'error user-data-format @ --B',
      mime(SHELL, SCRIPT).replace('"B"', '"C"'),
      mime(SHELL, SCRIPT).replace('"B"', 'B'),
    ],
    ['AL2023', 'error invalid-node-config @ kind: Nodeconfig', CONFIG.replace('NodeConfig', 'Nodeconfig'), CONFIG],
    [
      'AL2023',
      'error invalid-node-config @ flags: --v=2',
      mime(NODE, CONFIG.replace('[--v=2]', '--v=2')),
      mime(NODE, `---\n${CONFIG}`),
    ],
    ['AL2023', 'error invalid-node-config @ a: b: c', `${CONFIG}\n    a: b: c`, `${CONFIG}\n    other: c`],
    [
      'AL2023',
      'error invalid-node-config @ #!/bin/bash',
      '#!/bin/bash\necho step: one',
      '#!/bin/bash\nset -e\necho step: one',
    ],
    [
      'AL2023',
      'warning ignored-node-config-field @ maxPods: 9',
      `${CONFIG}\n    maxPods: 9`,
      `${CONFIG}\n    config: {cpuManagerPolicy: static}`,
    ],
    [
      'AL2023',
      'warning user-data-not-run @ /etc/eks/bootstrap.sh demo',
      `${SCRIPT}\n/etc/eks/bootstrap.sh demo`,
      `${SCRIPT}\n# /etc/eks/bootstrap.sh`,
    ],
    [
      'AL2',
      'error user-data-format @ apiVersion: node.eks.aws/v1alpha1',
      CONFIG,
      `${SCRIPT}\ncat <<EOF\n${CONFIG}\nEOF`,
    ],
    ['AL2', 'error user-data-format @ #!/bin/bash', mime(SHELL, SCRIPT).replace('\n\n#!', '\n#!'), mime(SHELL, SCRIPT)],
    [
      'AL2',
      'error user-data-too-large @ userData: |',
      `${SCRIPT}\n#${'x'.repeat(15_000)}`,
      `${SCRIPT}\n#${'x'.repeat(13_000)}`,
    ],
    [
      'Bottlerocket',
      'error user-data-too-large @ userData: |',
      `settings.motd = "${'x'.repeat(17_000)}"`,
      `#${'x'.repeat(17_000)}`,
    ],
    ['AL2023', 'error user-data-format @ --B', mime(SHELL, SCRIPT).replace(/^[^]*?\n\n/, ''), mime(SHELL, SCRIPT)],
    ['AL2023', 'warning user-data-not-run @ #!/bin/bash', `${CONFIG}\n---\n${SCRIPT}`, `---\n${CONFIG}\n---`],
    [
      'AL2023',
      'warning user-data-not-run @ #!/bin/bash',
      mime('text/x-shelscript', SCRIPT),
      mime('text/cloud-boothook', SCRIPT),
    ],
    ['AL2', 'warning user-data-not-run @ [settings.kubernetes]', mime(SHELL, K8S), mime(SHELL, `${SCRIPT}\n: ${K8S}`)],
    [
      'AL2023',
      'error invalid-node-config @ a: b: c',
      'spec:\n  a: b: c\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig',
      'spec: {}\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig',
    ],
    [
      'AL2023',
      'error invalid-node-config @ config: |',
      `${CONFIG}\n  containerd:\n    config: |\n      [plugins`,
      `${CONFIG}\n  containerd:\n    config: |\n      [plugins."io.containerd.grpc.v1.cri"]`,
    ],
    [
      'Bottlerocket',
      'warning bottlerocket-setting-dropped @ [settings.kubernets]',
      '[settings.kubernets]\na = 1',
      '[settings.kubelet-device-plugins]\na = 1',
    ],
    ['Windows', 'error user-data-format @ <powershell>', '<powershell>\nWrite-Host a\n</powershell>', 'Write-Host a'],
  ])('%s: %s', async (family, expected, wrong, right) => {
    expect(brief(await run(family, wrong))).toEqual([expected]);
    expect(await run(family, right)).toEqual([]);
  });

  it.each([
    ['{a = "b",\n  c = "d"}', true],
    ['{a = "b", }', true],
    ['{a = "b, }", c = "d"} # {', false],
    ['{a = [\n  "b",\n]}', false],
    ['{a = """\n{\n"""}', false],
  ])('knows whether Karpenter 1.12 refuses the inline table %j', async (table, isRefused) => {
    const text = `[settings.boot]\nkernel-parameters = ${table}`;
    const found = await check({ nodeClass: `userData: |\n${indent(text, 2)}` }, '', '--karpenter-version', '1.12');
    expect(brief(found)).toEqual(isRefused ? [`error user-data-format @ ${text.split('\n')[1]}`] : []);
  });

  it.each<[keyof typeof FAMILIES, string, string[]]>([
    ['Bottlerocket', K8S, ['user-data-format']],
    ['AL2023', SCRIPT, ['user-data-format']],
    ['AL2023', mime(SHELL, SCRIPT), ['user-data-format']],
    ['AL2023', CONFIG, []],
  ])('judges a file from Windows for %s: %j', async (family, text, withMark) => {
    const found = async (start: string) => {
      const files = {
        ...withValues(entries({ nodeClass: FAMILIES[family] })),
        data: start + `${text}\n`.replaceAll('\n', '\r\n'),
      };
      return (await validate(files, '--set-file', 'ec2NodeClasses.default.userData=data')).map(({ code }) => code);
    };
    expect(await found('')).toEqual([]);
    expect(await found('\uFEFF')).toEqual(withMark);
  });

  it("knows which Bottlerocket settings the class's kubelet replaces", async () => {
    const found = await run(
      'Bottlerocket',
      `${K8S}kube-reserved = {cpu = "1"}`,
      'kubelet: {kubeReserved: {memory: 1Gi}}',
    );
    expect(found).toMatchObject([{ code: 'bottlerocket-setting-overwritten' }]);
  });
});
