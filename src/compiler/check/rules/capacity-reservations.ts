import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { allows } from '../../../karpenter/constraint.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  unusedReservations: {
    name: 'unused-capacity-reservations',
    severity: 'warning',
    summary: 'A class selects capacity reservations that no pool allows. It is a note for the reverse.',
  },
} as const satisfies Record<string, Code>;

const TERMS = 'capacityReservationSelectorTerms';

export const capacityReservations: Rule = {
  codes,
  nodeClass(nodeClass, { declared, classOf, launchOf }, report) {
    const { spec, metadata } = nodeClass.value;
    if (!spec[TERMS]?.length || [...declared.refused].some((id) => id.startsWith('NodePool/'))) return;
    const pools = declared.nodePools.filter(({ value }) => classOf(value)?.value.metadata.name === metadata.name);
    const mayUse = pools.some(({ value }) => {
      const capacityTypes = launchOf(value).requirements.get(LABEL.capacityType);
      return !capacityTypes || allows(capacityTypes, 'reserved');
    });
    if (pools.length === 0 || mayUse) return;
    const names = pools.map(({ value }) => `"${value.metadata.name}"`);
    report(codes.unusedReservations, {
      ...nodeClass.locate(['spec', TERMS], 'key'),
      message: `No pool of the class "${metadata.name}" allows the capacity type "reserved", so these reservations stay empty and are still billed.`,
      fix: `Add "reserved" to ${LABEL.capacityType} in ${listed(names, 'or', 4)}.`,
    });
  },
  pool(pool, { classOf, launchOf }, report) {
    const [asked] = listedValues(pool, (key) => key === LABEL.capacityType).filter(
      ({ operator, value }) => operator === 'In' && value === 'reserved',
    );
    const nodeClass = asked && classOf(pool.value)?.value;
    // A pool with no type at all has a diagnostic of its own.
    if (!asked || !nodeClass || nodeClass.spec[TERMS]?.length || launchOf(pool.value).types === 0n) return;
    report(codes.unusedReservations, {
      ...asked.site(),
      severity: 'note',
      message: `The class "${nodeClass.metadata.name}" selects no capacity reservation, so the pool never launches "reserved" nodes.`,
      fix: `Add ${TERMS} to the class, or remove "reserved". Savings Plans and Reserved Instances apply to on-demand nodes.`,
    });
  },
};
