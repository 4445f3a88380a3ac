import { failure, type Code, type Report } from '../base/diagnostics/diagnostic.js';
import type { Site } from '../base/diagnostics/origin.js';

/** The newest patch release of each minor version of Karpenter 1, by minor. */
const RELEASES: readonly string[] = [
  '1.0.14',
  '1.1.10',
  '1.2.8',
  '1.3.8',
  '1.4.4',
  '1.5.8',
  '1.6.8',
  '1.7.6',
  '1.8.8',
  '1.9.2',
  '1.10.2',
  '1.11.3',
  '1.12.2',
  '1.13.1',
  '1.14.1',
  '1.15.3',
];

export const NEWEST_MINOR = RELEASES.length - 1;

export interface KarpenterVersion {
  /** The release to install, such as `1.14.1`. */
  readonly release: string;
  /** The minor version whose rules apply: at most `NEWEST_MINOR`. */
  readonly minor: number;
}

export const codes = {
  invalidVersion: {
    name: 'invalid-karpenter-version',
    severity: 'error',
    summary: 'The Karpenter version is not a version number, or is older than 1.0.',
  },
  newerVersion: {
    name: 'newer-karpenter-version',
    severity: 'warning',
    summary: 'The Karpenter version is newer than karpctl knows, so it is checked as the newest known one.',
  },
} as const satisfies Record<string, Code>;

/** The newest known patch release of a minor version. */
export function karpenterVersion(minor: number = NEWEST_MINOR): KarpenterVersion {
  return { release: RELEASES[minor] ?? `1.${minor}.0`, minor: Math.min(minor, NEWEST_MINOR) };
}

/** For whatever names no version. It never moves, since upgrading karpctl must not upgrade Karpenter. */
export const DEFAULT_VERSION: KarpenterVersion = { release: '1.14.1', minor: 14 };

/** Reads `1.14.1`, `v1.14.1` or `1.14`. Without a text, it gives the default. */
export function resolveVersion(text: string | undefined, site: Site, report: Report): KarpenterVersion {
  if (text === undefined) return DEFAULT_VERSION;
  const match = /^v?([1-9]\d{0,3})\.(0|[1-9]\d{0,3})(\.\d+(?:-[\w.-]+)?)?$/.exec(text);
  if (!match) {
    throw failure(codes.invalidVersion, {
      ...site,
      message: `"${text}" is not a Karpenter version that karpctl supports.`,
      fix: `Use a version from 1.0 to 1.${NEWEST_MINOR}, such as ${karpenterVersion().release}.`,
    });
  }
  const major = Number(match[1]);
  const minor = Number(match[2]);
  const known = major === 1 && minor <= NEWEST_MINOR;
  if (!known) {
    report(codes.newerVersion, {
      ...site,
      message: `Karpenter ${text} is newer than karpctl knows, so it is checked as 1.${NEWEST_MINOR}.`,
      fix: 'Upgrade karpctl. Until then, newer fields are not checked and newer IAM permissions are missing.',
    });
  }
  if (known && match[3] === undefined) return karpenterVersion(minor);
  return { release: `${major}.${minor}${match[3] ?? '.0'}`, minor: known ? minor : NEWEST_MINOR };
}
