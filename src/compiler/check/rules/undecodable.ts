import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { parseDuration } from '../../../karpenter/duration.js';
import { has } from '../../../karpenter/features.js';
import { getPath } from '../../../base/tree.js';
import type { Rule } from '../rule.js';

export const codes = {
  undecodableValue: {
    name: 'undecodable-value',
    severity: 'error',
    summary:
      'The API server stores a number or a duration that Karpenter cannot decode. The controller then fails to list any object of that kind.',
  },
} as const satisfies Record<string, Code>;

const LARGEST_INT32 = 2 ** 31 - 1;
const EFFECT = 'The API server accepts it, and Karpenter then cannot read any object of this kind.';

function checkDuration(object: Located<unknown>, path: Path, report: Report): void {
  const value = getPath(object.value, path);
  if (typeof value !== 'string' || parseDuration(value) !== undefined) return;
  if (value === 'Never' && ['expireAfter', 'consolidateAfter'].includes(String(path.at(-1)))) return;
  report(codes.undecodableValue, {
    ...object.locate(path),
    message: `"${value}" is not a duration. ${EFFECT}`,
    fix: 'Give each number a unit of h, m or s, as in 1h30m, and stay under 292 years.',
  });
}

function checkInteger(object: Located<unknown>, path: Path, report: Report): void {
  const value = getPath(object.value, path);
  if (typeof value !== 'number' && typeof value !== 'bigint') return;
  if (value <= LARGEST_INT32 && value >= -LARGEST_INT32 - 1) return;
  report(codes.undecodableValue, {
    ...object.locate(path),
    message: `${value} does not fit in 32 bits. ${EFFECT}`,
    fix: `Use a number from 0 to ${LARGEST_INT32}.`,
  });
}

export const undecodable: Rule = {
  codes,
  isLocal: true,
  pool(pool, _context, report) {
    const budgets = pool.value.spec.disruption?.budgets ?? [];
    for (const path of [
      ['template', 'spec', 'expireAfter'],
      ['template', 'spec', 'terminationGracePeriod'],
      ['disruption', 'consolidateAfter'],
      ...budgets.map((_, index) => ['disruption', 'budgets', index, 'duration']),
    ]) {
      checkDuration(pool, ['spec', ...path], report);
    }
  },
  renderedClass(nodeClass, { version }, report) {
    const { kubelet: written = {}, networkInterfaces = [] } = nodeClass.value.spec;
    // An open `kubelet` is decoded field by field, and the schema has those checks.
    const kubelet = has(version, 'openKubelet') ? {} : written;
    for (const signal of Object.keys(kubelet.evictionSoftGracePeriod ?? {})) {
      checkDuration(nodeClass, ['spec', 'kubelet', 'evictionSoftGracePeriod', signal], report);
    }
    for (const path of [
      ['ipPrefixCount'],
      ...Object.keys(kubelet).map((key) => ['kubelet', key]),
      ...networkInterfaces.flatMap((each, index) => Object.keys(each).map((key) => ['networkInterfaces', index, key])),
    ]) {
      checkInteger(nodeClass, ['spec', ...path], report);
    }
  },
};
