import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin } from '../../../base/diagnostics/origin.js';
import { childrenOf, holdsSensitive, isMapping, type HclValue } from '../../../formats/hcl/language/value.js';
import type { Block } from '../../../formats/hcl/syntax/ast.js';
import { codes } from './codes.js';

function warnOfOverlaps(list: HclValue, report: Report): void {
  const names = childrenOf(list).flatMap((entry) => (isMapping(entry) ? (entry.entries.get('name') ?? []) : []));
  const byText = new Map(names.toReversed().map((name) => [name.kind === 'string' ? name.value : '', name]));
  for (const name of names) {
    if (name.kind !== 'string') continue;
    const prefixes = [...name.value.matchAll(/(?<!\\)[.[]|$/g)].map(({ index }) => name.value.slice(0, index));
    const other = prefixes.map((prefix) => byText.get(prefix)).find((each) => each && each !== name);
    if (!other?.origin) continue;
    report(codes.hclSetOrder, {
      origin: name.origin,
      message: `This entry overlaps the one at ${describeOrigin(other.origin)}. karpctl applies them in the order written, but here the Helm provider chooses its own.`,
      fix: 'Keep only the entry that should win.',
    });
  }
}

/** The provider keeps `set` blocks, and the entries of a `helm_template`, in a set. */
export function warnOfOrder(block: Block, release: HclValue, report: Report): void {
  for (const name of ['set', 'set_sensitive']) {
    const list = isMapping(release) ? release.entries.get(name) : undefined;
    if (list && (block.type === 'data' || !block.attributes.has(name))) warnOfOverlaps(list, report);
  }
}

/** Warns of each value that Terraform hides and karpctl will not. */
export function warnOfSecrets(value: HclValue, report: Report): void {
  if (!value.sensitive) {
    const children = isMapping(value)
      ? [...value.entries].filter(([name]) => name !== 'set_sensitive').map(([, each]) => each)
      : childrenOf(value);
    return children.filter(holdsSensitive).forEach((child) => warnOfSecrets(child, report));
  }
  report(codes.hclSensitiveValue, {
    origin: value.origin && { ...value.origin, sensitive: true },
    message: 'This holds a sensitive value, which karpctl prints and writes to files like any other.',
    fix: 'Move the secret to set_sensitive, or wrap it in nonsensitive() if it may be seen.',
  });
}
