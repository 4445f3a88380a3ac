// `validate --schema-only` reads a file as kubectl does, so the two agree on whole files and not just on objects.

import { expect, test } from 'vitest';
import { describeWith, sandbox, startCluster } from './rig/index.js';

const pool = (spec = '', metadata = '{name: web}') => `apiVersion: karpenter.sh/v1
kind: NodePool
metadata: ${metadata}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: []
  ${spec}
`;
const listOf = (kind: string, apiVersion: string, item: string) =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nitems:\n- ${item.replaceAll('\n', '\n  ')}`;
const json = (fields: string) =>
  `{"apiVersion": "karpenter.sh/v1alpha1", "kind": "NodeOverlay", "metadata": {"name": "a"}, "spec": {"requirements": [], ${fields}}}`;

const FILES: Record<string, string> = {
  'plain.yaml': pool(),
  'crlf-bom.yaml': `\uFEFF${pool().replaceAll('\n', '\r\n')}`,
  'empty-documents.yaml': `---\n# nothing\n---\n${pool()}---\n`,
  'second-is-wrong.yaml': `${pool()}---\n${pool('weight: 0', '{name: other}')}`,
  'duplicate-good-last.yaml': pool('weight: 0\n  weight: 1'),
  'duplicate-bad-last.yaml': pool('weight: 1\n  weight: 0'),
  'duplicate-label.yaml': pool('', '{name: web, labels: {a: b, a: c}}'),
  'duplicate-good-last.json': json('"weight": 0, "weight": 1'),
  'duplicate-bad-last.json': json('"weight": 1, "weight": 0'),
  'whole-float.yaml': pool('weight: 1.0'),
  'whole-float.json': json('"weight": 1.0'),
  'escapes.json': json('"weight": 1').replace('"a"', String.raw`"a", "annotations": {"a\/b": "\ud83d\ude00"}`),
  'escapes.yaml': pool('', String.raw`{name: web, annotations: {a: "\ud83d\ude00"}}`),
  'stream.json': `${json('"weight": 1')}\n${json('"weight": 2').replace('"a"', '"b"')}\n`,
  'stream-wrong.json': `${json('"weight": 1')}\n${json('"weight": 0').replace('"a"', '"b"')}\n`,
  'octal.yaml': pool('weight: 0144'),
  'exponent.yaml': pool('limits: {cpu: 1e3}'),
  'largest-int64.yaml': pool('limits: {cpu: 9223372036854775807}'),
  'past-int64.yaml': pool('limits: {cpu: 9223372036854775808}'),
  'boolean-label.yaml': pool('', '{name: web, labels: {spot: yes}}'),
  'boolean-key.yaml': pool('', '{name: web, labels: {on: a, 1: b}}'),
  'date-label.yaml': pool('', '{name: web, labels: {since: 2025-01-31}}'),
  'null-label.yaml': pool('', '{name: web, labels: {a: ~}}'),
  'number-name.yaml': pool('', '{name: 1}'),
  'number-namespace.yaml': pool('', '{name: web, namespace: 1}'),
  'merge-key.yaml': pool('<<: {weight: 101}'),
  'list.yaml': listOf('List', 'v1', pool()),
  'list-wrong.yaml': listOf('List', 'v1', pool('weight: 0')),
  'typed-list.yaml': listOf('NodePoolList', 'karpenter.sh/v1', pool()),
  'typed-list-bare-items.yaml': listOf('NodePoolList', 'karpenter.sh/v1', pool().replace(/^.*\n.*\n/, '')),
  'typed-list-bare-wrong.yaml': listOf('NodePoolList', 'karpenter.sh/v1', pool('weight: 0').replace(/^.*\n.*\n/, '')),
  'misspelt-kind.yaml': pool().replace('NodePool', 'Nodepool'),
  'unserved-version.yaml': pool().replace('/v1', '/v1beta1'),
  'no-version.yaml': pool().replace(/^.*\n/, ''),
  'no-kind.yaml': pool().replace('kind: NodePool\n', ''),
  'misspelt-api-key.yaml': pool().replace('apiVersion', 'apiversion'),
  'beside-other-kinds.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n---\n${pool()}`,
};

describeWith(['cluster', 'crds', 'kubectl'], 'validate --schema-only', () => {
  test('passes the files that kubectl can create under strict validation, and no others', async () => {
    const box = sandbox(FILES, await startCluster());
    const verdicts = { kubectl: {} as Record<string, boolean>, karpctl: {} as Record<string, boolean> };
    for (const name of Object.keys(FILES)) {
      const [theirs, ours] = await Promise.all([
        box.run('kubectl', ['create', '--dry-run=server', '--validate=strict', '-f', name], { reject: false }),
        box.karpctl(['validate', '--schema-only', name]),
      ]);
      verdicts.kubectl[name] = theirs.exitCode === 0;
      verdicts.karpctl[name] = ours.exitCode === 0;
    }
    expect(verdicts.kubectl).toMatchObject({ 'plain.yaml': true, 'second-is-wrong.yaml': false });
    expect(verdicts.karpctl).toEqual(verdicts.kubectl);
  });
});
