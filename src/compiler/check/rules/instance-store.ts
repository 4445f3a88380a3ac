// With RAID0, Karpenter adds a bootstrap command to Bottlerocket's user data. The node boots only if that one succeeds.

import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { predatesBootstrapCommands } from '../../../karpenter/ami-releases.js';
import { amiAlias, effectiveAmiFamily } from '../../../karpenter/ami.js';
import { has } from '../../../karpenter/features.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { isTable, tomlAt, tomlOffset, type TomlValue } from '../../../karpenter/user-data/toml.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';
import { userDataOf } from '../user-data.js';

export const codes = {
  instanceStoreConflict: {
    name: 'instance-store-conflict',
    severity: 'warning',
    summary: 'A Bottlerocket class has RAID0, and also sets up the local disks itself or pins an image too old for it.',
  },
} as const satisfies Record<string, Code>;

const COMMANDS = ['settings', 'bootstrap-commands'];

/** Karpenter's own command, which replaces one of the same name. */
const KARPENTERS = '000-mount-instance-storage';

function setsUpDisks(entry: TomlValue): boolean {
  const commands = tomlAt(entry, ['commands']);
  const isInit = (words: TomlValue): boolean =>
    Array.isArray(words) && words[1] === 'ephemeral-storage' && words[2] === 'init';
  return tomlAt(entry, ['mode']) !== 'off' && Array.isArray(commands) && commands.some(isInit);
}

export const instanceStore: Rule = {
  codes,
  renderedClass(nodeClass, { version }, report) {
    const { spec } = nodeClass.value;
    if (spec.instanceStorePolicy !== 'RAID0' || effectiveAmiFamily(spec) !== 'Bottlerocket') return;
    if (!has(version, 'v1Only')) return;
    const alias = amiAlias(spec);
    if (alias && predatesBootstrapCommands(alias)) {
      report(codes.instanceStoreConflict, {
        ...nodeClass.locate(['spec', 'amiSelectorTerms', alias.index, 'alias']),
        message: `For RAID0 Karpenter adds a bootstrap command, which Bottlerocket ${alias.version} does not know, so its nodes never join.`,
        fix: 'Pin v1.22.0 or later, or remove instanceStorePolicy.',
      });
    }
    const reading = spec.userData && userDataOf(spec);
    if (!reading || reading instanceof Flaw || reading.format !== 'toml') return;
    const entries = tomlAt(reading.table, COMMANDS);
    for (const [name, entry] of Object.entries(isTable(entries) ? entries : {})) {
      if (name === KARPENTERS || !setsUpDisks(entry)) continue;
      report(codes.instanceStoreConflict, {
        ...userDataSite(nodeClass, tomlOffset(spec.userData ?? '', [...COMMANDS, name])),
        message: `With RAID0 Karpenter sets up the local disks itself. The command "${name}" does so again, which can keep nodes that have such disks from booting.`,
        fix: 'Remove this bootstrap command.',
      });
    }
  },
};
