// What no other form took: code, the templates of other tools, and values whose release is elsewhere.

import { basename, relative } from 'node:path';
import type { Form, Unread } from './form.js';
import { holdsFields, holdsObjects, holdsValues, PIPE_IN } from './signs.js';
import { DATA_ENDING, glance } from './tree.js';

const FROM_CLUSTER = `Pipe "kubectl get nodepools,ec2nodeclasses -o yaml" ${PIPE_IN}.`;

/** The first whose ending and text both fit gives the reason. */
const TOOLS: readonly { ending: RegExp; text?: RegExp; reason: string }[] = [
  { ending: /\.(jsonnet|libsonnet)$/, reason: `It is Jsonnet. Pipe what "jsonnet" or "tk show" prints ${PIPE_IN}.` },
  { ending: /\.cue$/, reason: `It is CUE. Pipe "cue export --out yaml" ${PIPE_IN}.` },
  { ending: /\.(j2|jinja2?)$/, reason: `It is a Jinja template. Render it, and pipe the result ${PIPE_IN}.` },
  { ending: /\.gotmpl$|helmfile[^/\\]*$/, reason: `It is Helmfile's. Pipe "helmfile template" ${PIPE_IN}.` },
  { ending: /\.(sh|bash|ps1)$/, reason: `It is a script. Pipe the manifests that it applies ${PIPE_IN}.` },
  { ending: /./, text: /pulumi/i, reason: `It is a Pulumi program, which karpctl does not run. ${FROM_CLUSTER}` },
  { ending: /./, text: /cdk8s/, reason: `It is a cdk8s program. Pipe "cdk8s synth --stdout" ${PIPE_IN}.` },
  { ending: /./, text: /aws[-_.]?cdk/i, reason: `It is a CDK program, which karpctl does not run. ${FROM_CLUSTER}` },
  { ending: DATA_ENDING, reason: `Its Karpenter objects or patches stand inside another document. ${FROM_CLUSTER}` },
];
const OTHER = `It is in a language that karpctl does not read. Pipe the manifests that it makes ${PIPE_IN}.`;

const VALUES_ENDING = /\.(ya?ml|json|tfvars|hcl|gotmpl|tpl|tftpl|tmpl)$/i;
const VALUES = 'It may hold values for Karpenter or its pools, and karpctl did not find what it is given to.';
/** Lock files, tools' settings and Terraform's tests. */
const NEVER_DEPLOYED = /^(package(-lock)?|renovate|tsconfig)\.json$|lock\.(ya?ml|json)$|\.(tf|tofu)(test|mock)\./;

export const foreignForm: Form = ({ root, files, candidates }, { accounted }) => {
  const isNamedForIt = (file: string): boolean => /karpenter/i.test(file.slice(root.length));
  const namedValues = new Set(
    files.filter((file) => isNamedForIt(file) && /values|tfvars|terragrunt/.test(relative(root, file))),
  );
  const unread = [...new Set([...candidates, ...namedValues])].flatMap((file): Unread[] => {
    if (accounted.has(file) || NEVER_DEPLOYED.test(basename(file))) return [];
    const text = glance(file) ?? '';
    if (holdsFields(text) || (/kustomize\.toolkit/.test(text) && holdsObjects(text))) {
      const tool = TOOLS.find((each) => each.ending.test(file) && (each.text?.test(text) ?? true));
      return [{ file, reason: tool?.reason ?? OTHER }];
    }
    const isObject = /^["']?kind["']?:/m.test(text) && !/^helmCharts:/m.test(text);
    const isValues = VALUES_ENDING.test(file) && !isObject && (holdsValues(text) || namedValues.has(file));
    return isValues ? [{ file, reason: VALUES, onlyIfChanged: true }] : [];
  });
  return { sources: [], accounted: [], unread };
};
