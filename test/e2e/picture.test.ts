// The README's picture is the output of a real plan, on the tutorial's cluster. `npm run picture` draws it again.

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/cli.js';
import { TUTORIAL_CLUSTER } from '../support/tutorial.js';
import { POOLS_ONLY, startStack } from './deploy/stack.js';
import { describeWith, type Json } from './rig/index.js';
import { useWarmProvider } from './rig/warm-provider.js';

const COLUMNS = 100;
const COLOURS: [RegExp, string][] = [
  [/^\$ |^ +\+ /, '#7ee787'],
  [/^ +(stranded:|- )/, '#ff9a92'],
  [/^ +(~ |\S+: \d+ of \d+ nodes)/, '#f0c674'],
];

function terminal(text: string) {
  const escaped = (row: string) => row.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
  const rows = text.split('\n').flatMap((line) => {
    const colour = COLOURS.find(([pattern]) => pattern.test(line))?.[1] ?? '#e6edf3';
    const parts = line.match(new RegExp(`.{1,${COLUMNS}}(?: |$)`, 'g')) ?? [''];
    return parts.map((part, index) => ({ colour, row: (index > 0 ? '      ' : '') + part.trimEnd() }));
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="880" height="${rows.length * 18 + 24}" font-family="monospace" font-size="13">`,
    '<rect width="100%" height="100%" rx="6" fill="#161b22"/>',
    ...rows.map(
      ({ colour, row }, index) =>
        `<text x="16" y="${index * 18 + 26}" fill="${colour}" xml:space="preserve">${escaped(row)}</text>`,
    ),
    '</svg>\n',
  ].join('\n');
}

describeWith(['terraform', 'cluster', 'crds', 'aws'], 'plan', () => {
  test("rehearses a narrowed pool on the live cluster, as the README's picture shows", async () => {
    const example = readFileSync(`${ROOT}/examples/tutorial/karpctl.yaml`, 'utf8');
    const valuesOf = (text: string) => ({ nodePools: parse(text).karpenter.karpenter_resources.values[0].nodePools });
    const stack = await startStack({ values: valuesOf(example), terraform: POOLS_ONLY }, { crds: undefined });
    await useWarmProvider(stack.box);
    await stack.apply('--no-wait');
    await stack.cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'shop' } });
    await stack.cluster.apply({
      apiVersion: 'v1',
      kind: 'ServiceAccount',
      metadata: { name: 'default', namespace: 'shop' },
    });
    for (const object of TUTORIAL_CLUSTER as Json[]) {
      const ownerReferences = object.metadata.ownerReferences?.map((owner: Json) => ({ ...owner, uid: owner.name }));
      const applied = await stack.cluster.apply({ ...object, metadata: { ...object.metadata, ownerReferences } });
      if (object.kind !== 'NodeClaim') continue;
      // The server sets the time of creation, and each launch took a minute from then.
      const lastTransitionTime = new Date(Date.parse(applied.metadata.creationTimestamp) + 60_000).toISOString();
      const conditions = object.status.conditions.map((condition: Json) => ({ ...condition, lastTransitionTime }));
      await stack.cluster.apply({ ...object, status: { conditions } });
    }
    stack.configure({ values: valuesOf(example.replace('[m5, r5]', '[m6a]')) });

    const { stdout } = await stack.karpctl(['plan']);
    expect(stdout).toMatch(/stranded: shop\/db-1/);
    await expect(terminal(`$ karpctl plan\n${stdout.trimEnd()}`)).toMatchFileSnapshot(`${ROOT}/docs/plan.svg`);
  });
});
