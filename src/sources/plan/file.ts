// Reads what `terraform show -json PLAN` or `tofu show -json PLAN` prints, for any root.

import { existsSync, statSync } from 'node:fs';
import { codes } from '../../base/codes.js';
import { failure, type KarpctlError } from '../../base/diagnostics/diagnostic.js';
import { displayPath, readBytes, readSource } from '../../base/files/read.js';
import { getPath, isMap, setKey, type Value, type ValueMap } from '../../base/tree.js';
import { unknownValue } from '../../base/unknown.js';
import { glance } from '../tree.js';

/** A resource's attributes on one side of a plan. */
export interface ResourceState {
  /** With an unknown value for each that is known after apply. */
  readonly value: ValueMap;
  /** In the shape of `value`, with `true` where it is sensitive. */
  readonly sensitive: Value | undefined;
}

export interface PlannedResource {
  readonly address: string;
  readonly type: string;
  /** The address of its module, or the empty text. */
  readonly module: string;
  readonly before: ResourceState | undefined;
  /** What a `removed` block forgets stays as it was. */
  readonly after: ResourceState | undefined;
  readonly isChanged: boolean;
  /** It is deleted, whether or not another takes its place. */
  readonly isDestroyed: boolean;
  /** `-target` left it out. */
  readonly isLeftOut?: boolean;
}

export interface PlanFile {
  readonly resources: readonly PlannedResource[];
  /** The texts in the root's sensitive variables. A provider may copy one into an attribute that it does not mark. */
  readonly secrets: readonly string[];
}

const AFTER_APPLY = unknownValue('known after apply');
const SHOW = 'Run "terraform plan -out=tfplan", then "terraform show -json tfplan > plan.json", and give plan.json.';
const ZIP = 'PK\x03\x04';

function mapsAt(root: unknown, ...path: string[]): ValueMap[] {
  const list = getPath(root, path);
  return Array.isArray(list) ? list.filter(isMap) : [];
}

export function textOf(root: unknown, ...path: (string | number)[]): string {
  const text = getPath(root, path);
  return typeof text === 'string' ? text : '';
}

function withUnknowns(value: Value | undefined, marks: Value | undefined): Value | undefined {
  if (marks === true) return AFTER_APPLY;
  if (Array.isArray(marks) && Array.isArray(value))
    return marks.length === 0 ? value : value.map((item, index) => withUnknowns(item, marks[index]) ?? null);
  if (!isMap(marks) || !isMap(value)) return value;
  const result = { ...value };
  for (const [key, mark] of Object.entries(marks)) {
    const each = withUnknowns(getPath(value, [key]), mark);
    if (each !== undefined) setKey(result, key, each);
  }
  return result;
}

function stateOf(value: Value | undefined, sensitive: Value | undefined): ResourceState | undefined {
  return isMap(value) ? { value, sensitive } : undefined;
}

function plannedResource(entry: ValueMap): PlannedResource {
  const change = isMap(entry.change) ? entry.change : {};
  const actions = Array.isArray(change.actions) ? change.actions : [];
  const before = stateOf(change.before, change.before_sensitive);
  const isKept = actions.length > 0 && actions.every((action) => action === 'no-op' || action === 'forget');
  const after = isKept ? before : stateOf(withUnknowns(change.after, change.after_unknown), change.after_sensitive);
  return {
    address: textOf(entry, 'address'),
    type: textOf(entry, 'type'),
    module: textOf(entry, 'module_address'),
    before,
    after,
    isChanged: !isKept,
    isDestroyed: actions.includes('delete'),
  };
}

function priorResources(module: Value | undefined): PlannedResource[] {
  const own = mapsAt(module, 'resources')
    .filter(({ mode }) => mode === 'managed')
    .map((entry): PlannedResource => {
      const state = stateOf(entry.values, entry.sensitive_values);
      const place = {
        address: textOf(entry, 'address'),
        type: textOf(entry, 'type'),
        module: textOf(module, 'address'),
      };
      return { ...place, before: state, after: state, isChanged: false, isDestroyed: false, isLeftOut: true };
    });
  return [...own, ...mapsAt(module, 'child_modules').flatMap(priorResources)];
}

export function textsIn(value: Value | undefined): string[] {
  if (typeof value === 'string') return value === '' ? [] : [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function secretsOf(plan: ValueMap): string[] {
  const declared = getPath(plan, ['configuration', 'root_module', 'variables']);
  return Object.entries(isMap(declared) ? declared : {}).flatMap(([name, variable]) =>
    getPath(variable, ['sensitive']) === true ? textsIn(getPath(plan, ['variables', name, 'value'])) : [],
  );
}

/** No message quotes the file, which holds every secret of the root. */
function parsed(path: string): ValueMap {
  const refusal = (what: string): KarpctlError =>
    failure(codes.invalid, { message: `${displayPath(path)} ${what}.`, fix: SHOW });
  const isFile = existsSync(path) && statSync(path).isFile();
  const start = path === '-' ? readBytes(path).toString('latin1', 0, ZIP.length) : isFile && glance(path);
  if (start && start.startsWith(ZIP)) throw refusal("is a plan in Terraform's binary format");
  const { text } = readSource(path);
  if (/^\s*\{"@level"/.test(text)) throw refusal('is the log of "terraform plan -json", which holds no values');
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw refusal('is not JSON');
  }
  if (!isMap(json)) throw refusal('is not a Terraform plan');
  if (json.errored === true) throw refusal('is a plan that failed, so it may lack changes');
  if (/^(?![01]\.)\d/.test(textOf(json, 'format_version'))) throw refusal('is in a later format than karpctl reads');
  if (Array.isArray(json.resource_changes) || isMap(json.planned_values)) return json;
  const isState = 'lineage' in json || 'format_version' in json;
  throw refusal(isState ? 'is a Terraform state, and not a plan' : 'is not a Terraform plan');
}

export function readPlan(path: string): PlanFile {
  const plan = parsed(path);
  const deferred = mapsAt(plan, 'deferred_changes').flatMap(({ resource_change: each }) => (isMap(each) ? [each] : []));
  const entries = [...mapsAt(plan, 'resource_changes'), ...deferred].filter(({ mode }) => mode !== 'data');
  const planned = new Set(entries.flatMap(({ address, previous_address: previous }) => [address, previous]));
  const others = priorResources(getPath(plan, ['prior_state', 'values', 'root_module']));
  return {
    resources: [...entries.map(plannedResource), ...others.filter(({ address }) => !planned.has(address))],
    secrets: secretsOf(plan),
  };
}
