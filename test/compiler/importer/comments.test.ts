import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { karpctl, project } from '../../support/cli.js';

const CLASS = `apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: plum}
spec:
  role: orchard-nodes # Made by the network team.
  amiSelectorTerms: [{alias: al2023@v20250915}]
  subnetSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
  securityGroupSelectorTerms: [{tags: {karpenter.sh/discovery: orchard}}]
  tags: {note: "no # comment"}
  userData: |
    #!/bin/bash
    # Part of the script.
    echo up
`;

const POOL = `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: pear}
spec:
  weight: 5 # Below the spot pool.
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: plum}
      # Why this pool exists,
      #
      # in {{two}} parts.
      requirements:
        # Cheaper.
        - key: kubernetes.io/arch
          operator: In
          values:
            - arm64 # Graviton.
`;

async function imported(name: string, text: string) {
  const folder = project({ [name]: text });
  const { exitCode, stderr } = await karpctl(folder, ['import', name, '-o', 'out']);
  expect(exitCode, stderr).toBe(0);
  const config = readFileSync(join(folder, 'out/karpctl.yaml'), 'utf8').replace(/^ +/gm, '');
  return { folder, config };
}

test.each(['\n', '\r\n'])('import keeps each comment by its field, with the line end %j', async (end) => {
  const other = '# Of another object.\napiVersion: v1\nkind: Namespace\nmetadata: {name: a} # Its name.\n';
  const head = '# yaml-language-server: $schema=a.json\n# The file.\n';
  const text = [head, CLASS, other, `# The pool.\n${POOL}# limits: later\n`].join('---\n');
  const { folder, config } = await imported('all.yaml', text.replaceAll('\n', end));
  expect(config).toContain('# The file.\n# Made by the network team.\nplum:');
  expect(config).toContain('# The pool.\n# limits: later\npear:');
  expect(config).toContain('weight: 5 # Below the spot pool.\n');
  expect(config).toContain('# Why this pool exists,\n#\n# in {{two}} parts.\nrequirements:\n# Cheaper.\n- key:');
  expect(config).toContain('- arm64 # Graviton.\n');
  expect(config.match(/Part of the script|# comment/g)).toHaveLength(2);
  expect(config).not.toMatch(/another object|Its name|language-server/);
  expect((await karpctl(folder, ['validate', 'out'])).stdout).not.toContain('access entry');
});

test('import keeps the comments of a heredoc and of its resource', async () => {
  const resource = (name: string, body: string) =>
    `# The ${name}.\nresource "kubectl_manifest" "${name}" {\n  yaml_body = <<-YAML\n${body.replace(/^(?=.)/gm, '    ')}  YAML\n}\n\n`;
  const { config } = await imported(
    'main.tf',
    `# A queue.\nresource "aws_sqs_queue" "a" {}\n\n${resource('class', CLASS)}${resource('pool', POOL)}`,
  );
  expect(config).toContain('# The pool.\npear:');
  expect(config).toContain('# Cheaper.\n- key:');
  expect(config).not.toContain('A queue');
});
