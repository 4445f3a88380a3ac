// The text of an imported karpctl.yaml. Every value goes through the YAML writer, and no comment holds a user's text.

import { ENTRY_KINDS } from '../config/entries.js';
import type { Ignore } from '../config/options.js';
import { DEFAULT_NAMESPACE } from '../config/terraform-settings.js';
import { asMap } from '../lower/objects/build.js';
import { renderTemplate } from '../template.js';
import { getPath, isMap, type Value, type ValueMap } from '../values/value.js';
import { writeYaml } from '../values/yaml/write.js';
import type { Facts } from './facts.js';

export interface Draft {
  readonly facts: Facts;
  readonly nodeRole: string | undefined;
  readonly values: ValueMap;
  readonly ignore: readonly Ignore[];
}

/** One key and its value, without the final line end, or nothing where there is no value. */
function pair(key: string, value: unknown, indent = ''): string {
  if (value === undefined) return '';
  return writeYaml({ [key]: value })
    .replace(/^(?=.)/gm, indent)
    .replace(/\n$/, '');
}

function hasNull(value: Value): boolean {
  return value === null || (isMap(value) && Object.values(value).some(hasNull));
}

/** Which of the forms that need a word of explanation the values use. */
function formsIn(values: ValueMap): Record<string, boolean> {
  const entries = ENTRY_KINDS.flatMap(({ section }) => Object.values(asMap(values[section]))).map(asMap);
  return {
    discovers:
      getPath(values, ['global', 'eksDiscovery']) === undefined && entries.some((each) => each.amiSelectorTerms),
    hasDisabled: entries.some(({ enabled }) => enabled === false),
    hasNull: entries.some(hasNull),
    hasMetadata: entries.some(({ metadata }) => metadata),
    hasSpec: entries.some(({ spec }) => spec),
  };
}

export function configText({ facts, nodeRole, values, ignore }: Draft): string {
  return renderTemplate('imported.yaml.hbs', {
    name: pair('name', facts.name),
    region: pair('region', facts.region),
    kubernetesVersion: pair('kubernetesVersion', facts.kubernetesVersion),
    version: pair('version', facts.karpenterVersion, '  '),
    namespace: pair('namespace', facts.namespace === DEFAULT_NAMESPACE ? undefined : facts.namespace, '  '),
    nodeRole: pair('nodeRole', nodeRole, '  '),
    ignore: pair('ignore', ignore.length > 0 ? ignore : undefined),
    values: pair('values', [values], '    '),
    ...formsIn(values),
  });
}
