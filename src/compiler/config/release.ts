import { attempt, type Report } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, locateUnder, type Located, type Origin, type Site } from '../../base/diagnostics/origin.js';
import { fileLayers } from '../../formats/helm-values/files.js';
import type { HelmVersion, Layer } from '../../formats/helm-values/layer.js';
import { releaseSetLayers } from '../../formats/helm-values/release.js';
import { readSource } from '../../base/files/read.js';
import { isMap, type Value, type ValueMap } from '../../base/tree.js';
import type { ReadCache } from './read-cache.js';

export interface ReleaseOptions {
  /** The absolute path of a file that the config names. */
  readonly find: (path: string) => string;
  readonly cache: ReadCache;
  readonly helm: HelmVersion;
  readonly vars: ValueMap;
}

/** One line that ends in a values file's extension. With a `: ` in it, it is a YAML key whose value ends so. */
function isPath(text: string): boolean {
  return /^[^\r\n]+\.(ya?ml|json|hbs)$/.test(text) && !text.includes(': ');
}

function inlineName({ origin }: Site): string {
  return origin ? `the values at ${describeOrigin(origin)}` : 'inline values';
}

async function itemLayers(
  { value, locate }: Located<Value>,
  options: ReleaseOptions,
  report: Report,
): Promise<Layer[]> {
  const site = locate([]);
  if (isMap(value)) {
    const values: Located<ValueMap> = { value, locate: (path, part) => ({ ...locate(path, part), path }) };
    return [{ kind: 'map', name: inlineName(site), values }];
  }
  if (typeof value !== 'string') return [];
  const reading = { ...options, reader: 'provider' } as const;
  if (isPath(value)) {
    const path = options.find(value);
    const read = async (own: Report): Promise<Layer[]> => {
      const file = attempt(own, () => readSource(path, site));
      return file ? fileLayers(file, reading, own) : [];
    };
    // A template depends on its environment's variables.
    return value.endsWith('.hbs') ? read(report) : options.cache.once(path, read, report);
  }
  const { origin } = site;
  const originAt = origin && ((offset: number): Origin => origin.within?.(offset) ?? origin);
  return fileLayers({ path: inlineName(site), text: value }, { ...reading, originAt }, report);
}

/** The layers of one release, in the order that Terraform's `helm_release` applies them. */
export async function releaseLayers(
  release: Located<ValueMap>,
  options: ReleaseOptions,
  report: Report,
): Promise<Layer[]> {
  const layers: Layer[] = [];
  const items = Array.isArray(release.value.values) ? release.value.values : [];
  for (const [index, value] of items.entries()) {
    layers.push(
      ...(await itemLayers({ value, locate: locateUnder(release.locate, ['values', index]) }, options, report)),
    );
  }
  return layers.concat(releaseSetLayers(release, report));
}
