import { readdirSync } from 'node:fs';
import { isNewerThanKnown } from '../../karpenter/features.js';
import { ENTRY_KINDS, LOWERED_KEYS } from '../../karpenter/fields.js';
import { AMI_FAMILIES } from '../../karpenter/ami.js';
import type { Schema } from '../../karpenter/schema/index.js';
import { karpenterVersion, type KarpenterVersion } from '../../karpenter/version.js';
import { CHART_NAME } from '../lower/objects/build.js';
import { mapValues } from '../lower/values/schema.js';
import { packagePath, readPackageFile } from '../../base/package-files.js';
import { writeJson } from '../../base/json.js';
import { byText, withPath, type Value, type ValueMap } from '../../base/tree.js';
import { writeYaml } from '../../formats/helm-values/yaml/write.js';
import type { OutputFile } from './output.js';
import { renderTemplate } from '../../base/template.js';
import { chartJsonSchema, lenientSchema } from './values-schema.js';

/** Not karpctl's own version, so that upgrading karpctl changes a release only where its chart has changed. */
const CHART_VERSION = '1.0.0';

export const GENERATED = '# Written by karpctl render. Change the config, not this file.\n';

export function chartMetadata(name: string, description: string): OutputFile {
  const data = { name, description: JSON.stringify(description), version: CHART_VERSION };
  return { path: 'Chart.yaml', text: renderTemplate('Chart.yaml.hbs', data) };
}

export function chartTemplate(name: string): OutputFile {
  return { path: `templates/${name}`, text: readPackageFile('templates', 'chart', 'templates', name) };
}

/** Where text, quantities and lists belong, which is all that `_forms.tpl` needs of the schema. */
function shapeOf({ type, items, properties, additionalProperties }: Schema): Value {
  if (type === 'string') return { text: true };
  if (type === 'int-or-string') return { quantity: true };
  return {
    ...(items && { items: shapeOf(items) }),
    ...(properties && { keys: mapValues(properties, shapeOf) }),
    ...(additionalProperties && { values: shapeOf(additionalProperties) }),
  };
}

/** The tables that the templates share with karpctl's own lowering. */
function shapes(minor: number): ValueMap {
  const fields = ENTRY_KINDS.map(({ section, fields: paths }) => [
    section,
    Object.fromEntries([...paths].map(([key, path]) => [key, path.slice(0, -1)])),
  ]);
  const values = LOWERED_KEYS.top.reduce(
    (shape, key) => withPath(shape, ['keys', key], undefined),
    shapeOf(lenientSchema(minor)),
  );
  return {
    fields: Object.fromEntries(fields) as ValueMap,
    lowered: mapValues<readonly string[], string[]>(LOWERED_KEYS, (keys) => [...keys]),
    amiFamilies: Object.fromEntries(AMI_FAMILIES.map((family) => [family.toLowerCase(), family])),
    values,
  };
}

export interface ChartOptions {
  readonly version?: KarpenterVersion;
  /** The values hold placeholders for sensitive values, which the schema must let pass. */
  readonly placeholders?: boolean;
}

const SCHEMA_FILE = 'values.schema.json';
const fixedFiles = new Map<string, OutputFile[]>();

/** The `karpenter-resources` chart, with these values or with its own defaults. Paths are relative to the chart. */
export function chartFiles(
  values?: ValueMap,
  { version = karpenterVersion(), placeholders = false }: ChartOptions = {},
): OutputFile[] {
  const key = `${version.minor}/${placeholders}`;
  const fixed = fixedFiles.get(key) ?? [
    chartMetadata(CHART_NAME, "Karpenter's NodePools and EC2NodeClasses"),
    { path: SCHEMA_FILE, text: writeJson(chartJsonSchema(version.minor, placeholders)) },
    { path: 'shapes.json', text: `${JSON.stringify(shapes(version.minor))}\n` },
    ...readdirSync(packagePath('templates', 'chart', 'templates'))
      .sort(byText)
      .map(chartTemplate),
  ];
  fixedFiles.set(key, fixed);
  const text = values ? GENERATED + writeYaml(values) : readPackageFile('templates', 'chart', 'values.yaml');
  // A newer Karpenter may have fields that the schema would refuse.
  const files = isNewerThanKnown(version.release) ? fixed.filter(({ path }) => path !== SCHEMA_FILE) : fixed;
  return [...files, { path: 'values.yaml', text }];
}
