import { describe, expect, it } from 'vitest';
import { findings, rendered, withValues } from '../../support/render.js';

const LOOSE = `nodePools:
  other:
    providerRef: {name: default}
    requirements:
      - {key: karpenter.k8s.aws/instance-category, operator: In, values: '["t"]'}
      - {key: karpenter.k8s.aws/instance-cpu, operator: In, values: [4]}
    limits:
      resources: {cpu: 100}
  short:
    nodeClassRef: {name: default}
    requirements: []
ec2NodeClasses:
  default:
    amiFamily: bottlerocket
`;

describe('forms whose meaning is certain', () => {
  it('are read', async () => {
    const objects = await rendered(withValues(LOOSE));
    const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
    const { template, limits } = objects['NodePool/other'].spec;
    expect(template.spec.nodeClassRef).toEqual(nodeClassRef);
    expect(template.spec.requirements.map(({ values }: { values: unknown }) => values)).toEqual([['t'], ['4']]);
    expect(limits).toEqual({ cpu: 100 });
    expect(objects['NodePool/short'].spec.template.spec.nodeClassRef).toEqual(nodeClassRef);
    expect(objects['EC2NodeClass/default'].spec.amiFamily).toBe('Bottlerocket');
  });

  it('each get a warning at their line', async () => {
    expect(await findings(withValues(LOOSE), '--ignore', 'shadowed-pool')).toEqual([
      'warning provider-ref values.yaml:3',
      'warning json-list-in-text values.yaml:5',
      'warning number-for-text values.yaml:6',
      'warning limits-resources values.yaml:8',
      'warning short-node-class-ref values.yaml:10',
      'warning ami-family-case values.yaml:14',
    ]);
  });

  it('are errors under --schema-only', async () => {
    const found = await findings(withValues(LOOSE), '--schema-only');
    expect(found.every((each) => each.startsWith('error'))).toBe(true);
    for (const line of [3, 5, 6, 8, 10, 14]) expect(found.join('\n') + '\n').toContain(`values.yaml:${line}\n`);
  });

  it("include a taint's empty value", async () => {
    const files = withValues('nodePools: {default: {taints: [{key: a, value: "", effect: NoSchedule}]}}');
    expect(await findings(files)).toEqual(['warning empty-taint-value values.yaml:1']);
    expect((await rendered(files))['NodePool/default'].spec.template.spec.taints).toEqual([
      { key: 'a', effect: 'NoSchedule' },
    ]);
  });

  it("win over the chart's defaults", async () => {
    const objects = await rendered(withValues('nodePools: {default: {limits: {resources: {cpu: 8}}}}'));
    expect(objects['NodePool/default'].spec.limits).toEqual({ cpu: 8, memory: '4000Gi' });
  });
});

describe('forms whose meaning is not certain', () => {
  it.each([
    ['a boolean for text', 'ec2NodeClasses: {default: {role: n}}', 'wrong-type'],
    ['a number that lost its leading zero', 'ec2NodeClasses: {default: {tags: {a: 012345678901}}}', 'number-for-text'],
    ['an octal number', 'nodePools: {default: {labels: {mode: 0644}}}', 'number-for-text'],
    ['a number that lost its last zero', 'nodePools: {default: {labels: {version: 1.10}}}', 'number-for-text'],
    ['two limits', 'nodePools: {default: {limits: {cpu: 100, resources: {cpu: 200}}}}', 'limits-resources'],
    ['two classes', 'nodePools: {default: {providerRef: {name: default}, nodeClassRef: {name: b}}}', 'provider-ref'],
    ['text that is no JSON list', 'nodePools: {default: {taints: "[a"}}', 'wrong-type'],
    ['a misspelt key', 'nodePools: {default: {limts: {cpu: 1}}}', 'unknown-field'],
    ['a misspelt key of a disabled entry', 'nodePools: {off-for-now: {enabled: false, limts: {}}}', 'unknown-field'],
    ['a misspelt top-level key', 'nodepools: {}', 'unknown-field'],
  ])('refuses %s', async (_, values, code) => {
    expect(await findings(withValues(values))).toEqual([`error ${code} values.yaml:1`]);
  });

  it('reports all of them in one run', async () => {
    const values =
      'nodePools:\n  default:\n    limts: {}\n    weight: 500\nec2NodeClasses:\n  default:\n    role: no\n';
    expect(await findings(withValues(values))).toEqual([
      'error unknown-field values.yaml:3',
      'error invalid-value values.yaml:4',
      'error wrong-type values.yaml:7',
    ]);
  });
});
