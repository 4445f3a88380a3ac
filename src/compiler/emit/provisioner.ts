import { PROVISIONER_NAME } from '../config/provisioner-settings.js';
import { readPackageFile } from '../../base/package-files.js';
import type { Lowered } from '../lower/fleet.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { chartMetadata, GENERATED } from './chart.js';
import type { OutputFile } from './output.js';
import { provisionerValues } from './provisioner-values.js';

const TEMPLATES = ['_helpers.tpl', 'deployment.yaml', 'rbac.yaml', 'rendered.yaml'];

/** The files of `provisioner/`, with paths relative to the output folder. There are none while it is off. */
export function provisionerFiles(lowered: Lowered): OutputFile[] {
  if (!lowered.config.provisioner.enabled) return [];
  return [
    chartMetadata(PROVISIONER_NAME, "karpctl's controller for placement groups and hand edits"),
    { path: 'values.yaml', text: GENERATED + writeYaml(provisionerValues(lowered)) },
    ...TEMPLATES.map((name) => ({
      path: `templates/${name}`,
      text: readPackageFile('templates', 'provisioner', 'templates', name),
    })),
  ].map(({ path, text }) => ({ path: `provisioner/${path}`, text }));
}
