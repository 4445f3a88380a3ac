import { formatPath } from '../base/diagnostics/path.js';
import { explain as explainPath, type Explanation } from '../formats/helm-values/explain.js';
import type { Host } from './host.js';
import type { ExplainOptions } from './options.js';
import type { ExplanationReport } from './results.js';
import { merge } from './values.js';

export async function explain(options: ExplainOptions, host: Host): Promise<Explanation> {
  return explainPath(await merge(options, host), options.path);
}

export function explanationJson({ path, value, steps }: Explanation): ExplanationReport {
  return {
    path: formatPath(path),
    exists: value !== undefined,
    value: value ?? null,
    steps: steps.map(({ layer, action, value, origin, winner }) => {
      const place = origin?.kind === 'file' ? origin : undefined;
      return {
        layer,
        action,
        value: value ?? null,
        winner,
        file: place?.file.path ?? null,
        line: place?.line ?? null,
        column: place?.column ?? null,
        flag: origin?.kind === 'flag' ? origin.flag : null,
      };
    }),
  };
}
