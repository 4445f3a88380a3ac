import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { parse, stringify } from 'yaml';
import { nodeClass, pool } from '../karpenter/schema/objects.js';
import { karpctl, project } from '../support/cli.js';

const asListed = (object: { metadata: object }) => ({
  ...object,
  metadata: {
    ...object.metadata,
    resourceVersion: '412',
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': `${JSON.stringify(object)}\n` },
  },
});

it.each([
  ['a script', '#!/bin/sh\necho "${name} $HOME"\n'],
  ['other text', '#cloud-config\nruncmd: [\'echo "${name} $HOME"\']\n'],
])("imports %s in a cluster's user data as it is, from YAML and from JSON", async (_, userData) => {
  const items = [nodeClass({ 'spec.userData': userData }), pool({ 'T.nodeClassRef.name': 'web' })].map(asListed);
  const list = { apiVersion: 'v1', kind: 'List', items };
  const folder = project({ 'live.yaml': stringify(list), 'live.json': JSON.stringify(list, null, 4) });
  for (const file of ['live.yaml', 'live.json']) {
    const { exitCode, stderr } = await karpctl(folder, ['import', file, '--name', 'demo', '-o', 'out', '--force']);
    expect(exitCode, stderr).toBe(0);
    const config = parse(readFileSync(join(folder, 'out', 'karpctl.yaml'), 'utf8'));
    expect(JSON.stringify(config)).toContain(JSON.stringify(userData));
  }
});
