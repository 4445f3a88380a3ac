import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { labelIndex } from '../../../catalog/match.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues, REQUIREMENTS } from '../conditions.js';
import { namedImages } from '../images.js';
import type { Rule } from '../rule.js';
import { firstUsers } from '../sites.js';
import { knowsTypes } from '../unknowns.js';

export const codes = {
  amiArchitecture: {
    name: 'ami-architecture',
    severity: 'warning',
    summary:
      'A pool allows an architecture for which its class names no image. It is a note where it does not ask for it.',
  },
} as const satisfies Record<string, Code>;

function architectureOf(name: string): string | undefined {
  const isArm = /arm64|aarch64/.test(name);
  if (isArm === /x86[_-]64|amd64/.test(name)) return undefined;
  return isArm ? 'arm64' : 'amd64';
}

export const amiArchitecture: Rule = {
  codes,
  pool(pool, { catalog, classOf, launchOf }, report) {
    const nodeClass = classOf(pool.value);
    if (!nodeClass || nodeClass.written) return;
    const images = namedImages(nodeClass.value.spec);
    const [only, ...others] = new Set(images.map(({ text }) => architectureOf(text)));
    if (!only || others.length > 0 || images.length < nodeClass.value.spec.amiSelectorTerms.length) return;
    const lacking = only === 'arm64' ? 'amd64' : 'arm64';
    const { types, settings } = launchOf(pool.value);
    const stranded = types & (labelIndex(catalog, LABEL.arch, settings)?.get(lacking) ?? 0n);
    if (stranded === 0n || !knowsTypes(pool.value)) return;
    const asked = listedValues(pool, (key) => key === LABEL.arch).find(
      ({ operator, value }) => operator === 'In' && value === lacking,
    );
    const isAll = stranded === types;
    report(codes.amiArchitecture, {
      ...(asked?.site() ??
        firstUsers(pool.locate([...REQUIREMENTS], 'key'), nodeClass.locate(['spec', 'amiSelectorTerms']))),
      severity: asked || isAll ? 'warning' : 'note',
      message: `The pool "${pool.value.metadata.name}" allows ${isAll ? 'only ' : ''}${lacking} types, and the class "${nodeClass.value.metadata.name}" names only ${only} images. ${isAll ? 'No node launches' : `A launch fails whenever Karpenter picks only ${lacking} types for it`}.`,
      fix: `Add an ${lacking} image to the class, or require ${LABEL.arch} In [${only}].`,
    });
  },
};
