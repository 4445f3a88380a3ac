import fc from 'fast-check';
import type { TerraformSettings } from '../../../../src/compiler/config/terraform-settings.js';
import { reportTo, type Diagnostic } from '../../../../src/base/diagnostics/diagnostic.js';
import type { Secret } from '../../../../src/compiler/emit/output.js';
import { checkTerraform } from '../../../../src/compiler/emit/terraform/checks.js';
import { terraformFiles } from '../../../../src/compiler/emit/terraform/index.js';
import type { EC2NodeClassSpec } from '../../../../src/karpenter/types.js';
import { DEFAULT_VERSION, karpenterVersion } from '../../../../src/karpenter/version.js';
import type { Fleet, Lowered } from '../../../../src/compiler/lower/fleet.js';
import { getPath, type ValueMap } from '../../../../src/base/tree.js';

export interface Given {
  name?: string;
  minor?: number;
  terraform?: TerraformSettings;
  provisioner?: Lowered['config']['provisioner'];
  classes?: Partial<EC2NodeClassSpec>[];
  fleet?: Partial<Fleet>;
  controller?: ValueMap;
  secrets?: Secret[];
  toConfig?: string;
}

/** As much of a lowered config as the Terraform is made from. */
export function lowered({ name = 'demo', terraform = {}, provisioner = {}, secrets = [], ...given }: Given) {
  const nodeClasses = (given.classes ?? []).map((spec, index) => {
    const value = { kind: 'EC2NodeClass', metadata: { name: `c${index}` }, spec: { amiSelectorTerms: [], ...spec } };
    const locate = (path) => {
      const sensitive = secrets.some((secret) => secret.value === getPath(value, path));
      return { path, origin: { kind: 'built-in', name: 'test', sensitive } };
    };
    return { value, locate };
  });
  const locate = (path) => ({ path });
  return {
    config: { name, region: 'eu-west-1', terraform, provisioner, locate },
    version: karpenterVersion(given.minor ?? DEFAULT_VERSION.minor),
    controller: { supplied: given.controller ?? {}, locate },
    fleet: { nodeClasses, nodePools: [], placementGroups: [], workloads: [], controllerValues: {}, ...given.fleet },
  } as unknown as Lowered;
}

/** The Terraform folder by file name, all of it as one text, and every diagnostic. */
export function generate(given: Given = {}) {
  const diagnostics: Diagnostic[] = [];
  checkTerraform(lowered(given), reportTo(diagnostics));
  const output = terraformFiles(lowered(given), given.secrets ?? [], reportTo(diagnostics), given.toConfig);
  const files = Object.fromEntries(output.map(({ path, text }) => [path.replace('terraform/', ''), text]));
  return { files, text: Object.values(files).join('\n'), diagnostics };
}

/** Pieces that mean something to HCL, YAML, Helm or CDKTF. */
const PIECES = [
  ...['$', '%', '{', '}', '${x}', '%{ if x }', '$${', '%%{', '~', '\\', '"', "'", ',', '=', '#', '//', ' ', 'a', 'n'],
  ...['\n', '\r\n', '\t', '\nEOF\n', '\u0001', '\u2028', '\ufeff', 'é', '日', '😀', '{{ .Values }}', '012345678901'],
  ...['${TfToken[TOKEN.0]}', '#{TfToken[TOKEN.1]}', '&{TfToken[TOKEN.2]}', '-1.8881545897087626e+289'],
  ...['-8.10956221259138e+298', 'String Map Token Value', 'Any Map Token Value', '\\u0024'],
];

export const hostileText = fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }).map((pieces) => pieces.join(''));
