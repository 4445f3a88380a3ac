import { ENTRY_KINDS, LOWERED_KEYS } from '../../karpenter/fields.js';

const CHART_KEYS: readonly string[] = ['global', ...ENTRY_KINDS.map(({ section }) => section), ...LOWERED_KEYS.top];
const RELEASE_KEYS = ['values', 'set', 'set_list', 'set_sensitive'];

/** Where a key of a config belongs that is often written at the wrong depth. */
export function misplaced(key: string): string | undefined {
  if (CHART_KEYS.includes(key)) {
    return 'It is a value of the chart: make it an item of karpenter.karpenter_resources.values, after "- ".';
  }
  if (RELEASE_KEYS.includes(key)) {
    return 'Put it under karpenter.karpenter_resources for pools and classes, or under karpenter for the controller.';
  }
  return key === 'karpenter_resources' ? 'Put it directly under karpenter.' : undefined;
}
