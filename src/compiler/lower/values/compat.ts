import type { Config } from '../../config/config.js';
import { isOmitted, LOWERED_KEYS } from '../../../karpenter/fields.js';
import { DND_IT_COMPAT } from '../../config/options.js';
import { attempt } from '../../../base/diagnostics/diagnostic.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { getPath, isMap, withPath, type Value, type ValueMap } from '../../../base/tree.js';
import { readYaml } from '../../../formats/helm-values/yaml/read.js';
import { codes } from '../codes.js';
import type { EntryEdit, NamedEntry } from './entries.js';

/** The keys of an entry that DND-IT's chart renders. It ignores any other. */
const RENDERED = {
  nodePools: [
    ...['labels', 'annotations', 'nodeClassRef', 'taints', 'startupTaints', 'expireAfter', 'terminationGracePeriod'],
    ...['requirements', 'disruption', 'limits', 'weight'],
  ],
  ec2NodeClasses: [
    ...['kubelet', 'amiFamily', 'subnetSelectorTerms', 'securityGroupSelectorTerms', 'role', 'amiSelectorTerms'],
    ...['capacityReservationSelectorTerms', 'tags', 'metadataOptions', 'blockDeviceMappings', 'instanceStorePolicy'],
    ...['userData', 'detailedMonitoring', 'associatePublicIPAddress'],
  ],
};
const RENDERED_DISRUPTION = ['consolidationPolicy', 'consolidateAfter', 'budgets'];
const OUR_KEYS = ['enabled', 'metadata', 'spec', 'eksDiscovery'];

interface Difference {
  readonly path: Path;
  /** What that chart takes the value to be. */
  readonly value: Value | undefined;
  /** Completes "DND-IT's chart …". */
  readonly effect: string;
}

/** DND-IT's chart pastes user data into a YAML block scalar, so YAML's rules for line ends and indentation apply to it. */
function throughBlockScalar(text: string): string {
  const block = `userData: |\n    ${text.replaceAll('\n', '\n    ')}\n`;
  const read = attempt(
    () => undefined,
    () => getPath(readYaml({ path: 'userData', text: block })[0]?.value, ['userData']),
  );
  return typeof read === 'string' ? read : text.replace(/\n*$/, '\n');
}

function ignoredKeys(map: ValueMap, known: readonly string[], parent: Path): Difference[] {
  return Object.keys(map)
    .filter((key) => !known.includes(key) && !isOmitted(key, map[key]))
    .map((key) => ({ path: [...parent, key], value: undefined, effect: `ignores ${[...parent, key].join('.')}` }));
}

function differences({ kind, name, entry: { value } }: NamedEntry): Difference[] {
  if (value.enabled === false) return [];
  const found: Difference[] = [];
  if (value.enabled == null) {
    found.push({
      path: ['enabled'],
      value: false,
      effect: `leaves out ${kind.kind} ${name}, which lacks "enabled: true"`,
    });
    return found;
  }
  const known = [...RENDERED[kind.section], ...LOWERED_KEYS[kind.section], ...OUR_KEYS];
  // Without a nodeClassRef that chart gives no valid pool, so there is no result to keep.
  found.push(...ignoredKeys(value, value.nodeClassRef == null ? [...known, 'providerRef'] : known, []));
  if (isMap(value.disruption)) found.push(...ignoredKeys(value.disruption, RENDERED_DISRUPTION, ['disruption']));
  const userData = typeof value.userData === 'string' && value.userData !== '' && throughBlockScalar(value.userData);
  if (userData !== false && userData !== value.userData) {
    const effect = 'ends userData in exactly one newline, with LF line ends and no common indentation';
    found.push({ path: ['userData'], value: userData, effect });
  }
  return found;
}

/**
 * With `compat`, gives each entry the meaning that it has in DND-IT's chart. Without it, a config in HCL is most
 * likely running on that chart today, so its user is warned of each difference. Documents never went through it.
 */
export function compatEdit(config: Config): EntryEdit {
  const documents = new Set(config.documents.map(({ value }) => `${value.kind}/${value.metadata.name}`));
  return (named, report) => {
    const { entry } = named;
    if (documents.has(named.id)) return entry;
    let { value } = entry;
    for (const { path, effect, value: theirs } of differences(named)) {
      const site = entry.locate(path[0] === 'enabled' ? [] : path, 'key');
      if (config.compat) {
        report(codes.compatApplied, {
          ...site,
          message: `DND-IT's chart ${effect}, and so does compat: ${config.compat}.`,
        });
        value = withPath(value, path, theirs);
      } else {
        report(codes.compatDiffers, {
          ...site,
          message: `DND-IT's chart ${effect}. karpctl does not, so this can add or replace nodes.`,
          fix: `Pass --compat ${DND_IT_COMPAT} to keep the specs that run today.`,
        });
      }
    }
    return value === entry.value ? entry : { ...entry, value };
  };
}
