import { relative, resolve, sep } from 'node:path';
import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import type { KubeObject } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import type { ValueMap } from '../../base/tree.js';
import { chartFiles } from './chart.js';
import { codes } from './codes.js';
import { finalValues } from './final-values.js';
import { manifestFiles, manifestText } from './manifests.js';
import type { Output, OutputFile, Secret } from './output.js';
import { protectionObjects } from './protection.js';
import { provisionerFiles } from './provisioner.js';
import { separateSecrets } from './secrets.js';
import { effectiveSettings } from './settings.js';
import { staticChart } from './static-chart.js';

type Chart = Pick<Output, 'files' | 'secrets'>;

function inFolder(folder: string, files: readonly OutputFile[]): OutputFile[] {
  return files.map(({ path, text }) => ({ path: `${folder}/${path}`, text }));
}

/** The policies hold no text of the user's, so they can stand in a template, where no value can switch them off. */
function protectionTemplates({ config }: Lowered): OutputFile[] {
  const objects = protectionObjects(config).map(({ value }) => value);
  return objects.length > 0 ? [{ path: 'templates/protection.yaml', text: manifestText(objects) }] : [];
}

function resourcesChart(lowered: Lowered): Chart {
  const { values, secrets } = separateSecrets('resources', finalValues(lowered), lowered.config);
  const options = { version: lowered.version, placeholders: secrets.length > 0 };
  return { files: inFolder('chart', [...chartFiles(values, options), ...protectionTemplates(lowered)]), secrets };
}

function workloadsChart({ fleet: { workloads }, config }: Lowered): Chart {
  if (workloads.length === 0) return { files: [], secrets: [] };
  const objects: Located<ValueMap> = {
    value: { objects: workloads.map(({ value }) => value) },
    locate: ([, index, ...path], part) => (typeof index === 'number' && workloads[index]?.locate(path, part)) || {},
  };
  const { values, secrets } = separateSecrets('workloads', objects, config);
  const chart = staticChart('karpenter-workloads', 'Deployments and spread policies', values.objects as KubeObject[]);
  return { files: inFolder('workloads', chart), secrets };
}

async function terraform(
  lowered: Lowered,
  secrets: readonly Secret[],
  folder: string,
  report: Report,
): Promise<OutputFile[]> {
  const { config } = lowered;
  if (config.name === undefined) {
    report(codes.noCluster, {
      message: 'No cluster is named, so the output has no terraform/ folder.',
      fix: 'Pass --name CLUSTER.',
    });
    return [];
  }
  const { terraformFiles } = await import('./terraform/index.js');
  const toConfig = relative(resolve(folder), config.folder).split(sep).join('/') || '.';
  return terraformFiles(lowered, secrets, report, toConfig);
}

/** Every file of the output folder. `folder` matters only to the paths that lead from it to the user's own files. */
export async function renderOutput(lowered: Lowered, folder: string, report: Report): Promise<Output> {
  const charts = [resourcesChart(lowered), workloadsChart(lowered)];
  const secrets = [
    ...separateSecrets('controller', lowered.controller, lowered.config).secrets,
    ...charts.flatMap((each) => each.secrets),
  ];
  const files = [
    ...charts.flatMap((each) => each.files),
    ...provisionerFiles(lowered),
    ...manifestFiles(lowered),
    ...(await terraform(lowered, secrets, folder, report)),
  ];
  const settings = effectiveSettings(lowered).value;
  return { files, secrets, cluster: lowered.config.name, karpenterVersion: lowered.version.release, settings };
}
