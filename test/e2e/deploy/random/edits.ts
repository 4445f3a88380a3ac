// The edits that a seed draws from: what people do to a config, an output folder and a state, on purpose or not.

import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { withPath } from '../../../../src/base/tree.js';
import type { Json } from '../../rig/index.js';

const one = fc.constantFrom;
const VALUES = ['karpenter', 'karpenter_resources', 'values', 1];
const requirement = (key: string, operator: string, ...values: string[]) => [{ key, operator, values }];

/** Pools with nodes, a static pool, an empty pool, and a class that only one pool uses. */
export const BASE_VALUES = {
  nodePools: {
    default: { requirements: requirement('kubernetes.io/os', 'In', 'linux') },
    batch: { nodeClassRef: { name: 'batch' }, requirements: requirement('kubernetes.io/os', 'In', 'linux') },
    fixed: { nodeClassRef: { name: 'default' }, requirements: [], replicas: 2 },
    empty: { nodeClassRef: { name: 'default' }, requirements: [] },
  },
  ec2NodeClasses: { batch: { amiFamily: 'AL2023', amiSelectorTerms: [{ id: 'ami-12c6146b' }] } },
};

/** Each row is a path with the values to try there. */
type Choices = [path: string, ...values: Json[]][];

const HOOKS = [{ 'helm.sh/hook': 'post-upgrade' }, { 'helm.sh/hook': 'pre-upgrade,pre-delete' }];
const METADATA = [{ team: 'a' }, { 'helm.sh/resource-policy': 'keep' }, ...HOOKS];

const POOL: Choices = [
  ['enabled', false],
  ['retire', true],
  ['weight', 10],
  ['limits.cpu', 64],
  ['disruption.consolidateAfter', '5m'],
  ['disruption.budgets', [{ nodes: '1' }]],
  ['replicas', 0, 1, 3],
  ['labels.team', 'a'],
  ['taints', [{ key: 'dedicated', effect: 'NoSchedule' }]],
  ['expireAfter', '43200m', '24h'],
  ['nodeClassRef.name', 'default', 'batch'],
  ['metadata.annotations', ...METADATA],
  ['metadata.labels.team', 'a'],
  [
    'requirements',
    [],
    requirement('node.kubernetes.io/instance-type', 'In', 'm5.xlarge', 'm5.large'),
    requirement('node.kubernetes.io/instance-type', 'NotIn', 'm5.xlarge'),
  ],
];

const CLASS: Choices = [
  ['enabled', false],
  ['tags.team', 'a'],
  ['role', 'other'],
  ['kubelet.maxPods', 20],
  ['ipPrefixCount', 1],
  ['metadataOptions.httpTokens', 'required', 'optional'],
  ['metadata.annotations', ...METADATA],
];

const SETTINGS: Choices = [
  ['name', 'other'],
  ['kubernetesVersion', '1.34'],
  ['deletionProtection', true],
  ['compat', 'dnd-it-1.0.3'],
  ['ignore', ['impact-unknown']],
  ['karpenter.set', [{ name: 'replicas', value: 1 }], [{ name: 'settings.clusterCABundle', value: 'b3RoZXI=' }]],
  ['karpenter.set', [{ name: 'settings.clusterName', value: 'other' }]],
  ['terraform.namespace', 'karpenter'],
  ['terraform.tags', { team: 'a' }],
  ['terraform.nameSuffix', 'b'],
  ['terraform.nodeRole', 'KarpenterNodeRole-demo', 'other'],
  ['terraform.accessEntry', false],
  ['terraform.permissionsBoundary', 'arn:aws:iam::aws:policy/ReadOnlyAccess'],
  ['terraform.timeouts.resources', 60],
  ['terraform.controller', false],
  ['terraform.crds', false],
  ['terraform.charts.crds', 'hollow/karpenter-crd'],
];

export interface ConfigEdit {
  path: (string | number)[];
  value: Json;
}

function choice(prefix: fc.Arbitrary<(string | number)[]>, choices: Choices): fc.Arbitrary<ConfigEdit> {
  return fc
    .tuple(prefix, one(...choices))
    .chain(([start, [path, ...values]]) =>
      one(...values).map((value) => ({ path: [...start, ...path.split('.')], value })),
    );
}

const entry = (section: string, ...names: string[]) => one(...names).map((name) => [...VALUES, section, name]);

const configEdit = fc.oneof(
  { weight: 3, arbitrary: choice(entry('nodePools', 'default', 'batch', 'fixed', 'empty'), POOL) },
  { weight: 1, arbitrary: choice(entry('ec2NodeClasses', 'default', 'batch'), CLASS) },
  { weight: 3, arbitrary: choice(fc.constant([]), SETTINGS) },
);

export const editConfig = (config: Json, edits: ConfigEdit[]) =>
  edits.reduce((each, { path, value }) => withPath(each, path, value), config);

const ADDRESSES = [
  'helm_release.resources',
  'helm_release.crds',
  'helm_release.controller',
  'aws_iam_role.node',
  'aws_eks_access_entry.node',
  'aws_iam_role_policy_attachment.node_worker',
  'aws_iam_role_policy_attachment.node_cni',
];
const address = one(...ADDRESSES);
const override = (at: string, body: string) => `resource "${at.replace('.', '" "')}" {\n  ${body}\n}\n`;
const NO_BATCH = 'nodePools: {batch: {enabled: false}}';

