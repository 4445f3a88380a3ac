import type { AmiFamily } from '../types.js';
import { Flaw } from './flaw.js';
import { isMime, NODE_CONFIG_TYPE, readMime, SCRIPT_TYPE, type MimePart } from './mime.js';
import { readYamlMap } from './node-config.js';
import { readToml, type TomlTable } from './toml.js';

/** A class's user data, as Karpenter takes it before it adds its own. */
export type UserData =
  /** Amazon Linux. Karpenter's own part comes last. A text that is no archive becomes one part. */
  | { readonly format: 'parts'; readonly parts: readonly MimePart[]; readonly isArchive: boolean }
  /** Bottlerocket. Karpenter writes its own settings into the table. */
  | { readonly format: 'toml'; readonly table: TomlTable }
  /** Windows. Karpenter appends its bootstrap call, and puts both in `<powershell>` tags. */
  | { readonly format: 'powershell' }
  /** A custom image, which gets the text as it is. */
  | { readonly format: 'custom' };

function readParts(family: 'AL2' | 'AL2023', text: string): UserData | Flaw {
  if (text === '') return { format: 'parts', parts: [], isArchive: false };
  if (isMime(text)) {
    const parts = readMime(text);
    return parts instanceof Flaw ? parts : { format: 'parts', parts, isArchive: true };
  }
  // Whatever parses as a YAML map is a NodeConfig to Karpenter, even a script that happens to.
  const type = family === 'AL2023' && !(readYamlMap(text) instanceof Flaw) ? NODE_CONFIG_TYPE : SCRIPT_TYPE;
  return {
    format: 'parts',
    parts: [{ headers: [['Content-Type', type]], content: text, offset: 0 }],
    isArchive: false,
  };
}

/** Gives a `Flaw` where Karpenter itself fails on the text, and so launches no node. */
export function readUserData(family: AmiFamily, text = ''): UserData | Flaw {
  if (family === 'AL2' || family === 'AL2023') return readParts(family, text);
  if (family !== 'Bottlerocket') return { format: family === 'Custom' ? 'custom' : 'powershell' };
  const table = text === '' ? {} : readToml(text);
  return table instanceof Flaw ? table : { format: 'toml', table };
}
