import { annotatedPlace, annotationText, repositoryPath } from './annotation.js';
import type { Diagnostic } from './diagnostic.js';

export interface SarifOptions {
  readonly toolVersion: string;
  /** The checkout's folder. */
  readonly root: string;
  /** Where to put a problem that no file holds, since GitHub refuses a result without a location. */
  readonly fallbackPath: string;
}

function physicalLocation(diagnostic: Diagnostic, { root, fallbackPath }: SarifOptions): object {
  const place = annotatedPlace(diagnostic) ?? { file: { path: fallbackPath }, line: 1, column: 1 };
  return {
    artifactLocation: { uri: repositoryPath(place.file.path, root).split('/').map(encodeURIComponent).join('/') },
    region: { startLine: place.line, startColumn: place.column },
  };
}

/** In a SARIF message, `[text](target)` is a link, which a user's text must not become. */
function plainText(text: string): string {
  return text.replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](');
}

function describeRule(code: string): object {
  const words = code.replaceAll('-', ' ');
  return { id: code, shortDescription: { text: words.charAt(0).toUpperCase() + words.slice(1) } };
}

/** A SARIF 2.1.0 log, for code scanning. Its levels have the names of our severities. */
export function sarifLog(diagnostics: readonly Diagnostic[], options: SarifOptions): object {
  const codes = [...new Set(diagnostics.map(({ code }) => code))].sort();
  const results = diagnostics.map((diagnostic) => ({
    ruleId: diagnostic.code,
    ruleIndex: codes.indexOf(diagnostic.code),
    level: diagnostic.severity,
    message: { text: plainText(annotationText(diagnostic)) },
    locations: [{ physicalLocation: physicalLocation(diagnostic, options) }],
  }));
  const driver = { name: 'karpctl', version: options.toolVersion, rules: codes.map(describeRule) };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver }, columnKind: 'utf16CodeUnits', results }],
  };
}
