import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Compiled } from '../../compiler/compile.js';
import type { TerraformSettings } from '../../compiler/config/terraform-settings.js';
import type { Output, Secret } from '../../compiler/emit/output.js';
import { RELEASES } from '../../compiler/emit/terraform/addresses.js';

/** Where Karpenter's makers publish its charts. */
export const PUBLISHED = 'oci://public.ecr.aws/karpenter';

/** A chart as a release names it. A local one is an absolute path. */
export interface ChartAddress {
  readonly repository?: string | undefined;
  readonly chart: string;
  readonly version?: string | undefined;
}

/** What this very run rendered. A plan is held against it, and not against the folder, which anyone can change. */
export interface Rendered {
  /** The text of each file, by its path in the output folder. */
  readonly files: ReadonlyMap<string, string>;
  readonly secrets: readonly Secret[];
  readonly charts: Readonly<Record<'crds' | 'controller', ChartAddress>>;
  /** What the config names as the user's own, so that Terraform does not make it. */
  readonly own: Pick<TerraformSettings, 'nodeRole' | 'controllerRole' | 'queue'>;
  /** The names and policies that the config gives what Terraform does make. */
  readonly given?: Pick<TerraformSettings, 'names' | 'nodePolicies'>;
}

export function isUrl(chart: string): boolean {
  return /^[a-z][a-z\d+]+:\/\//.test(chart);
}

function chartOf(key: keyof Rendered['charts'], { config, version: { release } }: Compiled): ChartAddress {
  const source = config.terraform.charts?.[key] ?? { repository: PUBLISHED };
  if (typeof source !== 'string') {
    const { repository, name = RELEASES[key].name, version = release } = source;
    return { repository, chart: name, version };
  }
  if (!isUrl(source)) return { chart: resolve(config.folder, source.replace(/^~(?=[/\\])/, homedir())) };
  const takesVersion = source.startsWith('oci://') && !/[:@][^/]*$/.test(source);
  return { chart: source, version: takesVersion ? release : undefined };
}

export function renderedOf(compilation: Compiled, { files, secrets }: Output): Rendered {
  return {
    files: new Map(files.map(({ path, text }) => [path, text])),
    secrets,
    own: compilation.config.terraform,
    given: compilation.config.terraform,
    charts: { crds: chartOf('crds', compilation), controller: chartOf('controller', compilation) },
  };
}

/** The resource blocks of the rendered Terraform, such as `aws_iam_role.node`. */
export function renderedBlocks({ files }: Rendered): Set<string> {
  const sources = [...files].filter(([path]) => path.endsWith('.tf'));
  const blocks = sources.flatMap(([, text]) => [...text.matchAll(/^resource "(\w+)" "([\w-]+)"/gm)]);
  return new Set(blocks.map(([, type, name]) => `${type}.${name}`));
}
