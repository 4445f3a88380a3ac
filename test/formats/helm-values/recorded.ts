import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../support/cli.js';

type Result = { values?: object; error?: true };

export interface HelmCase {
  name: string;
  defaults: string;
  files: Record<string, string>;
  encodings?: Record<string, string>;
  args: string[];
  helm3: Result;
  helm4: Result;
}

export interface ProviderCase {
  name: string;
  defaults: string;
  release: { values?: string[] };
  provider: Result;
}

/** `JSON.parse`, but a whole number too long for a float stays exact, as text with a mark. */
export function parseExact(json: string) {
  return JSON.parse(
    json.replace(/"(?:[^"\\]|\\.)*"|(?<![\d.])-?\d{16,}(?![\d.eE])/g, (m) => (m[0] === '"' ? m : `"#${m}"`)),
  );
}

function cases<T>(name: string): T[] {
  return readFileSync(join(ROOT, 'test/fixtures', name), 'utf8')
    .trim()
    .split('\n')
    .map(parseExact);
}

/** Results recorded from Helm 3.19.0 and 4.2.0, and from Terraform's Helm provider 3.1.2. */
export const helmCases = cases<HelmCase>('helm-merge.jsonl');
export const providerCases = cases<ProviderCase>('provider-merge.jsonl');

/** A case's files as bytes, with its defaults in `defaults.yaml`. */
export function filesOf({ files, encodings, defaults }: Pick<HelmCase, 'files' | 'encodings' | 'defaults'>) {
  const encoded = Object.entries(files).map(([name, text]) => {
    const bytes = Buffer.from(text, encodings?.[name] ? 'utf16le' : 'utf8');
    return [name, encodings?.[name] === 'utf-16be' ? bytes.swap16() : bytes];
  });
  return { ...Object.fromEntries(encoded), 'defaults.yaml': defaults };
}
