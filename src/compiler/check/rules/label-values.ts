import { labelIndex } from '../../../catalog/match.js';
import { DEVICE_NAMES } from '../../../catalog/names.js';
import type { NodeSettings } from '../../../catalog/settings.js';
import { shippedCatalog } from '../../../catalog/store.js';
import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { LABEL } from '../../../karpenter/labels.js';
import { listedValues, wastedEffect, type ListedValue } from '../conditions.js';
import type { Rule } from '../rule.js';

export const codes = {
  unknownLabelValue: {
    name: 'unknown-label-value',
    severity: 'warning',
    summary: 'A requirement lists a value that a well-known label never has, such as the architecture x86_64.',
  },
} as const satisfies Record<string, Code>;

const BOOLEANS = ['true', 'false'];
const FIXED_VALUES = new Map<string, readonly string[]>([
  [LABEL.arch, ['amd64', 'arm64']],
  [LABEL.os, ['linux', 'windows']],
  [LABEL.capacityType, ['on-demand', 'spot', 'reserved']],
  [LABEL.hypervisor, ['nitro', 'xen', '']],
  [LABEL.tenancy, ['default', 'dedicated']],
  [LABEL.flex, BOOLEANS],
  [LABEL.encryptionInTransit, BOOLEANS],
]);

/** Labels to which AWS adds values, with the form that a value which the table lacks would have. */
const GROWING_VALUES = new Map<string, RegExp>([
  [LABEL.category, /^[a-z]{1,3}$/],
  [LABEL.size, /^(\d+xlarge|metal-\d+xl)$/],
  [LABEL.cpuManufacturer, /^(apple|nvidia)$/],
  [LABEL.gpuManufacturer, /^intel$/],
  [LABEL.acceleratorManufacturer, /^(qualcomm|xilinx)$/],
  [LABEL.gpuName, /^[a-z][a-z\d-]*$/],
  [LABEL.acceleratorName, /^[a-z][a-z\d-]*$/],
]);

const NUMBERS: ReadonlySet<string> = new Set([
  ...[LABEL.cpu, LABEL.generation, LABEL.gpuCount, LABEL.acceleratorCount, LABEL.cpuClockSpeed],
  ...[LABEL.memory, LABEL.gpuMemory, LABEL.localNvme, LABEL.ebsBandwidth, LABEL.networkBandwidth],
]);

/** What to write in place of a value that the label never has. Nothing for a value that it may have. */
function correction({ key, label, value, operator }: ListedValue, settings: NodeSettings): string | undefined {
  if (NUMBERS.has(key)) {
    const unit = key === LABEL.memory || key === LABEL.gpuMemory ? ' of MiB' : '';
    return /^\d+$/.test(value) ? undefined : `Write a whole number${unit}, with no unit.`;
  }
  // A list of what to keep out may hold devices that AWS has retired. A list of what to use may hold only coming ones.
  const form = (operator === 'In' ? DEVICE_NAMES.get(key) : undefined) ?? GROWING_VALUES.get(key);
  if (form?.test(value)) return undefined;
  const known = FIXED_VALUES.get(key) ?? [...(labelIndex(shippedCatalog(), label, settings)?.keys() ?? [])];
  if (known.includes(value)) return undefined;
  const choices = known.filter((each): each is string => Boolean(each));
  return didYouMean(value, choices) ?? `Use ${listed(choices, 'or', 8)}.`;
}

export const labelValues: Rule = {
  codes,
  pool(pool, { settingsOf }, report) {
    for (const each of listedValues(
      pool,
      (key) => FIXED_VALUES.has(key) || GROWING_VALUES.has(key) || NUMBERS.has(key),
    )) {
      const fix = correction(each, settingsOf(pool.value));
      if (fix === undefined) continue;
      const message = `No node has "${each.value}" for ${each.label}, ${wastedEffect(each)}.`;
      report(codes.unknownLabelValue, { ...each.site(), message, fix });
    }
  },
};
