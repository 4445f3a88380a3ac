import { join } from 'node:path';
import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { originAt, type Origin } from '../../../base/diagnostics/origin.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { codes as valueCodes } from '../../../formats/helm-values/codes.js';
import { readSource } from '../../../base/files/read.js';
import { DND_IT_COMPAT } from '../options.js';
import { argument, type BlockInstance } from '../../../formats/hcl/blocks.js';
import type { Folder } from '../../../formats/hcl/folder.js';
import { codes } from './codes.js';

const CHART_VERSION = '1.0.3';

export function warnOfHelmArguments({ address, block, scope }: BlockInstance, report: Report): void {
  const [chart, version, reuse] = ['chart', 'version', 'reuse_values'].map((name) => argument(block, name, scope));
  const inName =
    chart?.kind === 'string' ? /karpenter-resources[-:](v?\d[^/]*?)(?:\.tgz)?$/.exec(chart.value)?.[1] : undefined;
  const pinned = version?.kind === 'string' ? version.value : inName;
  if (version?.kind === 'unknown' || (pinned && pinned.replace(/^=?\s*v?/, '') !== CHART_VERSION)) {
    report(codes.chartVersionPinned, {
      origin: (version ?? chart)?.keyOrigin,
      message: `${address} pins the chart to ${pinned ?? 'a version that karpctl cannot know'}, and karpctl has the defaults of ${CHART_VERSION}. Any that differ can replace nodes.`,
      fix: `Compare with the cluster in "karpctl plan" before you apply. --compat ${DND_IT_COMPAT} reproduces only that version.`,
    });
  }
  if (reuse?.kind === 'bool' && reuse.value) {
    report(codes.hclNotRead, {
      origin: reuse.keyOrigin,
      message: 'With reuse_values the release may hold values that are in no file, and karpctl cannot see them.',
      fix: 'Add what "helm get values" shows to the block.',
    });
  }
}

export function warnOfRepeatedKeys(origins: Iterable<Origin>, report: Report): void {
  for (const origin of origins) {
    report(valueCodes.duplicateKey, {
      origin,
      severity: 'warning',
      message: 'This key is already in this object.',
      fix: 'Join the two into one. Otherwise the later replaces the earlier, as it does in Terraform.',
    });
  }
}

export function warnOfUnreadFiles(folder: Folder, report: Report): void {
  for (const name of folder.foreignNames()) {
    const file = { ...readSource(join(folder.path, name)), confidential: true };
    const mention = file.text.search(/karpenter/i);
    if (mention < 0) continue;
    const message = `${name} mentions Karpenter, but karpctl reads only .tf files.`;
    report(codes.hclNotRead, {
      origin: originAt(file, mention),
      message,
      fix: 'If it matters, write it as a .tf file.',
    });
  }
}

/** A `--var` may also be for a `*.hbs` file, so only one that nearly names a variable is suspect. */
export function warnOfMisspeltVars(
  names: readonly string[],
  used: readonly string[],
  folder: Folder,
  report: Report,
): void {
  for (const name of names.map((each) => each.replace(/^var\./, ''))) {
    const meant = used.includes(name) ? undefined : closest(name, used);
    if (meant === undefined || folder.find(({ blocks }) => blocks.get(`var.${name}`))) continue;
    const origin = { kind: 'flag', flag: `--var ${name}` } as const;
    report(codes.hclNotRead, { origin, message: `No variable is named "${name}".`, fix: `Did you mean "${meant}"?` });
  }
}
