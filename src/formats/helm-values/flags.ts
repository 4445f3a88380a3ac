import { attempt, failure, type Report } from '../../base/diagnostics/diagnostic.js';
import type { FlagOrigin } from '../../base/diagnostics/origin.js';
import { codes } from '../../base/codes.js';
import { fileLayers } from './files.js';
import type { HelmFlags, HelmVersion, Layer, SetSyntax } from './layer.js';
import { parseJson, SetProblem } from './set/scanner.js';
import { readSource } from '../../base/files/read.js';
import type { ValueMap } from '../../base/tree.js';

/** Helm applies its flags kind by kind, in this order, wherever they stand on the command line. */
const SET_FLAGS: readonly [option: keyof HelmFlags, flag: string, syntax: SetSyntax][] = [
  ['setJson', '--set-json', 'json'],
  ['set', '--set', 'typed'],
  ['setString', '--set-string', 'string'],
  ['setFile', '--set-file', 'file'],
  ['setLiteral', '--set-literal', 'literal'],
];
const CSV_FIELD = /(?:"((?:[^"]|"")*)"|([^",]*))(,|$)/y;
const LONGEST_SHOWN = 200;

/** The layers of Helm's six flags, lowest first. */
export async function flagLayers(
  flags: HelmFlags,
  options: { readonly helm: HelmVersion; readonly vars: ValueMap },
  report: Report,
): Promise<Layer[]> {
  const layers: Layer[] = [];
  for (const argument of flags.values ?? []) {
    const origin = flagOrigin('-f', argument);
    for (const path of attempt(report, () => filePaths(argument, origin)) ?? []) {
      const file = attempt(report, () => readSource(path.trim() === '-' ? '-' : path, { origin }));
      if (file) layers.push(...(await fileLayers(file, { ...options, reader: 'helm' }, report)));
    }
  }
  for (const [option, flag, syntax] of SET_FLAGS) {
    for (const text of flags[option] ?? []) {
      const origin = flagOrigin(flag, text);
      const isWholeMap = syntax === 'json' && options.helm === 4 && text.trim().startsWith('{');
      const layer = isWholeMap ? jsonMapLayer(text, origin, report) : ({ kind: 'set', syntax, text, origin } as const);
      if (layer) layers.push(layer);
    }
  }
  return layers;
}

function flagOrigin(flag: string, argument: string): FlagOrigin {
  const shown = argument.length > LONGEST_SHOWN ? `${argument.slice(0, LONGEST_SHOWN)}...` : argument;
  return {
    kind: 'flag',
    flag: `${flag} ${shown.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1))}`,
  };
}

/** One `-f` can name several files, as a line of CSV. */
function filePaths(argument: string, origin: FlagOrigin): string[] {
  const paths: string[] = [];
  CSV_FIELD.lastIndex = 0;
  for (let more = argument !== ''; more;) {
    const field = CSV_FIELD.exec(argument);
    if (!field) {
      const fix = 'Separate paths with commas, and put double quotes only around a whole path.';
      throw failure(codes.unreadableFile, { origin, message: 'This list of files has a stray double quote.', fix });
    }
    paths.push(field[1]?.replaceAll('""', '"') ?? field[2] ?? '');
    more = field[3] === ',';
  }
  return paths;
}

/** Helm 4 also takes a whole JSON map, which merges as a file does. */
function jsonMapLayer(text: string, origin: FlagOrigin, report: Report): Layer | undefined {
  try {
    const value = parseJson(text.trim()) as ValueMap;
    return { kind: 'map', name: origin.flag, values: { value, locate: (path) => ({ origin, path }) } };
  } catch (error) {
    if (!(error instanceof SetProblem)) throw error;
    report(error.code, { origin, message: error.message, fix: error.fix });
    return undefined;
  }
}
