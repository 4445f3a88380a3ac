// The v1beta1 classes of the placement group design, which leave out all but their strategy.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findings, rendered } from '../support/render.js';
import { describeWith, SHARED } from './rig/index.js';

const CONFIG = 'name: demo\nresources: [classes.yaml]\n';
const NAMES = ['example-cluster', 'example-spread', 'example-partition', 'example-existing'];
const ALIAS = [{ alias: 'al2023@v20250915' }];
const IDS = [{ id: 'ami-0a' }];

function examples() {
  const text = /```yaml\n(.*?)```/s.exec(readFileSync(join(SHARED, 'specs', 'placement-groups.md'), 'utf8'))![1];
  return { all: text, valid: text.slice(0, text.lastIndexOf('---')) };
}

describeWith(['shared'], 'the examples of placement strategies', () => {
  const images = [
    [{ amiSelectorTerms: ALIAS }, undefined, ALIAS],
    [{ amiSelectorTerms: IDS }, 'Custom', IDS],
    [{ amiFamily: 'AL2023' }, undefined, [{ alias: 'al2023@latest' }]],
    [{ amiFamily: 'AL2023', amiSelectorTerms: IDS }, 'AL2023', IDS],
  ] as const;

  it.each(images)('render with %j from the document or from values', async (image, family, terms) => {
    const given = { role: 'nodes', ...image };
    const lines = Object.entries(given).map(([key, value]) => `  ${key}: ${JSON.stringify(value)}`);
    const { valid } = examples();
    const values = JSON.stringify({ ec2NodeClasses: Object.fromEntries(NAMES.map((name) => [name, given])) });
    for (const objects of [
      await rendered({ 'karpctl.yaml': CONFIG, 'classes.yaml': valid.replaceAll('  # ...', lines.join('\n')) }),
      await rendered({ 'karpctl.yaml': CONFIG, 'classes.yaml': valid, 'v.json': values }, '-f', 'v.json'),
    ]) {
      const specs = NAMES.map((name) => objects[`EC2NodeClass/${name}`].spec);
      expect(specs.map((spec) => [spec.amiFamily, spec.amiSelectorTerms])).toEqual(NAMES.map(() => [family, terms]));
      expect(specs.map((spec) => spec.placementGroupSelector)).toEqual([
        ...NAMES.slice(0, 3).map((name) => ({ name: expect.stringContaining(`demo-${name}-`) })),
        { id: 'pg-deadbeefdeadbeef' },
      ]);
    }
  });

  it('refuse two strategies at their own lines, even while the images are missing', async () => {
    const { all } = examples();
    const strategy = all.slice(0, all.lastIndexOf('placementStrategy')).split('\n').length;
    const lines = (await findings({ 'karpctl.yaml': CONFIG, 'classes.yaml': all }))
      .filter((finding) => finding.startsWith('error conflicting-fields classes.yaml'))
      .map((finding) => Number(finding.split(':')[1]));
    expect(lines).toHaveLength(1);
    expect(lines[0]).toBeGreaterThanOrEqual(strategy);
  });
});
