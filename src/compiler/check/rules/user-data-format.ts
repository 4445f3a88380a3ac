import type { Code } from '../../../base/diagnostics/diagnostic.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import { has } from '../../../karpenter/features.js';
import type { AmiFamily } from '../../../karpenter/types.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { isMime } from '../../../karpenter/user-data/mime.js';
import { looseInlineTable } from '../../../karpenter/user-data/toml.js';
import type { Rule } from '../rule.js';
import { isUsers, userDataSite } from '../sites.js';
import { lookOf, userDataOf, type Look } from '../user-data.js';

export const codes = {
  userDataFormat: {
    name: 'user-data-format',
    severity: 'error',
    summary: "A class's user data is in the format of another AMI family, or Karpenter cannot parse its TOML or MIME.",
  },
} as const satisfies Record<string, Code>;

interface Expectation {
  readonly takes: readonly Look[];
  readonly fix: string;
}

const WINDOWS: Expectation = {
  takes: [],
  fix: 'Write PowerShell, without the <powershell> tags: Karpenter adds them.',
};
const EXPECTED: Partial<Record<AmiFamily, Expectation>> = {
  AL2: {
    takes: ['a shell script', 'a MIME archive'],
    fix: 'Write a shell script, or a MIME archive for other kinds of part.',
  },
  AL2023: {
    takes: ['a shell script', 'a MIME archive', 'a NodeConfig'],
    fix: 'Write a NodeConfig or a shell script, or a MIME archive for other kinds of part.',
  },
  Bottlerocket: {
    takes: ['TOML'],
    fix: 'Write TOML settings. Bottlerocket runs scripts only in bootstrap containers.',
  },
  Windows2019: WINDOWS,
  Windows2022: WINDOWS,
  Windows2025: WINDOWS,
};

export const userDataFormat: Rule = {
  codes,
  renderedClass(nodeClass, { version }, report) {
    const { spec } = nodeClass.value;
    const family = effectiveAmiFamily(spec);
    const expected = EXPECTED[family];
    const text = spec.userData;
    if (!text || !expected) return;
    const reading = userDataOf(spec);
    const look = lookOf(text);
    const fail = (offset: number, message: string, fix: string | undefined): void =>
      report(codes.userDataFormat, { ...userDataSite(nodeClass, offset), message, fix });
    const start = Math.max(0, text.search(/\S/));
    // "#!" is a comment in TOML, so a text that parses has done no harm.
    const isToml = !(reading instanceof Flaw) && reading.format === 'toml';
    const looseTable = isToml && !has(version, 'newerToml') ? looseInlineTable(text) : -1;
    if (look && !expected.takes.includes(look) && !isToml) {
      const source = isUsers(nodeClass.locate(['spec', 'amiFamily'])) ? '' : " (the chart's default family)";
      const what = look === 'PowerShell' ? 'PowerShell in tags' : look;
      const fix = look === 'base64' ? 'Give the plain text: Karpenter encodes it.' : expected.fix;
      fail(start, `The user data is ${what}, which does not work with ${family}${source}.`, fix);
    } else if (text.startsWith('\uFEFF') && expected !== WINDOWS && look !== 'a NodeConfig') {
      const message = 'The user data starts with a byte order mark, which hides its format, so it does not work.';
      fail(0, message, 'Save the file as UTF-8 without one.');
    } else if (reading instanceof Flaw) {
      const fix = reading.fix ?? (look ? undefined : expected.fix);
      fail(reading.offset, `${reading.message} Karpenter cannot read the user data, so no node launches.`, fix);
    } else if (looseTable >= 0) {
      const message = `Karpenter ${version.release} cannot read an inline table with a line break or a last comma, so no node launches.`;
      fail(looseTable, message, 'Write it on one line, or under a [header] of its own.');
    } else if (look === 'a MIME archive' && !isMime(text)) {
      const fix = 'Start with "MIME-Version:" and a multipart "Content-Type:". Letter case counts.';
      fail(start, 'Karpenter does not take this for a MIME archive, so none of its parts is run.', fix);
    } else if (reading.format === 'parts' && reading.parts.length === 0) {
      const fix = 'Start each part with a line of "--" and the boundary that the Content-Type names.';
      fail(
        Math.max(0, text.search(/(?<=^[ \t]*)--/m)),
        'The archive has no part, so Karpenter drops all that is in it.',
        fix,
      );
    }
  },
};
