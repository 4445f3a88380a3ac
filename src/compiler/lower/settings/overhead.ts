// `vmReservedMemory`. Karpenter has one figure for all types, and too small a one launches nodes that pods do not fit.

import type { Catalog, TypeSet } from '../../../catalog/catalog.js';
import { controllerSettings } from '../../../catalog/settings.js';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { parseQuantity, quantityValue } from '../../../karpenter/quantity.js';
import { codes as schemaCodes } from '../../../karpenter/schema/codes.js';
import type { ValueMap } from '../../../base/tree.js';
import { codes } from './codes.js';
import { typesIn } from './scope.js';
import { reportTie, settingId, type Setting } from './setting.js';

const PRECISION = 1e6;

/** Rounds up, once the error of binary fractions is gone: 0.75% is exactly 0.0075. */
function rounded(share: number): number {
  return Math.ceil(Number((share * PRECISION).toPrecision(12))) / PRECISION;
}

function percent(share: number): string {
  return `${Number((share * 100).toPrecision(12))}%`;
}

/** The largest share of memory that a reservation takes on any of these types. */
function largestShare(reserved: string | number, types: TypeSet, catalog: Catalog): number {
  if (String(reserved).endsWith('%')) return rounded(Number.parseFloat(String(reserved)) / 100);
  const quantity = parseQuantity(reserved);
  const smallest = Math.min(...catalog.list(types).map(({ memoryMiB }) => memoryMiB * 2 ** 20));
  return rounded((quantity ? quantityValue(quantity) : 0) / smallest);
}

/** The controller's values for the largest share that a launchable type needs. The user's own figure goes over them. */
export function overheadValues(
  settings: readonly Setting[],
  launchable: TypeSet,
  catalog: Catalog,
  controller: ValueMap,
  report: Report,
): ValueMap {
  const needs: { setting: Setting; won: TypeSet; share: number }[] = [];
  let unset = launchable;
  for (const setting of settings) {
    if (!setting.vmReservedMemory) continue;
    const { value, site } = setting.vmReservedMemory;
    const selected = typesIn(setting.scope, catalog);
    const rival = needs.find(
      (each) =>
        each.won & selected && each.setting.weight === setting.weight && each.setting.vmReservedMemory?.value !== value,
    );
    if (rival) reportTie('vmReservedMemory', rival.setting, setting, site, report);
    const won = selected & unset;
    const share = largestShare(value, won || selected, catalog);
    unset &= ~won;
    if (share < 1) needs.push({ setting, won, share });
    else
      report(schemaCodes.invalidValue, {
        ...site,
        message: 'This is all the memory of the smallest type that the setting selects.',
        fix: 'Reserve less.',
      });
  }
  const wanted = needs.filter(({ won }) => won !== 0n).map(({ share }) => share);
  const largest = Math.max(...wanted, unset === 0n ? 0 : controllerSettings(controller).vmMemoryOverhead);
  // The controller's chart drops the number 0.
  const values: ValueMap = wanted.length > 0 ? { settings: { vmMemoryOverheadPercent: largest || '0' } } : {};
  const assumed = controllerSettings(values, controller).vmMemoryOverhead;
  const decisive = needs.find(({ won, share }) => won !== 0n && share === assumed);
  const fixFor = (won: bigint, share: number): string => {
    if (share > assumed) return "Remove the controller's own vmMemoryOverheadPercent, so that karpctl can raise it.";
    if (won === 0n) return 'Remove it: it decides nothing for any type that a pool launches.';
    if (decisive) return `That is what "${decisive.setting.name}" needs. To lower it, let that setting reserve less.`;
    return unset === 0n || assumed !== controllerSettings().vmMemoryOverhead
      ? "That is the controller's own vmMemoryOverheadPercent. To lower it, change it there."
      : 'To lower that figure, give every type that a pool launches a vmReservedMemory, as with the selector "*".';
  };
  for (const { setting, won, share } of needs.filter(
    (each) => each.share < assumed || (each.share > assumed && each.won !== 0n),
  )) {
    report(codes.overhead, {
      ...setting.vmReservedMemory?.site,
      object: settingId(setting.name),
      message: `This reserves at most ${percent(share)} of memory, but Karpenter has one figure for all types and will assume ${percent(assumed)}.`,
      fix: fixFor(won, share),
    });
  }
  return values;
}
