// Puts kubelet flags into a class's user data, in its AMI family's own form, beside what the user wrote.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import type { EC2NodeClass } from '../../../karpenter/types.js';
import { keepsSetting, KUBERNETES_SETTINGS, type Shape } from '../../../karpenter/user-data/bottlerocket.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { NODE_CONFIG_TYPE, SCRIPT_TYPE, writeMime } from '../../../karpenter/user-data/mime.js';
import { NODE_CONFIG_API } from '../../../karpenter/user-data/node-config.js';
import { readUserData } from '../../../karpenter/user-data/read.js';
import { isTable, tomlAt, writeToml, type TomlTable, type TomlValue } from '../../../karpenter/user-data/toml.js';
import { renderTemplate } from '../../../base/template.js';
import { writeYaml } from '../../../formats/helm-values/yaml/write.js';
import { readBoolean } from './arguments.js';
import { codes } from './codes.js';
import { settingId, type Winner } from './setting.js';

/** The flags that Bottlerocket has a setting for. Most have the same name there. */
const BOTTLEROCKET_NAMES = new Map<string, string>([
  ...[
    ...['allowed-unsafe-sysctls', 'cluster-domain', 'container-log-max-files', 'container-log-max-size'],
    ...['cpu-manager-policy', 'cpu-manager-reconcile-period', 'event-burst', 'event-qps', 'kube-api-burst'],
    ...['kube-api-qps', 'memory-manager-policy', 'registry-burst', 'registry-qps', 'seccomp-default'],
    ...['topology-manager-policy', 'topology-manager-scope'],
  ].map((name): [string, string] => [name, name]),
  ['pod-max-pids', 'pod-pids-limit'],
  ['rotate-server-certificates', 'server-tls-bootstrap'],
  ['v', 'log-level'],
]);

type Refuse = (flag: Winner, why: string, fix: string) => void;

function tomlValue(text: string, shape: Shape): TomlValue | undefined {
  if (shape === 'integer') return /^-?\d{1,18}$/.test(text) ? BigInt(text) : undefined;
  if (shape === 'boolean') return readBoolean(text);
  return shape === 'text' ? text : text.split(',');
}

function withSettings(table: TomlTable, flags: readonly Winner[], release: string, refuse: Refuse): TomlTable {
  const tableAt = (...path: string[]): TomlTable => {
    const found = tomlAt(table, path);
    return isTable(found) ? found : {};
  };
  const kubernetes = { ...tableAt('settings', 'kubernetes') };
  for (const flag of flags) {
    const name = BOTTLEROCKET_NAMES.get(flag.path[1] ?? '') ?? '';
    const setting = KUBERNETES_SETTINGS.get(name);
    const value = setting && tomlValue(flag.value as string, setting.shape);
    if (!setting || !keepsSetting(setting, release)) {
      refuse(
        flag,
        `Bottlerocket takes no flags, and Karpenter ${release} passes on no setting for this one`,
        'Remove the flag, or use AL2023 for these types.',
      );
    } else if (value === undefined) refuse(flag, `Bottlerocket's ${name} is of another type`, 'Mend its value.');
    else kubernetes[name] = value;
  }
  return { ...table, settings: { ...tableAt('settings'), kubernetes } };
}

/** The class's user data with these flags. Where it cannot be read, it stays as it is, and a rule says why. */
export function withFlags(
  { spec, metadata }: EC2NodeClass,
  flags: readonly Winner[],
  release: string,
  report: Report,
): string | undefined {
  const family = effectiveAmiFamily(spec);
  const own = readUserData(family, spec.userData);
  if (own instanceof Flaw) return spec.userData;
  const refuse: Refuse = (flag, why, fix) =>
    report(codes.unsupportedArgument, {
      ...flag.site,
      object: settingId(flag.setting),
      message: `The class "${metadata.name}" cannot take --${flag.path[1]}: ${why}.`,
      fix,
    });
  const written = flags.map(({ path, value }) => `--${path[1]}=${value as string}`);
  switch (own.format) {
    case 'custom':
      for (const flag of flags)
        refuse(
          flag,
          'karpctl cannot know how a Custom image starts its kubelet',
          "Put the flag in the class's own userData.",
        );
      return spec.userData;
    case 'toml':
      return writeToml(withSettings(own.table, flags, release, refuse));
    case 'powershell':
      return [spec.userData, renderTemplate('user-data/windows.ps1.hbs', { flags: written.join(' ') })]
        .filter(Boolean)
        .join('\n');
    case 'parts': {
      const [type, content] =
        family === 'AL2'
          ? // systemd reads a single % as the start of a specifier.
            [SCRIPT_TYPE, renderTemplate('user-data/al2.sh.hbs', { flags: written.join(' ').replaceAll('%', '%%') })]
          : [
              NODE_CONFIG_TYPE,
              writeYaml({ apiVersion: NODE_CONFIG_API, kind: 'NodeConfig', spec: { kubelet: { flags: written } } }),
            ];
      return own.parts.length === 0
        ? content
        : writeMime([...own.parts, { headers: [['Content-Type', type]], content }]);
    }
  }
}
