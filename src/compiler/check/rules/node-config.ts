import type { Code, Report } from '../../../base/diagnostics/diagnostic.js';
import type { Site } from '../../../base/diagnostics/origin.js';
import { formatPath, type Path } from '../../../base/diagnostics/path.js';
import { didYouMean } from '../../../base/diagnostics/wording.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { Kubelet } from '../../../karpenter/types.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { mediaTypeOf, NODE_CONFIG_TYPE } from '../../../karpenter/user-data/mime.js';
import { NODE_CONFIG_API, readYamlMap } from '../../../karpenter/user-data/node-config.js';
import { readToml } from '../../../karpenter/user-data/toml.js';
import { getPath, isMap, type Value, type ValueMap } from '../../../base/tree.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';
import { lookOf, userDataOf } from '../user-data.js';

export const codes = {
  invalidNodeConfig: {
    name: 'invalid-node-config',
    severity: 'error',
    summary: 'What Karpenter passes to AL2023 as a NodeConfig is not a valid one, so nodes never join.',
  },
  ignoredNodeConfig: {
    name: 'ignored-node-config-field',
    severity: 'warning',
    summary:
      "A NodeConfig has a misspelt or misplaced field, which nodeadm ignores. It is a note for a kubelet setting that Karpenter's own NodeConfig replaces.",
  },
} as const satisfies Record<string, Code>;

const CONTAINERD_CONFIG = ['spec', 'containerd', 'config'];
const isText = (value: Value): boolean => typeof value === 'string';
const SHAPES: readonly (readonly [Path, string, (value: Value) => boolean])[] = [
  [['spec'], 'a map', isMap],
  ...['cluster', 'containerd', 'instance', 'kubelet', 'featureGates'].map(
    (key) => [['spec', key], 'a map', isMap] as const,
  ),
  [['spec', 'kubelet', 'config'], 'a map', isMap],
  [['spec', 'kubelet', 'flags'], 'a list of texts', (value) => Array.isArray(value) && value.every(isText)],
  [CONTAINERD_CONFIG, 'a text', isText],
];

const FIELDS: readonly (readonly [Path, readonly string[]])[] = [
  [[], ['apiVersion', 'kind', 'metadata', 'spec']],
  [['spec'], ['cluster', 'containerd', 'instance', 'kubelet', 'featureGates']],
  [
    ['spec', 'kubelet'],
    ['config', 'flags', 'maxPodsExpression'],
  ],
];
const KUBELET_SETTING = /^(maxPods|clusterDNS|\w+Reserved|eviction\w+|imageGC\w+)$/;

function checkTypes(config: ValueMap, at: (path: Path) => Site, report: Report): void {
  for (const [key, wanted] of Object.entries({ apiVersion: NODE_CONFIG_API, kind: 'NodeConfig' })) {
    if (config[key] === wanted) continue;
    const message = `A NodeConfig must have "${key}: ${wanted}", or nodeadm fails and the node never joins.`;
    const fix = 'Write that. In a MIME part, an empty line must come between the headers and the NodeConfig.';
    return report(codes.invalidNodeConfig, { ...at([key]), message, fix });
  }
  for (const [path, shape, fits] of SHAPES) {
    const value = getPath(config, path) ?? undefined;
    if (value === undefined || fits(value)) continue;
    const message = `The NodeConfig's ${formatPath(path)} must be ${shape}, or nodeadm fails and the node never joins.`;
    report(codes.invalidNodeConfig, { ...at(path), message });
  }
  const containerd = getPath(config, CONTAINERD_CONFIG);
  const table = typeof containerd === 'string' && readToml(containerd);
  if (table instanceof Flaw) {
    const message = `containerd cannot start with this config, so the node never joins. ${table.message}`;
    report(codes.invalidNodeConfig, { ...at(CONTAINERD_CONFIG), message });
  }
}

/** nodeadm gains fields, so an unknown one counts only where it is plainly a slip. */
function checkFields(config: ValueMap, kubelet: Kubelet, at: (path: Path) => Site, report: Report): void {
  const keysAt = (path: Path): string[] => {
    const map = getPath(config, path);
    return isMap(map) ? Object.keys(map) : [];
  };
  for (const [path, known] of FIELDS) {
    for (const key of keysAt(path).filter((each) => !known.includes(each))) {
      const home = KUBELET_SETTING.test(key)
        ? ['spec', 'kubelet', 'config']
        : FIELDS.find(([, keys]) => keys.includes(key))?.[0];
      const fix = home?.length ? `Move it under ${formatPath(home)}.` : didYouMean(key, known);
      if (fix === undefined) continue;
      const message = `nodeadm ignores the NodeConfig's ${formatPath([...path, key])}.`;
      report(codes.ignoredNodeConfig, { ...at([...path, key]), message, fix });
    }
  }
  for (const key of keysAt(['spec', 'kubelet', 'config'])) {
    // Maps are merged key by key.
    if (key !== 'maxPods' && (!Object.hasOwn(kubelet, key) || isMap(getPath(kubelet, [key])))) continue;
    report(codes.ignoredNodeConfig, {
      ...at(['spec', 'kubelet', 'config', key]),
      severity: 'note',
      message: `Karpenter's own NodeConfig comes last and sets ${key}, so this value has no effect.`,
      fix: `Set it only in the class's kubelet.${key}.`,
    });
  }
}

export const nodeConfig: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const reading = spec.userData && effectiveAmiFamily(spec) === 'AL2023' && userDataOf(spec);
    if (!reading || reading instanceof Flaw || reading.format !== 'parts') return;
    for (const part of reading.parts) {
      const look = lookOf(part.content);
      const isTaken = mediaTypeOf(part) === NODE_CONFIG_TYPE;
      // A bare text of another format is the format rule's, and nodeadm decodes base64 itself.
      const isOurs = reading.isArchive
        ? isTaken && look !== 'base64'
        : look === 'a NodeConfig' || (isTaken && (!look || look === 'a shell script'));
      if (!isOurs) continue;
      const siteAt = (offset: number): Site => userDataSite(nodeClass, part.offset + offset);
      const config = readYamlMap(part.content);
      if (config instanceof Flaw) {
        const effect = isTaken ? 'the node never joins' : 'Karpenter takes it for a shell script, and it has no effect';
        const message = `The NodeConfig is not valid YAML, so ${effect}. ${config.message}`;
        report(codes.invalidNodeConfig, { ...siteAt(config.offset), message, fix: config.fix });
      } else if (!reading.isArchive && (look === 'a shell script' || Object.keys(config.value).length === 0)) {
        report(codes.invalidNodeConfig, {
          ...siteAt(0),
          message:
            'This text happens to parse as a YAML map, so Karpenter passes it on as a NodeConfig, and the node never joins.',
          fix: 'In a script, put a command without ": " first, such as "set -e". Remove user data that has only comments.',
        });
      } else {
        const at = (path: Path): Site => siteAt(config.offsetOf(path));
        checkTypes(config.value, at, report);
        checkFields(config.value, spec.kubelet ?? {}, at, report);
      }
    }
  },
};
