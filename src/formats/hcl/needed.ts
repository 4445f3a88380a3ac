import { diagnostic, KarpctlError, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Origin } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { setKey, type Value, type ValueMap } from '../../base/tree.js';
import { codes } from './codes.js';
import { numberText } from './language/number.js';
import { gapsOf, isMapping, isSequence, type HclValue, type Mapping } from './language/value.js';

function missingValues(missing: ReadonlyMap<string, Origin>): Diagnostic {
  const flag = (name: string): string => (/^[\w.-]+$/.test(name) ? `--var ${name}=VALUE` : `--var '${name}=VALUE'`);
  const names = [...missing.keys()].map((name) => (name.includes('.') ? name : `var.${name}`));
  return diagnostic(codes.hclMissingValue, {
    origin: [...missing.values()][0],
    message: `karpctl cannot know ${listed(names)} from the files alone.`,
    fix: [
      `Give ${missing.size === 1 ? 'it' : 'each'} on the command line (terraform console prints the value of a reference):`,
      ...[...missing].map(([name, origin]) => `${flag(name)}  # ${describeOrigin(origin)}`),
    ].join('\n'),
  });
}

/** Throws every reason why a part of these values is unknown, with all that `--var` must give in one error. */
export function requireKnown(values: readonly HclValue[]): void {
  const missing = new Map<string, Origin>();
  const problems = new Map<string, Diagnostic>();
  for (const gap of gapsOf(values)) {
    if (gap.kind === 'missing') missing.set(gap.name, missing.get(gap.name) ?? gap.origin);
    else
      problems.set(
        `${gap.diagnostic.origin ? describeOrigin(gap.diagnostic.origin) : ''} ${gap.diagnostic.message}`,
        gap.diagnostic,
      );
  }
  const all = [...problems.values(), ...(missing.size > 0 ? [missingValues(missing)] : [])];
  if (all.length > 0) throw new KarpctlError(all);
}

function plain(value: HclValue): Value {
  if (isSequence(value)) return value.items.map(plain);
  if (isMapping(value)) {
    const map: ValueMap = {};
    for (const [key, each] of value.entries) setKey(map, key, plain(each));
    return map;
  }
  if (value.kind === 'number') return Number(numberText(value.value));
  return value.kind === 'string' || value.kind === 'bool' ? value.value : null;
}

function childAt(value: HclValue | undefined, step: string | number): HclValue | undefined {
  if (value && isSequence(value)) return value.items[Number(step)];
  return value && isMapping(value) ? value.entries.get(String(step)) : undefined;
}

/** The config as plain data that knows where its parts were written. */
export function toLocated(root: Mapping): Located<ValueMap> {
  requireKnown([root]);
  return {
    value: plain(root) as ValueMap,
    locate(path, part) {
      let value: HclValue | undefined = root;
      let origin = root.origin;
      for (const step of path) {
        value = childAt(value, step);
        origin = value?.origin ?? origin;
      }
      const site = (part === 'key' ? value?.keyOrigin : undefined) ?? origin;
      if (!site) return { path };
      const within = value?.kind === 'string' ? value.within : undefined;
      const marks = path.includes('set_sensitive') ? { sensitive: true } : {};
      return { path, origin: { ...site, ...marks, within: (offset) => ({ ...(within?.(offset) ?? site), ...marks }) } };
    },
  };
}
