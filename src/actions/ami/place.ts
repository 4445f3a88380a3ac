// Where a pin's own characters stand in the user's files.

import { existsSync } from 'node:fs';
import { lineText, offsetOf, originAt, type FileOrigin, type Origin } from '../../base/diagnostics/origin.js';
import type { TextEdit } from '../../base/files/edit.js';

/** Why a pin cannot be edited, as the end of a sentence. */
export type Obstacle = string;

const TEMPLATE = /\.(hbs|tpl|tftpl|tmpl|gotmpl|j2)$/;
const DEPENDENCY = /(^|[\\/])(\.terraform|node_modules)[\\/]/;

/** A variable's value may serve other resources too, and a pipeline may give it another. */
function isVariable({ file, line }: FileOrigin): boolean {
  if (/\.tfvars(\.json)?$/.test(file.path)) return true;
  if (!/\.(tf|tofu|hcl)$/.test(file.path)) return false;
  for (let at = line; at > 0; at--) {
    const block = /^(variable|locals|module|resource|data|inputs)\b/.exec(lineText(file, at))?.[1];
    if (block) return block === 'variable';
  }
  return false;
}

export function fileObstacle(origin: Origin | undefined): Obstacle | undefined {
  if (origin?.kind === 'flag') return `it comes from ${origin.flag}`;
  if (origin?.kind !== 'file') return `it comes from ${origin?.name ?? 'no file'}`;
  if (!existsSync(origin.file.path)) return `${origin.file.path} is not a file`;
  if (DEPENDENCY.test(origin.file.path)) return 'it stands in a file that was downloaded';
  return isVariable(origin) ? 'it comes from a Terraform variable' : undefined;
}

/** A `set` entry can give several values in one text, which has only one origin. */
function onlyPlaceInLine(origin: FileOrigin, text: string): number | undefined {
  const rest = lineText(origin.file, origin.line).slice(origin.column - 1);
  const scalar = /^"(?:[^"\\]|\\.)*"|^'[^']*'|^\S+/.exec(rest)?.[0] ?? '';
  const at = scalar.indexOf(text);
  return at >= 0 && at === scalar.lastIndexOf(text) ? offsetOf(origin) + at : undefined;
}

/** Where the text's first character is, if all of them were written in a row. */
function startOf(origin: FileOrigin, text: string): Pick<TextEdit, 'file' | 'start'> | undefined {
  const [first, last] = [0, text.length - 1].map((offset) => origin.within?.(offset));
  if (first?.kind === 'file' && last?.kind === 'file' && first.file === last.file) {
    const start = offsetOf(first);
    const isWhole = first.file.text.startsWith(text, start) && offsetOf(last) === start + text.length - 1;
    if (isWhole) return { file: first.file, start };
  }
  const start = onlyPlaceInLine(origin, text);
  return start === undefined ? undefined : { file: origin.file, start };
}

/** The edit that puts `wanted` in place of the pin `text`. */
export function replacement(origin: Origin | undefined, text: string, wanted: string): TextEdit | Obstacle {
  if (origin?.kind !== 'file') return fileObstacle(origin) ?? '';
  const place = startOf(origin, text);
  const obstacle = fileObstacle(place ? originAt(place.file, place.start) : origin);
  if (obstacle !== undefined) return obstacle;
  if (place) return { ...place, end: place.start + text.length, text: wanted };
  return TEMPLATE.test(origin.file.path) || /\{\{|\$\{/.test(lineText(origin.file, origin.line))
    ? 'a template or a variable fills it in'
    : 'it is computed, and does not stand there in one piece';
}
