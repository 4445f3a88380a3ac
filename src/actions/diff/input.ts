import type { Side } from '../../analysis/impact/types.js';
import type { Diagnostic } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { isFolder } from '../../base/files/read.js';
import type { ValueMap } from '../../base/tree.js';
import type { Catalog } from '../../catalog/catalog.js';
import { compile, type CompileOptions } from '../../compiler/compile.js';
import { findConfig } from '../../compiler/config/find.js';
import { effectiveSettings } from '../../compiler/emit/settings.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { catalogOf } from '../../compiler/lower/launch.js';
import { coalesce } from '../../formats/helm-values/coalesce.js';
import type { KubeObject } from '../../karpenter/types.js';
import { sourcesUnlessConfig } from '../finding.js';
import { localCharts } from './local-charts.js';
import { findOutput, manifestsInput, outputInput } from './manifests.js';

/** One side of a comparison, read. */
export interface Input {
  readonly side: Side;
  /** Absent for plain manifests, in which other kinds are skipped. */
  readonly workloads?: readonly Located<KubeObject>[] | undefined;
  /** Only of a config. */
  readonly lowered?: Lowered | undefined;
  /** A config's own table of instance types. */
  readonly catalog?: Catalog | undefined;
  /** By release, the digests of a config's local charts. */
  readonly charts?: ReadonlyMap<string, string> | undefined;
  /** The digests of an output folder's Terraform files. */
  readonly stack?: ValueMap | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** The rules of `check/` are left out: a mistake that they find must not hide what the change does. */
async function configInput(options: CompileOptions): Promise<Input> {
  const compiled = await compile({ ...options, checks: false });
  const { fleet, config, version, controller, diagnostics } = compiled;
  const { nodePools, nodeClasses, extras, workloads } = fleet;
  const { kubernetesVersion, zones, name, region } = config;
  const values = coalesce(controller.value, fleet.controllerValues, config.helm);
  const versionSite = config.locate(['karpenter', 'version']);
  return {
    side: {
      nodePools,
      nodeClasses,
      extras,
      version,
      versionSite,
      kubernetesVersion,
      zones,
      cluster: { name, region },
      settings: effectiveSettings(compiled),
      controller: { value: values, locate: controller.locate },
    },
    workloads,
    lowered: compiled,
    catalog: catalogOf(config),
    charts: localCharts(config),
    diagnostics,
  };
}

/** Reads `options.config`, which may also name an output folder or manifests. Without one, the working folder's config. */
export async function readInput(options: CompileOptions): Promise<Input> {
  const path = options.config;
  if (path === undefined) return configInput(options);
  const output = isFolder(path) && !findConfig(path) ? findOutput(path, options.env) : undefined;
  if (output !== undefined) return outputInput(output);
  const found = await sourcesUnlessConfig(path, options);
  return found ? manifestsInput(found, path, options) : configInput(options);
}
