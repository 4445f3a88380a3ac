import { holdsUnknown, isUnknown } from '../../base/unknown.js';
import { effectiveAmiFamily } from '../../karpenter/ami.js';
import type { EC2NodeClassSpec } from '../../karpenter/types.js';
import type { Flaw } from '../../karpenter/user-data/flaw.js';
import { readUserData, type UserData } from '../../karpenter/user-data/read.js';

const readings = new WeakMap<EC2NodeClassSpec, UserData | Flaw>();

/** In TOML, an unknown value outside quotes is read as a number of the same length, so that the rest can be checked. */
function parsable(spec: EC2NodeClassSpec): string | undefined {
  const { userData } = spec;
  if (!holdsUnknown(userData) || effectiveAmiFamily(spec) !== 'Bottlerocket') return userData;
  return userData?.replace(/(?<=^[^=\n]*= *)\S+(?= *\r?$)/gm, (value) =>
    isUnknown(value) ? '1'.padEnd(value.length) : value,
  );
}

/** A class's user data, read once for all the rules. */
export function userDataOf(spec: EC2NodeClassSpec): UserData | Flaw {
  let reading = readings.get(spec);
  if (!reading) readings.set(spec, (reading = readUserData(effectiveAmiFamily(spec), parsable(spec))));
  return reading;
}

/** By how a text looks, the first that fits. A script can hold any of the others, in a here-document. */
const LOOKS = [
  ['a shell script', /^\s*#!/],
  ['a MIME archive', /^\s*(--\S+\s+)?(MIME-Version|Content-Type):/i],
  ['a cloud-config', /^\s*#cloud-config/],
  ['PowerShell', /^\s*<powershell>/i],
  ['TOML', /^\s*(#.*\r?\n\s*)*(\[settings[.\]]|settings\.[\w."-]+ *=)/],
  ['a NodeConfig', /^\s*((#.*|---)\r?\n\s*)*(apiVersion: *["']?node\.eks\.aws|kind: *["']?NodeConfig)/],
  ['a NodeConfig', /^\s*((#.*|---)\r?\n\s*)*(spec|metadata):[^]*\napiVersion: *["']?node\.eks\.aws/],
  ['base64', /^\s*[A-Za-z\d+/]{24}[A-Za-z\d+/=\r\n]*$/],
] as const;

export type Look = (typeof LOOKS)[number][0];

/** What the author of a text most likely took it for. */
export function lookOf(text: string): Look | undefined {
  return LOOKS.find(([, pattern]) => pattern.test(text))?.[0];
}