/** A file below the output folder, and the text to add to it. Without a text, the file is removed. */
export type FolderEdit = [file: string, text?: string];

const folderEdit: fc.Arbitrary<FolderEdit> = fc.oneof(
  fc
    .tuple(
      one('override.tf', 'mine_override.tf'),
      fc.oneof(
        address.map((at) => override(at, 'count = 0')),
        address.map((at) => override(at, 'count = 1')),
        one(
          override('helm_release.resources', 'name = "pools"'),
          override('helm_release.resources', 'namespace = "default"'),
          override('helm_release.resources', 'max_history = 3'),
          override('helm_release.resources', `values = ["${NO_BATCH}"]`),
          override('helm_release.resources', 'set = [{ name = "nodePools.default.labels.a", value = "b" }]'),
          override('helm_release.resources', 'postrender = { binary_path = "head", args = ["-n", "1"] }'),
          override('helm_release.resources', 'chart = "../../hollow/karpenter-crd"'),
          override('helm_release.crds', 'chart = "../../hollow/karpenter-crd"'),
          override('helm_release.controller', 'set = [{ name = "settings.clusterCABundle", value = "b3RoZXI=" }]'),
          override('aws_iam_role.node', 'name = "renamed"'),
          override('aws_iam_role.node', 'description = "Nodes"'),
          override('aws_iam_role.node', 'managed_policy_arns = []'),
          override('aws_iam_role.node', 'assume_role_policy = jsonencode({ Version = "2012-10-17", Statement = [] })'),
          override('aws_eks_access_entry.node', 'type = "STANDARD"'),
          override('aws_iam_role_policy_attachment.node_cni', 'policy_arn = "arn:aws:iam::aws:policy/ReadOnlyAccess"'),
        ),
      ),
    )
    .map(([file, text]): FolderEdit => [`terraform/${file}`, text]),
  one<FolderEdit[]>(
    ['terraform/mine.tf', 'output "mine" {\n  value = 1\n}\n'],
    [
      'terraform/mine.tf',
      override(
        'aws_iam_role_policy_attachments_exclusive.mine',
        'role_name = aws_iam_role.node.name\n  policy_arns = []',
      ),
    ],
    ['terraform/mine.auto.tfvars', 'adopt = true\n'],
    ['terraform/releases.tf'],
    ['terraform/iam.tf', '# A remark.\n'],
    ['chart/values.yaml', `${NO_BATCH}\n`],
    ['chart/.helmignore', 'templates/nodepools.yaml\n'],
    ['chart/templates/nodepools.yaml'],
    ['chart/templates/zz.tpl', '{{- $_ := unset .Values.nodePools "batch" }}\n'],
    ['chart/templates/zz.yaml', '{{- $_ := unset .Values.nodePools "batch" }}\n'],
    ['.karpctl-files.json'],
  ),
);

export function editFolder(folder: string, [file, text]: FolderEdit) {
  if (text === undefined) rmSync(join(folder, file), { force: true });
  else appendFileSync(join(folder, file), text);
}

const STATE_EDITS = {
  rm: (state: Json, resource: Json) => state.resources.splice(state.resources.indexOf(resource), 1),
  taint: (_: Json, resource: Json) => (resource.instances[0].status = 'tainted'),
  mv: (_: Json, resource: Json) => (resource.name += '_old'),
  'mv into a module': (_: Json, resource: Json) => (resource.module = 'module.old'),
  'import twice': (state: Json, resource: Json) => state.resources.push({ ...resource, name: 'twin' }),
  depose: (_: Json, { instances }: Json) => instances.push({ ...instances[0], deposed: '00000001' }),
  lose: (state: Json) => (state.resources = []),
};
export type StateEdit = [how: keyof typeof STATE_EDITS, address: string];

const stateEdit = fc.tuple(one(...(Object.keys(STATE_EDITS) as StateEdit[0][])), address);

export function editState(file: string, [how, at]: StateEdit) {
  const state = JSON.parse(readFileSync(file, 'utf8'));
  const resource = state.resources.find(({ mode, type, name }: Json) => mode === 'managed' && `${type}.${name}` === at);
  if (resource) STATE_EDITS[how](state, resource);
  writeFileSync(file, JSON.stringify(state));
}

export interface Edits {
  config: ConfigEdit[];
  folder: FolderEdit[];
  state: StateEdit[];
}

/** Mostly one edit, since a second would hide it behind its own refusal. */
export function editsOf(seed: number): Edits {
  const only = (key: keyof Edits, edit: fc.Arbitrary<unknown>) => edit.map((each) => ({ [key]: [each] }));
  const some = <T>(edit: fc.Arbitrary<T>) => fc.array(edit, { maxLength: 2 });
  const edits = fc.oneof(
    { weight: 4, arbitrary: only('config', configEdit) },
    { weight: 3, arbitrary: only('folder', folderEdit) },
    { weight: 2, arbitrary: only('state', stateEdit) },
    { weight: 1, arbitrary: fc.record({ config: some(configEdit), folder: some(folderEdit), state: some(stateEdit) }) },
  );
  // The first values of neighbouring seeds are alike.
  const drawn = fc.sample(edits, { seed, numRuns: 5, unbiased: true }).at(-1);
  return { config: [], folder: [], state: [], ...drawn };
}
