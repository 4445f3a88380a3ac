import type { Origin, Site } from '../../base/diagnostics/origin.js';
import { SENSITIVE_PLACEHOLDER } from '../../base/tree.js';
import { asWritten, holdsUnknown } from '../../base/unknown.js';
import type { Lowered } from '../../compiler/lower/fleet.js';
import { listPools } from '../../compiler/lower/settings/listing.js';
import { pinOf, type Pin } from '../../deploy/ami/pins.js';
import type { AmiSelectorTerm } from '../../karpenter/types.js';

/** One AMI selector term of a class. */
export interface ClassTerm {
  readonly nodeClass: string;
  readonly text: string;
  /** Absent where the term names none of AWS's releases, or is not known. */
  readonly pin: Pin | undefined;
  readonly site: Site;
  /** Where the class's name stands. */
  readonly entry: Origin | undefined;
}

const FIELDS = ['alias', 'id', 'ssmParameter', 'name', 'tags', 'owner'] as const;

function textOf(value: AmiSelectorTerm[keyof AmiSelectorTerm] = ''): string {
  return typeof value === 'string' ? value : `tags: ${Object.keys(value).join(', ')}`;
}

/** The terms of the classes as they are declared, and those that a variant of a class has for itself. */
export function classTerms(lowered: Lowered): ClassTerm[] {
  const { declared, fleet } = lowered;
  const pools = new Map([...fleet.nodePools, ...declared.nodePools].map(({ value }) => [value.metadata.name, value]));
  const written = new Set(declared.nodeClasses.map(({ value }) => JSON.stringify(value.spec.amiSelectorTerms)));
  const variants = fleet.nodeClasses.filter(({ value }) => !written.has(JSON.stringify(value.spec.amiSelectorTerms)));
  return [...declared.nodeClasses, ...variants].flatMap(({ value: { metadata, spec }, locate, written: marked }) => {
    const own = [...pools.values()].filter((pool) => pool.spec.template.spec.nodeClassRef.name === metadata.name);
    const types = listPools(own, lowered).flatMap(({ instances }) => instances.map(({ type }) => type));
    const unread = (marked?.spec as { amiSelectorTerms?: AmiSelectorTerm[] | string } | undefined)?.amiSelectorTerms;
    const terms = typeof unread === 'string' ? [{ alias: unread }] : (unread ?? spec.amiSelectorTerms);
    return terms.map((term, index) => {
      const field = FIELDS.find((each) => term[each] !== undefined) ?? 'alias';
      const site = locate(['spec', 'amiSelectorTerms', index, field]);
      const isHidden = site.origin?.sensitive === true;
      return {
        nodeClass: asWritten(metadata.name),
        text: isHidden ? SENSITIVE_PLACEHOLDER : asWritten(textOf(typeof term === 'string' ? term : term[field])),
        pin: isHidden || holdsUnknown(term) ? undefined : pinOf(term, types),
        site,
        entry: locate([]).origin,
      };
    });
  });
}
