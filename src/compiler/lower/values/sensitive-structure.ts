import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { formatPath } from '../../../base/diagnostics/path.js';
import type { MergedValues } from '../../../formats/helm-values/layer.js';
import { sensitiveLeaves } from '../../../formats/helm-values/sensitive.js';
import { codes } from '../codes.js';

const NAME = String.raw`(?:[^.\\]|\\.)+`;

/** The values that decide which objects exist and what they are named. No placeholder can stand for them. */
const DECIDES_OUTPUT = new RegExp(
  `^(${[
    String.raw`(nodePools|ec2NodeClasses)\.${NAME}\.(enabled|retire|eksDiscovery|placementStrategy\.(?!existing).*)`,
    String.raw`global\.eksDiscovery\.enabled`,
    String.raw`instanceTypeSettings\.${NAME}\.(selectors.*|weight|vmReservedMemory|retire)`,
    String.raw`workloads\.${NAME}\.(pool|spread.*|namespace)`,
    'topologySpread.*',
  ].join('|')})$`,
);

export function refuseSensitiveStructure(merged: MergedValues, report: Report): void {
  for (const { path } of sensitiveLeaves(merged).filter((leaf) => DECIDES_OUTPUT.test(formatPath(leaf.path)))) {
    report(codes.cannotBeSensitive, {
      ...merged.locate(path),
      message: `${formatPath(path)} shapes the rendered files, so they would give its value away.`,
      fix: 'Give it under "set" or "values".',
    });
  }
}
