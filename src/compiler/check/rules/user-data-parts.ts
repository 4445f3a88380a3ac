import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import { closest } from '../../../base/diagnostics/wording.js';
import { effectiveAmiFamily } from '../../../karpenter/ami.js';
import { Flaw } from '../../../karpenter/user-data/flaw.js';
import { headerOf, mediaTypeOf, NODE_CONFIG_TYPE, type MimePart } from '../../../karpenter/user-data/mime.js';
import type { Rule } from '../rule.js';
import { userDataSite } from '../sites.js';
import { lookOf, userDataOf } from '../user-data.js';

export const codes = {
  userDataNotRun: {
    name: 'user-data-not-run',
    severity: 'warning',
    summary:
      'Nodes join, but a script or a part of their user data has no effect. It is a note for a script that only lacks its "#!" line.',
  },
} as const satisfies Record<string, Code>;

type Finding = Pick<Problem, 'message' | 'fix' | 'severity'> & { readonly offset?: number };

const SCRIPT = 'text/x-shellscript';
/** The types that nodeadm and cloud-init act on. They skip a part of any other. */
const PART_TYPES = [
  ...[NODE_CONFIG_TYPE, SCRIPT, `${SCRIPT}-per-boot`, `${SCRIPT}-per-instance`, `${SCRIPT}-per-once`],
  ...['text/cloud-config', 'text/cloud-config-archive', 'text/cloud-config-jsonp', 'text/cloud-boothook'],
  ...['text/x-include-url', 'text/x-include-once-url', 'text/part-handler', 'text/jinja2', 'text/plain'],
];

/** A script that follows a NodeConfig as another YAML document. */
function appendedScript({ content }: MimePart): Finding | undefined {
  const match = /^---\s*\n(?=#!)/m.exec(content.slice(1));
  if (!match) return undefined;
  return {
    offset: 1 + match.index + match[0].length,
    message: 'This script is in the same part as a NodeConfig, so nothing runs it.',
    fix: 'Write a MIME archive with one part for each.',
  };
}

function faultOf(part: MimePart, isArchive: boolean, isAl2023: boolean): Finding | undefined {
  const type = mediaTypeOf(part);
  const look = lookOf(part.content);
  const isEncoded = headerOf(part, 'Content-Transfer-Encoding')?.toLowerCase() === 'base64';
  if (type === NODE_CONFIG_TYPE) {
    const fix = 'Remove the part, or move to AL2023.';
    return isAl2023 ? appendedScript(part) : { message: 'AL2 has no nodeadm, so it ignores this NodeConfig.', fix };
  }
  if (isArchive && isAl2023 && look === 'a NodeConfig') {
    const message = 'nodeadm skips this NodeConfig, because its part has another Content-Type.';
    return { message, fix: `Give the part "Content-Type: ${NODE_CONFIG_TYPE}".` };
  }
  if (isEncoded) {
    const message = "For AL2023, Karpenter keeps only a part's Content-Type, so this one is never decoded.";
    return isAl2023 ? { message, fix: 'Write the part as plain text.' } : undefined;
  }
  const meant = type === undefined || PART_TYPES.includes(type) ? undefined : closest(type, PART_TYPES);
  if (meant) return { message: `Nothing reads a part of the type ${type}.`, fix: `Did you mean "${meant}"?` };
  if (type !== SCRIPT) return undefined;
  if (isArchive && (look === 'TOML' || look === 'PowerShell' || look === 'a NodeConfig')) {
    return { message: `This part is ${look}, but its type is that of a shell script.`, fix: 'Write a shell script.' };
  }
  const call = part.content.search(/(?<=^[ \t]*(?:sudo )?)\/etc\/eks\/bootstrap\.sh/m);
  if (call >= 0 && !isAl2023) {
    return {
      offset: call,
      message: "Karpenter runs bootstrap.sh again after this script, which overwrites this call's kubelet settings.",
      fix: "Remove the call, and move its settings to the class's kubelet. To bootstrap nodes yourself, use amiFamily Custom.",
    };
  }
  if (call >= 0) {
    const fix = "Remove the call, and move its settings to the class's kubelet or to a NodeConfig.";
    return {
      offset: call,
      message: 'AL2023 joins the cluster through nodeadm, and bootstrap.sh only fails there.',
      fix,
    };
  }
  if (look !== undefined || !/^[ \t]*[^\s#]/m.test(part.content)) return undefined;
  const message = 'This script has no "#!" line, so cloud-init may fail to run it.';
  return { severity: 'note', message, fix: 'Start it with #!/bin/bash.' };
}

export const userDataParts: Rule = {
  codes,
  renderedClass(nodeClass, _context, report) {
    const { spec } = nodeClass.value;
    const reading = spec.userData && userDataOf(spec);
    if (!reading || reading instanceof Flaw || reading.format !== 'parts') return;
    for (const part of reading.parts) {
      const fault = faultOf(part, reading.isArchive, effectiveAmiFamily(spec) === 'AL2023');
      if (!fault) continue;
      const { offset = 0, ...problem } = fault;
      report(codes.userDataNotRun, { ...userDataSite(nodeClass, part.offset + offset), ...problem });
    }
  },
};
