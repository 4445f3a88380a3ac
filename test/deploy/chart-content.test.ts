import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { pack } from 'tar-stream';
import { expect, it } from 'vitest';
import { readChart } from '../../src/deploy/plan/chart-content.js';
import { project } from '../support/cli.js';

const NAME = 'nodepools.karpenter.sh';
const CRD = `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    {{- with .Values.more }}
      {{- toYaml . | nindent 4 }}
    {{- end }}
    a: b
  name: ${NAME}
spec: {}
`;
const PATH = 'templates/pools.yaml';

it.each([
  ['a template', { [PATH]: CRD, '.helmignore': '# templates\n*.bak\n.git/\n' }, [NAME]],
  ['a template with CRLF', { [PATH]: CRD.replaceAll('\n', '\r\n') }, [NAME]],
  ['crds/', { 'crds/pools.yaml': CRD }, []],
  ['a subchart', { [`charts/a/${PATH}`]: CRD }, []],
  ['a partial', { 'templates/_pools.yaml': CRD }, []],
  ['a condition', { [PATH]: `{{- if .Values.on }}\n${CRD}{{- end }}` }, []],
  ['a comment', { [PATH]: `{{/*\n${CRD}*/}}` }, []],
  ['an ignored file', { [PATH]: CRD, '.helmignore': 'pool*' }, []],
])('what a chart surely installs of a CRD in %s', async (_, files, crds) => {
  expect(await readChart(project(files))).toMatchObject({ crds, hazards: [] });
});

it('a hook is found in a template or in the values', async () => {
  const files = { [PATH]: CRD.replace('a: b', '"helm.sh/hook": x'), 'values.yaml': 'more: {helm.sh/hook: x}' };
  expect((await readChart(project(files)))?.hazards.toSorted()).toEqual([PATH, 'values.yaml']);
});

it('an archive is read like a folder, and a broken one is not', async () => {
  const archive = pack();
  archive.entry({ name: `any/${PATH}` }, CRD);
  archive.finalize();
  const path = join(project(), 'chart.tgz');
  const bytes = await buffer(archive);
  writeFileSync(path, gzipSync(bytes));
  expect((await readChart(path))?.crds).toEqual([NAME]);
  writeFileSync(path, gzipSync(bytes.subarray(0, 600)));
  expect(await readChart(path)).toBeUndefined();
});
