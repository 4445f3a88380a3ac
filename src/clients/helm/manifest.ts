import type { KubeObject } from '../../karpenter/types.js';
import { getPath } from '../../base/tree.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';

const SEPARATOR = /^(?=---(?:\s|$))/m;

function objectsOf(text: string, path: string): KubeObject[] {
  // A manifest holds the release's sensitive values.
  const documents = readYaml({ path, text, confidential: true }, { duplicateKeys: 'last' }).map(({ value }) => value);
  return documents
    .flatMap((value) => {
      const items = getPath(value, ['items']);
      return Array.isArray(items) ? items : [value];
    })
    .filter((value): value is KubeObject => typeof getPath(value, ['metadata', 'name']) === 'string');
}

/** The objects of a release's manifest. `label` names it in a message. */
export function manifestObjects(manifest: string, label: string): KubeObject[] {
  return manifest.split(SEPARATOR).flatMap((text) => objectsOf(text, label));
}

/** The manifest without some of its objects. Every other document stays as it was written. */
export function manifestWithout(manifest: string, label: string, drop: (object: KubeObject) => boolean): string {
  return manifest
    .split(SEPARATOR)
    .map((text) => {
      const objects = objectsOf(text, label);
      if (!objects.some(drop)) return text;
      const staying = objects.filter((object) => !drop(object));
      return staying.map((object) => `---\n${JSON.stringify(object)}\n`).join('');
    })
    .join('');
}
