import { karpctl, project } from '../../support/cli.js';
import { withValues } from '../../support/render.js';

export interface Found {
  severity: string;
  code: string;
  message: string;
  fix?: string;
  object?: string;
  /** The text of the line that it points to, or the flag. */
  at: string;
}

/** All that `validate` finds but the notes on `@latest` and on the version, which the smallest config always has. */
export async function validate(files: Record<string, string>, ...args: string[]): Promise<Found[]> {
  const { stdout } = await karpctl(project(files), ['validate', '--format', 'json', ...args]);
  return JSON.parse(stdout)
    .diagnostics.filter(({ code }: Found) => code !== 'unpinned-ami' && code !== 'unstated-karpenter-version')
    .map((each: Found & { file?: string; line: number; flag: string }) => ({
      ...each,
      at: each.file ? files[each.file]?.split('\n')[each.line - 1]?.trim() : each.flag,
    }));
}

export const brief = (found: Found[]) => found.map(({ severity, code, at }) => `${severity} ${code} @ ${at}`);

export const indent = (text: string, by: number) => text.replace(/^(?=.)/gm, ' '.repeat(by));

/** Values with these lines in the default pool and the default class. */
export function entries({ pool = '', nodeClass = '' }) {
  const section = (name: string, lines: string) => (lines ? `${name}:\n  default:\n${indent(lines, 4)}\n` : '');
  return section('nodePools', pool) + section('ec2NodeClasses', nodeClass);
}

export const check = (parts: { pool?: string; nodeClass?: string }, config = '', ...args: string[]) =>
  validate(withValues(entries(parts), config), ...args);

export const req = (key: string, values: string, operator = 'In', more = '') =>
  `- {key: ${key}, operator: ${operator}, values: [${values}]${more}}`;

export const AL2023 = 'amiFamily: AL2023\namiSelectorTerms: [{alias: al2023@v20250101}]\nblockDeviceMappings: []\n';
