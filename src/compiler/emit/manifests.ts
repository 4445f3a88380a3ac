import { hasSecrets } from '../config/config.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { maskSensitive } from '../../formats/helm-values/sensitive.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import type { OutputFile } from './output.js';
import { protectionObjects } from './protection.js';
import { provisionerObjects } from './provisioner-objects.js';

export function manifestText(objects: readonly KubeObject[]): string {
  return objects.map((object) => `---\n${writeYaml(object)}`).join('');
}

/** The fleet's objects with a placeholder for each secret, by the name of their file, in the order to apply them. */
export function fleetManifests(lowered: Lowered): Record<string, KubeObject[]> {
  const { config, fleet } = lowered;
  const shown = (objects: readonly Located<KubeObject>[]): KubeObject[] =>
    hasSecrets(config)
      ? objects.map((object) => maskSensitive(object) as KubeObject)
      : objects.map(({ value }) => value);
  return {
    ec2nodeclasses: shown(fleet.nodeClasses),
    nodepools: shown(fleet.nodePools),
    extras: shown(fleet.extras),
    protection: protectionObjects(config).map(({ value }) => value),
    workloads: shown(fleet.workloads),
    provisioner: provisionerObjects(lowered),
  };
}

export function manifestFiles(lowered: Lowered): OutputFile[] {
  return Object.entries(fleetManifests(lowered))
    .filter(([, objects]) => objects.length > 0)
    .map(([name, objects]) => ({ path: `manifests/${name}.yaml`, text: manifestText(objects) }));
}
