import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { RESOURCE } from '../../../karpenter/labels.js';
import type { Rule } from '../rule.js';

export const codes = {
  misspeltLimit: {
    name: 'misspelt-limit',
    severity: 'warning',
    summary: "A key of a pool's limits is nearly the name of a resource. No node has it, so it limits nothing.",
  },
} as const satisfies Record<string, Code>;

const KNOWN: readonly string[] = [...Object.values(RESOURCE), 'nodes'];

/** What users write, with the resource that it stands for. */
const SPELLINGS = new Map<string, string>([
  ...KNOWN.map((name) => [name, name] as const),
  ['gpu', RESOURCE.nvidiaGpu],
  ['cores', RESOURCE.cpu],
  ['mem', RESOURCE.memory],
  ['ram', RESOURCE.memory],
  ['storage', RESOURCE.ephemeralStorage],
]);

export const nearLimits: Rule = {
  codes,
  pool(pool, _context, report) {
    for (const key of Object.keys(pool.value.spec.limits ?? {})) {
      // A device plugin may offer any resource under a domain.
      const near = KNOWN.includes(key) || key.includes('/') ? undefined : closest(key, SPELLINGS.keys());
      if (near === undefined) continue;
      report(codes.misspeltLimit, {
        ...pool.locate(['spec', 'limits', key], 'key'),
        message: `No node has a resource named "${key}", so this limits nothing.`,
        fix: `Did you mean "${SPELLINGS.get(near)}"?`,
      });
    }
  },
};
