import { expect, it } from 'vitest';
import { brief, check, req } from './support.js';

const onM5 = (limits: string, types = 'm5.xlarge, m5.large') =>
  check({ pool: `requirements:\n${req('node.kubernetes.io/instance-type', types)}\nlimits:\n  ${limits}` });

// An m5.large has 2 vCPUs and 8 GiB, of which Karpenter counts 92.5%.
it.each([
  ['cpu: 1', 'cpu: 2'],
  ['cpu: 1999m', 'cpu: 0'],
  ['memory: 7Gi', 'memory: 7.5Gi'],
  ['memory: 1000', 'nvidia.com/gpu: 1'],
])('warns that no node fits within %s, and not within %s', async (low, enough) => {
  expect(brief(await onM5(low))).toEqual([`warning limit-below-one-node @ ${low}`]);
  expect(await onM5(enough, 'm5.large')).toEqual([]);
});

it('says that a bare amount of memory is bytes', async () => {
  expect(await onM5('memory: 1000')).toMatchObject([{ fix: expect.stringContaining('1000Gi') }]);
});

it('does not judge a limit where a newer type may fit within it', async () => {
  expect(await onM5('cpu: 1', 'm5.large, m9g.medium')).toMatchObject([{ code: 'newer-instance-type' }]);
});

it.each([
  ['cpus', 'cpu'],
  ['CPU', 'cpu'],
  ['gpu', 'nvidia.com/gpu'],
  ['mem', 'memory'],
  ['ephemeralStorage', 'ephemeral-storage'],
])('warns that the limit %s is not %s', async (key, meant) => {
  expect(await onM5(`${key}: 100`)).toMatchObject([{ code: 'misspelt-limit', fix: `Did you mean "${meant}"?` }]);
});

it.each(['nodes', 'hugepages-2Mi', 'example.com/gpu'])('takes %s for a resource', async (key) => {
  expect(await onM5(`${key}: 100`)).toEqual([]);
});
