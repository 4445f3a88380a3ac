import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { downloadRelease } from '../../../scripts/karpenter/go.js';
import { DEFAULT_VERSION } from '../../../src/karpenter/version.js';
import { programPath, SHARED } from './programs.js';
import { sandbox } from './sandbox.js';

const DEFAULT = DEFAULT_VERSION.release;

/** Releases whose module the project's Go proxy does not serve, each with one whose pool and class CRDs are equal. */
const SAME_CRDS: Record<string, string> = {
  '1.0.14': '1.0.8',
  '1.6.8': '1.6.2',
  '1.8.8': '1.8.2',
  '1.9.2': '1.9.4',
  '1.11.3': '1.11.0',
  '1.12.2': '1.12.0',
};

/** Whether that proxy serves no release of this minor version, so that its CRDs come from ../shared. */
export const lacksModule = (release: string) => /^1\.[1-57]\./.test(release);

/** The read-only folder of Karpenter's Go module at a release, such as `1.15.0`: its charts, CRDs and source. */
export function karpenterModule(version: string) {
  return downloadRelease(version, programPath('go'));
}

const moduleWithCrdsOf = (release: string) => karpenterModule(SAME_CRDS[release] ?? release);
const filesIn = (folder: string) => readdirSync(folder).map((name) => join(folder, name));

/** The paths of a release's CRDs, such as `1.14.1`'s. */
export async function crdFiles(version = DEFAULT): Promise<string[]> {
  if (lacksModule(version)) return filesIn(join(SHARED, 'data', 'crds', version));
  return filesIn(join(await moduleWithCrdsOf(version), 'pkg', 'apis', 'crds'));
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

/** The folders of the real CRD chart and of a stand-in for the controller's, side by side in `folder`. */
export async function karpenterCharts(version = DEFAULT) {
  // The module's own Chart.yaml names an earlier release.
  const chartYaml = (name: string) => `apiVersion: v2\nname: ${name}\nversion: ${version}\nappVersion: ${version}\n`;
  const box = sandbox({
    'karpenter-crd/Chart.yaml': chartYaml('karpenter-crd'),
    'karpenter/Chart.yaml': chartYaml('karpenter'),
    'karpenter/templates/stand-in.yaml': CONTROLLER_TEMPLATE,
  });
  const real = join(await moduleWithCrdsOf(version), 'charts', 'karpenter-crd');
  for (const file of ['values.yaml', ...readdirSync(join(real, 'templates')).map((name) => `templates/${name}`)]) {
    box.write({ [`karpenter-crd/${file}`]: readFileSync(join(real, file)) });
  }
  return { folder: box.folder, crd: box.path('karpenter-crd'), controller: box.path('karpenter'), version };
}
