import { statSync, type Stats } from 'node:fs';
import { join, posix, resolve, sep } from 'node:path';
import { originAt } from '../../../base/diagnostics/origin.js';
import { readFolder } from '../../../base/files/read.js';
import { asMapping, asString, convert } from '../language/convert.js';
import { invalid, unsupported } from '../language/errors.js';
import { evaluate } from '../language/evaluate.js';
import { identityOf } from '../language/identity.js';
import { SLOW_STEP, type HclHost } from '../language/scope.js';
import { bool, STRING, string, stringList, type HclValue } from '../language/value.js';
import { fixed, type Definitions } from './definition.js';

function statOf(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function pathOf(host: HclHost, value: HclValue): string {
  const path = asString(value);
  if (path.startsWith('~')) throw unsupported('a path that starts with "~"');
  host.budget.spend(SLOW_STEP);
  return resolve(host.folder, path);
}

/** A missing file is an error that `try` catches, unlike one that is there and cannot be read. */
function existingFile(host: HclHost, value: HclValue): string {
  const path = pathOf(host, value);
  if (statOf(path)?.isFile()) return path;
  const name = value.sensitive ? 'that path' : JSON.stringify(asString(value));
  throw invalid(`There is no file at ${name}.`, 'A relative path starts from the folder of the .tf files.');
}

export function file(host: HclHost, path: HclValue): HclValue {
  const source = host.readFile(existingFile(host, path));
  return string(source.text, (offset) => originAt(source, offset));
}

function fileExists(host: HclHost, path: HclValue): HclValue {
  const stats = statOf(pathOf(host, path));
  if (stats && !stats.isFile()) throw invalid('The path is not a regular file.');
  return bool(stats !== undefined);
}

export function templateFile(host: HclHost, path: HclValue, variables: HclValue): HclValue {
  const entries = variables.kind === 'unknown' ? undefined : asMapping(variables).entries;
  const bound = (name: string): HclValue | undefined =>
    entries
      ? entries.get(name)
      : { kind: 'unknown', causes: [variables], identity: () => name + identityOf(variables) };
  const result = evaluate(host.readTemplate(existingFile(host, path)), { host, bound });
  return { ...result, origin: undefined };
}

function filesMatching(host: HclHost, folder: string, [segment = '', ...rest]: readonly string[]): string[] {
  if (!statOf(folder)?.isDirectory()) return [];
  const glob = segment
    .replace(/[.+^$()|]/g, '\\$&')
    .replace(/\*+/g, '.*')
    .replaceAll('?', '.');
  const pattern = new RegExp(
    `^${glob.replace(/\{([^{}]*)\}/g, (_, options: string) => `(?:${options.replaceAll(',', '|')})`)}$`,
    'su',
  );
  const here = segment === '**' && rest.length > 0 ? filesMatching(host, folder, rest) : [];
  const names = readFolder(folder)
    .map(({ name }) => name)
    .filter((name) => pattern.test(name));
  host.budget.spend(names.length * 100);
  return here.concat(
    names.flatMap((name) => {
      if (statOf(join(folder, name))?.isFile()) return rest.length === 0 ? [name] : [];
      const below = segment === '**' ? [segment, ...rest] : rest;
      return below.length === 0 ? [] : filesMatching(host, join(folder, name), below).map((path) => `${name}/${path}`);
    }),
  );
}

export function fileSet(host: HclHost, folder: HclValue, glob: HclValue): HclValue {
  const segments = posix.normalize(asString(glob)).split('/');
  const isPlain = (segment: string): boolean =>
    /^(?:[^[\]{}\\]|\{[^[\]{}\\]*\})+$/.test(segment) && segment !== '..' && segment.split('*').length < 6;
  if (!segments.every(isPlain)) throw unsupported('this pattern of fileset()');
  return convert(stringList(filesMatching(host, pathOf(host, folder), segments)), { kind: 'set', element: STRING });
}

function directoryName(path: string): string {
  const folder = posix.normalize(path.slice(0, path.lastIndexOf('/') + 1));
  return folder.length > 1 ? folder.replace(/\/$/, '') : folder;
}

export const fileFunctions: Definitions = {
  basename: fixed((path) => string(posix.basename(asString(path)) || (asString(path) === '' ? '.' : '/'))),
  dirname: fixed((path) => string(directoryName(asString(path)))),
  abspath: { arity: [1, 1], run: (host, path) => string(resolve(host.folder, asString(path)).split(sep).join('/')) },
  file: { arity: [1, 1], run: file },
  fileexists: { arity: [1, 1], run: fileExists },
  fileset: { arity: [2, 2], run: fileSet },
  templatefile: { arity: [2, 2], run: templateFile },
};
