import { getPath, isMap, type ValueMap } from '../../base/tree.js';

export type Action = 'create' | 'update' | 'replace' | 'delete' | 'forget' | 'none';

/** What a plan does to one resource. `before` and `after` can hold sensitive values. */
export interface Change {
  readonly address: string;
  readonly type: string;
  /** The address without the keys that `count` and `for_each` add. */
  readonly block: string;
  readonly action: Action;
  readonly imported: boolean;
  readonly before: ValueMap | undefined;
  readonly after: ValueMap | undefined;
  /** The attributes whose values are known to differ. */
  readonly attributes: readonly string[];
  /** The attributes that are known, wholly or in part, only after the apply. */
  readonly unknown: readonly string[];
  /** The arguments that its block sets, overrides included. Only the root module's blocks are read. */
  readonly configured: readonly string[];
  /** Whether its block has a `provisioner`. */
  readonly provisioned: boolean;
  /** The command of its only provisioner, where that is a `local-exec` with a constant command and nothing else. */
  readonly command?: string | undefined;
}

export interface TerraformPlan {
  /** Every resource that the plan covers, changed or not. `-target` leaves the others out. */
  readonly changes: readonly Change[];
  /** What else the apply runs: actions, and the data sources of other providers than AWS that it reads only then. */
  readonly runs: readonly string[];
  readonly variables: ValueMap;
  /** What Terraform's data sources found, by their address. */
  readonly found: Readonly<Record<string, ValueMap>>;
  /** The addresses that were still there when Terraform refreshed its state. */
  readonly refreshed: ReadonlySet<string>;
  /** Whether applying it changes anything, if only an output. */
  readonly hasChanges: boolean;
}

export interface TerraformState {
  /** The attributes of each managed resource, by address. */
  readonly resources: ReadonlyMap<string, ValueMap>;
  readonly outputs: ValueMap;
}

interface ChangeJson {
  actions: string[];
  before?: ValueMap | null;
  after?: ValueMap | null;
  after_unknown?: ValueMap;
  importing?: object;
}

interface PriorResource {
  address: string;
  mode: string;
  values: ValueMap;
}

interface PlanJson {
  variables?: Record<string, { value: ValueMap[string] }>;
  resource_changes?: { address: string; mode: string; change: ChangeJson }[];
  action_invocations?: { address: string }[];
  configuration?: {
    root_module?: { resources?: { address: string; expressions?: object; provisioners?: unknown[] }[] };
  };
  output_changes?: Record<string, ChangeJson>;
  resource_drift?: unknown[];
  prior_state?: { values?: { root_module?: { resources?: PriorResource[] } } };
}

interface StateJson {
  outputs?: Record<string, { value: ValueMap[string] }>;
  resources?: {
    module?: string;
    mode: string;
    type: string;
    name: string;
    instances: { index_key?: string | number; attributes?: ValueMap }[];
  }[];
}

function actionOf({ actions }: ChangeJson): Action {
  if (actions.includes('delete')) return actions.includes('create') ? 'replace' : 'delete';
  if (actions.every((action) => action === 'no-op')) return 'none';
  // An action of a later Terraform counts as the worst.
  return (['create', 'update', 'forget'] as const).find((action) => actions.includes(action)) ?? 'replace';
}

function holdsUnknown(marks: unknown): boolean {
  return typeof marks === 'object' && marks !== null ? Object.values(marks).some(holdsUnknown) : marks === true;
}

function blockOf(address: string): string {
  return address.replace(/\[("([^"\\]|\\.)*"|\d+)\]/g, '');
}

/** The resource type in an address, such as `aws_iam_role`. */
export function typeOf(address: string): string {
  return blockOf(address).split('.').at(-2) ?? '';
}

function changedAttributes({ before, after, after_unknown: unknown }: ChangeJson): string[] {
  if (!isMap(before) || !isMap(after)) return [];
  const differs = (key: string): boolean => JSON.stringify(before[key]) !== JSON.stringify(after[key]);
  return Object.keys(after).filter((key) => getPath(unknown, [key]) !== true && differs(key));
}

function onlyCommand([first, ...others]: readonly unknown[]): string | undefined {
  const command = getPath(first, ['expressions', 'command', 'constant_value']);
  const isPlain = Object.keys(getPath(first, ['expressions']) ?? {}).length === 1 && others.length === 0;
  return isPlain && getPath(first, ['type']) === 'local-exec' && typeof command === 'string' ? command : undefined;
}

function plainValues(wrapped: Record<string, { value: ValueMap[string] }> = {}): ValueMap {
  return Object.fromEntries(Object.entries(wrapped).map(([name, { value }]) => [name, value]));
}

export function isChange({ action, imported }: Pick<Change, 'action' | 'imported'>): boolean {
  return action !== 'none' || imported;
}

export function isRemoval({ action }: Pick<Change, 'action'>): boolean {
  return action === 'delete' || action === 'replace';
}

/** Reads the output of `terraform show -json PLAN`. */
export function parsePlan(text: string): TerraformPlan {
  const json = JSON.parse(text) as PlanJson;
  const blocks = new Map(json.configuration?.root_module?.resources?.map((block) => [block.address, block]));
  const planned = json.resource_changes ?? [];
  const changes = planned
    .filter(({ mode }) => mode === 'managed')
    .map(({ address, change }): Change => {
      const { expressions = {}, provisioners = [] } = blocks.get(blockOf(address)) ?? {};
      return {
        address,
        type: typeOf(address),
        block: blockOf(address),
        action: actionOf(change),
        imported: change.importing !== undefined,
        before: change.before ?? undefined,
        after: change.after ?? undefined,
        attributes: changedAttributes(change),
        unknown: Object.keys(change.after_unknown ?? {}).filter((key) => holdsUnknown(change.after_unknown?.[key])),
        configured: Object.keys(expressions),
        provisioned: provisioners.length > 0,
        command: onlyCommand(provisioners),
      };
    });
  const reads = planned.filter(({ mode, address }) => mode !== 'managed' && !typeOf(address).startsWith('aws_'));
  const runs = [...reads, ...(json.action_invocations ?? [])].map(({ address }) => address);
  const outputsChange = Object.values(json.output_changes ?? {}).some((change) => actionOf(change) !== 'none');
  // `-refresh-only` plans no resource, and its whole work is to record the drift.
  const recordsDrift = changes.length === 0 && (json.resource_drift ?? []).length > 0;
  const hasChanges = outputsChange || recordsDrift || changes.some(isChange);
  const prior = json.prior_state?.values?.root_module?.resources ?? [];
  const refreshed = new Set(prior.map(({ address }) => address));
  const sources = prior.filter(({ mode }) => mode === 'data');
  const found = Object.fromEntries(sources.map(({ address, values }) => [address, values]));
  return { changes, runs, variables: plainValues(json.variables), found, refreshed, hasChanges };
}

/** Reads the output of `terraform state pull`, which is empty before the first apply. */
export function parseState(text: string): TerraformState {
  const json = (text.trim() === '' ? {} : JSON.parse(text)) as StateJson;
  const resources = new Map<string, ValueMap>();
  for (const { module, mode, type, name, instances } of json.resources ?? []) {
    if (mode !== 'managed') continue;
    for (const { index_key: key, attributes = {} } of instances) {
      const index = key === undefined ? '' : `[${JSON.stringify(key)}]`;
      resources.set(`${module ? `${module}.` : ''}${type}.${name}${index}`, attributes);
    }
  }
  return { resources, outputs: plainValues(json.outputs) };
}
