// What was found of a cluster in a repository, as the compiler takes it in place of a config.

import type { Report } from '../../base/diagnostics/diagnostic.js';
import type { Locate, Located } from '../../base/diagnostics/origin.js';
import { startsWith } from '../../base/diagnostics/path.js';
import { getPath, isMap, type ValueMap } from '../../base/tree.js';
import type { Document } from '../../karpenter/document.js';
import { has } from '../../karpenter/features.js';
import { isKarpenterObject } from '../../karpenter/schema/index.js';
import { convertDocuments } from '../../karpenter/v1beta1/index.js';
import { readyToConvert } from '../../karpenter/v1beta1/unknowns.js';
import type { KarpenterVersion } from '../../karpenter/version.js';
import type { ControllerRelease } from '../../sources/form.js';
import type { Config } from './config.js';

const VERSION_PATH = ['karpenter', 'version'];

/** The version to check by. A release before 1.0 counts as 1.0, and a range as its minor version if it has only one. */
export function controllerVersion(controller: ControllerRelease | undefined): Located<string> | undefined {
  const { version } = controller ?? {};
  const written =
    version?.value
      .trim()
      .replace(/^=? *v?/, '')
      .replace(/@sha256:.*/, '') ?? '';
  const exact = /^[1-9]\d{0,3}\.(0|[1-9]\d{0,3})(\.\d+(-[\w.-]+)?)?$/.exec(written)?.[0];
  const range = /^(?:~>? *v?(1\.\d+)\.\d+|(1\.\d+)\.[x*])$/.exec(written);
  const value = written.startsWith('0.') ? '1.0' : (exact ?? range?.[1] ?? range?.[2]);
  return version && value !== undefined ? { value, locate: version.locate } : undefined;
}

/** A flag wins over the version that the controller's release states. */
export function withController(config: Config, controller: ControllerRelease | undefined): Config {
  const version = config.karpenterVersion === undefined ? controllerVersion(controller) : undefined;
  const locate: Locate = (path, part) =>
    version && startsWith(path, VERSION_PATH) ? version.locate([]) : config.locate(path, part);
  const values = controller?.values;
  return {
    ...config,
    karpenterVersion: version?.value ?? config.karpenterVersion,
    layers: { ...config.layers, controller: values ? [{ kind: 'map', name: "the controller's release", values }] : [] },
    locate,
  };
}

function isConvertible(document: Located<ValueMap>): document is Document {
  const { value } = document;
  const isNamed = typeof value.kind === 'string' && typeof getPath(value, ['metadata', 'name']) === 'string';
  return isNamed && typeof value.apiVersion === 'string' && isMap(value.spec) && isKarpenterObject(value);
}

/** With v1beta1 as v1, unless the cluster is known to run a Karpenter that no longer serves it. */
export function asV1(
  documents: readonly Located<ValueMap>[],
  stated: KarpenterVersion | undefined,
  report: Report,
): readonly Located<ValueMap>[] {
  if (stated && has(stated, 'v1Only')) return documents;
  const ready = documents.map(readyToConvert);
  const own = ready.filter(isConvertible);
  const hasBeta = own.some(({ value }) => /^karpenter\..*\/v1beta1$/.test(value.apiVersion));
  if (!hasBeta) return ready;
  return [...convertDocuments(own, 'import', report), ...ready.filter((each) => !isConvertible(each))];
}
