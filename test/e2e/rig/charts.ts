import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, join } from 'node:path';
import { execa } from 'execa';
import { downloadRelease } from '../../../scripts/karpenter/go.js';
import { karpenterVersion } from '../../../src/karpenter/version.js';
import { CACHE, programPath, PULLS_CRDS, SHARED } from './programs.js';
import { sandbox } from './sandbox.js';

const NEWEST = karpenterVersion().release;
const NODE_CLAIMS = 'karpenter.sh_nodeclaims.yaml';

/** The read-only folder of Karpenter's Go module at a release, such as `1.15.0`: its charts, CRDs, source and docs. */
export function karpenterModule(version: string) {
  return downloadRelease(version, programPath('go'));
}

/** Renders the published CRD chart into the cache. This is the one step that leaves loopback, so it is opt-in. */
async function pullCrds(version: string) {
  if (!PULLS_CRDS) throw new Error(`../shared has no CRDs of Karpenter ${version}, and KARPCTL_PULL_CRDS is not set.`);
  const folder = join(CACHE, 'crds', version);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.${process.pid}`;
  const chart = join(partial, 'karpenter-crd');
  mkdirSync(partial, { recursive: true });
  const helm = (...args: string[]) => execa(programPath('helm4'), args);
  await helm('pull', 'oci://public.ecr.aws/karpenter/karpenter-crd', '--version', version, '--untar', '-d', partial);
  await helm('template', chart, '--set', 'webhook.enabled=false', '--output-dir', join(partial, 'out'));
  if (!existsSync(folder)) renameSync(join(partial, 'out', 'karpenter-crd', 'templates'), folder);
  return folder;
}

/** The paths of a release's CRDs, such as `1.14.1`'s. A set without NodeClaims gets the newest release's. */
export async function crdFiles(version = NEWEST): Promise<string[]> {
  const shared = join(SHARED, 'data', 'crds', version);
  const folder = existsSync(shared) ? shared : await pullCrds(version);
  const files = readdirSync(folder).map((name) => join(folder, name));
  if (version === NEWEST || files.some((file) => basename(file) === NODE_CLAIMS)) return files;
  return [...files, ...(await crdFiles()).filter((file) => basename(file) === NODE_CLAIMS)];
}

/** No pod ever starts here, so it has no Deployment. Its ConfigMap shows tests the values that it was given. */
const CONTROLLER_TEMPLATE = `apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ dig "serviceAccount" "name" "" .Values.AsMap | default .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  annotations: {{ dig "serviceAccount" "annotations" dict .Values.AsMap | toJson }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-values
  namespace: {{ .Release.Namespace | quote }}
data:
  values: {{ toJson .Values | toJson }}
`;

/** The folders of a CRD chart and of a stand-in for the controller's, side by side in `folder`. */
export async function karpenterCharts(version = NEWEST) {
  const chartYaml = (name: string) => `apiVersion: v2\nname: ${name}\nversion: ${version}\nappVersion: ${version}\n`;
  const box = sandbox({
    'karpenter-crd/Chart.yaml': chartYaml('karpenter-crd'),
    'karpenter/Chart.yaml': chartYaml('karpenter'),
    'karpenter/templates/stand-in.yaml': CONTROLLER_TEMPLATE,
  });
  for (const file of await crdFiles(version)) {
    box.write({ [`karpenter-crd/templates/${basename(file)}`]: readFileSync(file) });
  }
  return { folder: box.folder, crd: box.path('karpenter-crd'), controller: box.path('karpenter'), version };
}
