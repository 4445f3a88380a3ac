import type { KubeObject } from '../../karpenter/types.js';
import { readPackageFile } from '../../base/package-files.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import { chartMetadata, chartTemplate, GENERATED } from './chart.js';
import type { OutputFile } from './output.js';

/** A chart of fixed objects. They stand in its values under `objects`, so no text of theirs is read as a template. */
export function staticChart(name: string, description: string, objects: readonly KubeObject[]): OutputFile[] {
  return [
    chartMetadata(name, description),
    { path: 'values.yaml', text: GENERATED + writeYaml({ objects: [...objects] }) },
    chartTemplate('_print.tpl'),
    { path: 'templates/objects.yaml', text: readPackageFile('templates', 'static-chart', 'objects.yaml') },
  ];
}
