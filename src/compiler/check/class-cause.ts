// Some requirements are met or missed by the class alone. Where one leaves a pool no type, the class is the cause.

import type { Problem } from '../../base/diagnostics/diagnostic.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { AMI_FAMILIES, AMI_TRAITS, effectiveAmiFamily } from '../../karpenter/ami.js';
import { listed } from '../../base/diagnostics/wording.js';
import { allows } from '../../karpenter/constraint.js';
import { LABEL } from '../../karpenter/labels.js';
import type { Requirements } from '../../karpenter/requirements.js';
import type { AmiFamily, EC2NodeClass } from '../../karpenter/types.js';
import type { PoolCondition } from './conditions.js';
import { firstUsers } from './sites.js';

const RESERVATION_LABELS: readonly string[] = [
  LABEL.reservationId,
  LABEL.reservationType,
  LABEL.reservationInterruptible,
];

function meets(family: AmiFamily, requirements: Requirements): boolean {
  const { os, windowsBuild } = AMI_TRAITS[family];
  const passes = (key: string, value: string | undefined): boolean => {
    const constraint = requirements.get(key);
    return !constraint || allows(constraint, value);
  };
  return passes(LABEL.os, os) && passes(LABEL.windowsBuild, windowsBuild);
}

/** The site, the cause as a sentence, and the fix. Nothing where the class is not to blame. */
export function classCause(
  conditions: readonly PoolCondition[],
  requirements: Requirements,
  nodeClass: Located<EC2NodeClass>,
): Problem | undefined {
  const { spec, metadata } = nodeClass.value;
  for (const { key = '', description, site } of conditions.filter(({ types }) => types === 0n)) {
    if (key === LABEL.os || key === LABEL.windowsBuild) {
      const family = effectiveAmiFamily(spec);
      const fitting = AMI_FAMILIES.filter((each) => each !== 'Custom' && meets(each, requirements));
      if (fitting.length === 0) continue;
      const taken = family === 'Custom' ? ', which Karpenter takes for Linux' : '';
      return {
        ...(family === 'Custom' ? firstUsers(nodeClass.locate(['spec', 'amiFamily']), site()) : site()),
        message: `It requires ${description}, and its class "${metadata.name}" has the amiFamily ${family}${taken}.`,
        fix: `Use a class whose amiFamily is ${listed(fitting, 'or')}${family === 'Custom' ? ', which can select your own image too' : ''}.`,
      };
    }
    const wanted = requirements.get(key);
    const isReserved =
      key === LABEL.capacityType ? wanted && allows(wanted, 'reserved') : RESERVATION_LABELS.includes(key);
    if (isReserved && !spec.capacityReservationSelectorTerms?.length) {
      return {
        ...site(),
        message: `It requires ${description}, and its class "${metadata.name}" selects no capacity reservation.`,
        fix: 'Add capacityReservationSelectorTerms to the class, or allow on-demand nodes.',
      };
    }
  }
  return undefined;
}
