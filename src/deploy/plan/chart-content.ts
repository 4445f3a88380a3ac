// What a chart on this machine installs, as far as its text proves. No template is run.

import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { text as textOfStream } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { isMap, type ValueMap } from '../../base/tree.js';
import { readYaml } from '../../formats/helm-values/yaml/read.js';
import { HOOK } from '../../karpenter/marks.js';

export interface ChartContent {
  /** The names of the CRDs that it installs whatever its values are. */
  readonly crds: readonly string[];
  /** The files that may make a pool, a class, a NodeClaim or a Helm hook. */
  readonly hazards: readonly string[];
  /** Its own values.yaml. */
  readonly values: ValueMap;
}

type Files = Map<string, string>;

const ACTION = /\{\{-?\s*(?:\/\*[^]*?\*\/|(\w*)[^]*?)\s*-?\}\}/g;
const OPENS = ['if', 'with', 'range', 'define', 'block'];
const HAZARD = new RegExp(
  `${HOOK.replace('.', '\\.')}["']?\\s*:|^kind:\\s*["']?(NodePool|EC2NodeClass|NodeClaim)\\b`,
  'm',
);

function folderFiles(folder: string): Files {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(join(folder, name)).isFile());
  return new Map(files.map((name) => [name.replaceAll('\\', '/'), readFileSync(join(folder, name), 'utf8')]));
}

async function archiveFiles(path: string): Promise<Files> {
  const entries = (await import('tar-stream')).extract();
  entries.end(gunzipSync(readFileSync(path)));
  const files: Files = new Map();
  for await (const entry of entries) files.set(entry.header.name.replace(/^[^/]*\//, ''), await textOfStream(entry));
  return files;
}

/** Whether .helmignore may hide a file. A pattern with more than `*` and `?` is taken to. */
function mayBeIgnored(path: string, helmignore = ''): boolean {
  const patterns = helmignore.split('\n').map((line) => line.trim().replace(/^\/|\/$/g, ''));
  return patterns
    .filter((pattern) => pattern !== '' && !pattern.startsWith('#'))
    .some((pattern) => {
      if (/^!|[[\\]/.test(pattern)) return true;
      const form = pattern
        .replace(/[.+^${}()|\]]/g, '\\$&')
        .replace(/\*+/g, '[^/]*')
        .replaceAll('?', '[^/]');
      return new RegExp(`(^|/)${form}(/|$)`).test(path);
    });
}

/** A template's text outside every `if`, `with`, `range` and `define`. A `?` stands for what an action there prints. */
function unconditional(template: string): string {
  let depth = 0;
  let from = 0;
  let text = '';
  for (const { 0: action, 1: word, index } of template.matchAll(ACTION)) {
    if (depth === 0) text += template.slice(from, index);
    if (OPENS.includes(word ?? '')) depth++;
    else if (word === 'end') depth--;
    else if (depth === 0 && word !== undefined) text += '?';
    from = index + action.length;
  }
  return text + template.slice(from);
}

function crdsIn(template: string): string[] {
  return unconditional(template)
    .split(/^---/m)
    .filter((document) => /^kind: ["']?CustomResourceDefinition["']?\s*$/m.test(document))
    .flatMap(
      (document) => /^metadata:\s*\n(?:(?: .*)?\r?\n)*? {2}name: ["']?([\w.-]+)["']?\s*$/m.exec(document)?.[1] ?? [],
    );
}

function contentOf(files: Files, helmignore: string | undefined): ChartContent {
  // Helm never upgrades what is in crds/, and values can switch a subchart off.
  const templates = [...files].filter(
    ([path]) => /^templates\/(.*\/)?[^_./][^/]*\.(ya?ml|tpl)$/.test(path) && !mayBeIgnored(path, helmignore),
  );
  const inputs = [...files].filter(([path]) => /(^|\/)(templates\/|values\.yaml$)/.test(path));
  const values = readYaml({ path: 'values.yaml', text: files.get('values.yaml') ?? '' })[0]?.value;
  return {
    crds: templates.flatMap(([, text]) => crdsIn(text)),
    hazards: inputs.filter(([, text]) => HAZARD.test(text.replace(/^\s*#.*/gm, ''))).map(([path]) => path),
    values: isMap(values) ? values : {},
  };
}

/** Reads a chart's folder or archive. It gives nothing for one that cannot be read. */
export async function readChart(path: string): Promise<ChartContent | undefined> {
  try {
    if (!statSync(path).isDirectory()) return contentOf(await archiveFiles(path), undefined);
    const files = folderFiles(path);
    return contentOf(files, files.get('.helmignore'));
  } catch {
    return undefined;
  }
}
