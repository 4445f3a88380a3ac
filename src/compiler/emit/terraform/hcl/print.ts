// Prints Terraform's JSON syntax as HCL, laid out as `terraform fmt` would leave it.

import { printTemplate } from './template.js';

export type JsonObject = Readonly<Record<string, unknown>>;

/** JSON does not tell a block from an object, so the caller does. */
export interface PrintedBlock {
  readonly type: string;
  readonly labels?: readonly string[];
  readonly comment?: string | undefined;
  /** Groups of arguments, with an empty line after each. */
  readonly groups?: readonly JsonObject[];
  readonly blocks?: readonly PrintedBlock[];
}

/** A list that is longer than this gets a line for each item. */
const LIST_WIDTH = 72;

const IDENTIFIER = /^(?!(?:for|null|true|false)$)[A-Za-z_][\w-]*$/;

/** No string holds a raw line end, so this never changes a value. */
export function indent(text: string, by = '  '): string {
  return text.replace(/\n(?=.)/g, `\n${by}`);
}

function enclose(open: string, inside: string, close: string): string {
  return inside === '' ? open + close : `${open}${indent(`\n${inside}`)}\n${close}`;
}

function printKey(key: string): string {
  if (IDENTIFIER.test(key)) return key;
  const printed = printTemplate(key);
  return printed.startsWith('"') ? printed : `(${printed})`;
}

/** Columns as `terraform fmt` counts them. */
function width(text: string): number {
  return /^[ -~]*$/.test(text) ? text.length : [...new Intl.Segmenter('en').segment(text)].length;
}

/** Lines up the `=` of neighbouring arguments. One that spans lines stands apart. */
function printArguments(object: JsonObject): string {
  const lines: string[] = [];
  let run: { key: string; value: string; columns: number }[] = [];
  const endRun = (): void => {
    const widest = run.reduce((most, { columns }) => Math.max(most, columns), 0);
    for (const { key, value, columns } of run) lines.push(`${key}${' '.repeat(widest - columns)} = ${value}`);
    run = [];
  };
  for (const name of Object.keys(object)) {
    if (object[name] === undefined) continue;
    const key = printKey(name);
    const value = printValue(object[name]);
    const standsApart = value.includes('\n');
    if (standsApart) endRun();
    run.push({ key, value, columns: width(key) });
    if (standsApart) endRun();
  }
  endRun();
  return lines.join('\n');
}

function printList(list: readonly unknown[]): string {
  const items = list.map(printValue);
  const line = items.join(', ');
  const fits = !line.includes('\n') && (items.length === 1 || line.length <= LIST_WIDTH);
  return fits ? `[${line}]` : enclose('[', items.map((item) => `${item},`).join('\n'), ']');
}

/** A JSON value as an expression. Its strings are templates. */
export function printValue(value: unknown): string {
  if (typeof value === 'string') return printTemplate(value);
  if (typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (value === null || value === undefined) return 'null';
  return Array.isArray(value) ? printList(value) : enclose('{', printArguments(value as JsonObject), '}');
}

export function printComment(text: string): string {
  return `${text.replace(/^/gm, '# ')}\n`;
}

export function printBlock({ type, labels = [], comment, groups = [], blocks = [] }: PrintedBlock): string {
  const body = [...groups.map(printArguments), ...blocks.map(printBlock)].filter((part) => part !== '');
  const header = [type, ...labels.map((label) => `"${label}"`)].join(' ');
  return (comment === undefined ? '' : printComment(comment)) + enclose(`${header} {`, body.join('\n\n'), '}');
}
