import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatQuantity, parseQuantity } from '../../src/karpenter/quantity.js';
import { describeWith, startCluster } from './rig/index.js';

describeWith(['cluster'], 'quantities', () => {
  test('are written as the API server writes them', async () => {
    const cluster = await startCluster({ crds: false });
    const form =
      /^([1-9]\d{0,5}|[1-9]000|1024|(0|[1-9]\d{0,2})\.\d{0,1}[1-9]|0\.\d{3,11}1)([numkMGT]|[KMGT]i|e-?[1-9])?$/;
    // The server echoes a few spellings that are not canonical, such as 1.500 and 5.31e-1, so those are left out.
    const sampled = fc
      .sample(fc.stringMatching(form), { seed: 7, numRuns: 1000 })
      .filter((text) => !/\..*e/.test(text));
    const texts = ['9Ei', '0Gi', '1E', '.5', ...sampled];
    // An emptyDir's sizeLimit is a quantity that the server neither rounds nor bounds.
    const volumes = texts.map((sizeLimit, index) => ({ name: `v${index}`, emptyDir: { sizeLimit } }));
    const template = { spec: { containers: [{ name: 'a', image: 'a' }], volumes } };
    const stored = await cluster.must('POST', '/api/v1/namespaces/default/podtemplates', {
      metadata: { name: 'sizes' },
      template,
    });
    expect(texts.map((text) => [text, formatQuantity(parseQuantity(text)!)])).toEqual(
      texts.map((text, index) => [text, stored.template.spec.volumes[index].emptyDir.sizeLimit]),
    );
  });
});
