import { readPackageFile } from '../../../base/package-files.js';
import type { ValueMap } from '../../../base/tree.js';
import { readYaml } from '../../../formats/helm-values/yaml/read.js';

const text = readPackageFile('templates', 'chart', 'values.yaml');

/** The values of the `karpenter-resources` chart as it ships. The build puts the result in place of this module. */
export const CHART_DEFAULTS = readYaml({ path: 'values.yaml', text })[0]?.value as ValueMap;
