import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { karpctl, project } from '../../support/cli.js';
import { diffIn, POOL } from './support.js';

const config = (old: object, more: object = { default: {} }) => {
  const nodePools = {
    old: {
      ...POOL.spec.template.spec,
      nodeClassRef: { ...POOL.spec.template.spec.nodeClassRef, name: 'default' },
      ...old,
    },
    ...more,
  };
  return JSON.stringify({ name: 'demo', karpenter: { karpenter_resources: { values: [{ nodePools }] } } });
};
const render = (text: string) => karpctl(project({ 'karpctl.yaml': text }), ['render', '--stdout']);

test('a retired pool keeps its settings, with zero limits and a new template', async () => {
  const { stdout, stderr } = await render(config({ retire: true, annotations: { a: 'b' }, limits: { memory: '1Ti' } }));
  const { spec } = parseAllDocuments(stdout)
    .map((each) => each.toJS())
    .find(({ metadata }) => metadata.name === 'old');
  expect(spec.limits).toEqual({ cpu: '0', memory: '0' });
  expect(spec.template.metadata.annotations).toEqual({ a: 'b', 'karpctl/retired': 'true' });
  expect(stderr).not.toContain('retirement-blocked');
});

test('retiring drifts the nodes of that pool alone, and `retire: false` does nothing', async () => {
  const folder = project({
    'a.json': config({}),
    'b.json': config({ retire: true }),
    'c.json': config({ retire: false }),
  });
  const { impacts, pools } = await diffIn(folder, 'a.json', 'b.json');
  expect(impacts).toEqual({ default: 'none', old: 'all' });
  expect(pools[1].causes).toMatchObject([{ path: 'nodePools.old.retire', reason: expect.stringContaining('retired') }]);
  expect((await diffIn(folder, 'a.json', 'c.json')).changed).toBe(false);
});

test('a static pool cannot be retired', async () => {
  const result = await render(config({ retire: true, replicas: 3 }));
  expect(result).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('error[retired-static-pool]') });
});

test.each([
  [
    'its budgets allow no drift',
    config({ retire: true, disruption: { consolidateAfter: '0s', budgets: [{ nodes: '0', reasons: ['Drifted'] }] } }),
  ],
  ['no other pool is left', config({ retire: true }, { default: { enabled: false } })],
])('warns where %s', async (_, text) => {
  expect(await render(text)).toMatchObject({
    exitCode: 0,
    stderr: expect.stringContaining('warning[retirement-blocked]'),
  });
});

test('a new pool without a class is told what to write, and still counts as the one that takes over', async () => {
  const { stderr } = await render(
    config({ retire: true }, { default: { enabled: false }, next: { requirements: [] } }),
  );
  expect(stderr).toContain('Set it to {group: karpenter.k8s.aws, kind: EC2NodeClass, name: NAME}');
  expect(stderr).not.toContain('retirement-blocked');
});
