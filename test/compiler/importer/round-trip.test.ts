// KARPCTL_TEST_SEED and KARPCTL_TEST_TRIES widen the search.

import { expect, it } from 'vitest';
import { writeYaml } from '../../../src/formats/helm-values/yaml/write.js';
import { karpctl, project } from '../../support/cli.js';
import { objectsIn } from '../../support/render.js';
import { Random } from '../../formats/helm-values/generate.js';
import { manifests } from './generate.js';

const SEED = Number(process.env.KARPCTL_TEST_SEED ?? 1);
const TRIES = Number(process.env.KARPCTL_TEST_TRIES ?? 60);

it('import, then render, gives back generated manifests, and diff sees no change', { timeout: 600_000 }, async () => {
  const random = new Random(SEED);
  for (let round = 0; round < TRIES; round++) {
    const text = manifests(random)
      .map((object) => writeYaml(object))
      .join('---\n');
    const folder = project({ 'in.yaml': text });
    const run = async (...args: string[]) => {
      const { exitCode, stdout, stderr } = await karpctl(folder, args);
      expect(exitCode, `${stderr}\n${text}`).toBe(0);
      return stdout;
    };
    await run('import', 'in.yaml', '-o', 'out', '--name', 'demo');
    const written = objectsIn(text);
    const rendered = objectsIn(await run('render', 'out', '--stdout', '--helm', random.pick(['3', '4'])));
    expect(Object.keys(rendered).sort(), text).toEqual(Object.keys(written).sort());
    for (const [id, { spec, metadata }] of Object.entries(written)) {
      expect(rendered[id].spec, text).toEqual(spec);
      expect(rendered[id].metadata.annotations ?? {}, text).toEqual(metadata.annotations ?? {});
      expect(rendered[id].metadata.labels ?? {}, text).toMatchObject(metadata.labels ?? {});
    }
    const { pools } = JSON.parse(await run('diff', 'in.yaml', 'out', '--format', 'json'));
    const names = Object.values(written).flatMap(({ kind, metadata }) => (kind === 'NodePool' ? metadata.name : []));
    expect(pools.map(({ name, impact }: Record<string, string>) => `${name} ${impact}`).sort(), text).toEqual(
      names.map((name) => `${name} none`).sort(),
    );
  }
});
