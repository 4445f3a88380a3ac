// Every change of a plan must be accounted for. Arguments, variable files, overrides and the state all end up in it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listed } from '../../../base/diagnostics/wording.js';
import { equal, getKey } from '../../../base/tree.js';
import { isRemoval, type Change, type TerraformPlan } from '../../../clients/terraform/plan-json.js';
import { ASSOCIATION_PAUSE, VARIABLES } from '../../../compiler/emit/terraform/addresses.js';
import type { ReleaseKey, Target } from '../../target.js';
import { releaseKeyOf } from '../releases.js';
import { renderedBlocks } from '../rendered.js';
import { resourceDoubt } from './aws.js';
import { alteredArguments, CHART_FOLDERS, type Expected } from './helm.js';

export interface Accounts extends Expected {
  readonly target: Pick<Target, 'cluster' | 'namespace' | 'releases'>;
  /** The paths of the output folder's files that karpctl did not render. */
  readonly foreign: readonly string[];
  /** The variables that karpctl gave Terraform. */
  readonly variables: Readonly<Record<string, string>>;
}

/** Only these can alter a rendered block. OpenTofu reads `iam.tofu` in place of `iam.tf`. */
const OVERRIDE = /^terraform\/((.*_)?override\.tf|.*\.tofu)(\.json)?$/;

/** What Helm reads of a chart, besides the files that its templates ask for. */
const HELM_INPUT = /^\w+\/(templates\/(?!\.[^/]*$)|charts\/|crds\/|\.helmignore$|requirements\.yaml$)/;

const VERBS: Partial<Record<Change['action'], string>> = {
  create: 'creates',
  update: 'changes',
  replace: 'replaces',
  delete: 'deletes',
};

function strayDoubts(key: ReleaseKey, { foreign }: Accounts): string[] {
  const folder = getKey<string>(CHART_FOLDERS, key);
  const stray = foreign.filter((path) => path.startsWith(`${folder}/`) && HELM_INPUT.test(path));
  return stray.map((path) => `The chart holds ${path}, which karpctl did not write.`);
}

function variableDoubts(key: ReleaseKey, plan: TerraformPlan, { rendered, variables }: Accounts): string[] {
  const secrets = rendered.secrets.filter(({ release }) => release === key).map(({ variable }) => variable);
  return [...secrets, ...(key === 'provisioner' ? [VARIABLES.provisionerImage] : [])]
    .filter((name) => !equal(getKey(plan.variables, name), getKey(variables, name)?.normalize()))
    .map((name) => `The variable ${name} has been given a value that differs from the config's.`);
}

function releaseDoubts(change: Change, plan: TerraformPlan, accounts: Accounts): string[] {
  const { address, before, after } = change;
  if (isRemoval(change) && !releaseKeyOf(before)) {
    return [`The plan uninstalls ${address}, which is not one of karpctl's Helm releases.`];
  }
  if (after === undefined) return [];
  const key = releaseKeyOf(after);
  if (key === undefined || change.block !== `helm_release.${key}`)
    return [`The "name" of ${address} has been overridden.`];
  const overrides = accounts.foreign.filter((path) => OVERRIDE.test(path));
  const altered = overrides.length > 0 ? alteredArguments(change, key, accounts) : [];
  return [
    ...strayDoubts(key, accounts),
    ...variableDoubts(key, plan, accounts),
    ...altered.map((name) => `The "${name}" of ${address} has been overridden, in ${listed(overrides, 'or')}.`),
  ];
}

/** A plan's JSON leaves `removed` blocks out, and so the provisioners in them. */
function removedBlockDoubts({ changes }: TerraformPlan, { foreign, folder }: Accounts): string[] {
  if (!changes.some(isRemoval)) return [];
  return foreign
    .filter((path) => /\.(tf|tofu)(\.json)?$/.test(path))
    .filter((path) => /\bremoved"?\s*[{:][^]*\bprovisioner\b/.test(readFileSync(join(folder, path), 'utf8')))
    .map((path) => `${path} has a "removed" block with a provisioner, which can run any command.`);
}

/** Why the plan may do something to nodes that karpctl cannot foresee: one sentence for each cause. */
export function unaccounted(plan: TerraformPlan, accounts: Accounts): string[] {
  const blocks = renderedBlocks(accounts.rendered);
  const doubtsOf = (change: Change): string[] => {
    const { address, action, type, block, provisioned } = change;
    const verb = VERBS[action];
    if (verb === undefined) return [];
    if (provisioned && change.command !== ASSOCIATION_PAUSE && action !== 'update')
      return [`${address} has a provisioner, which can run any command.`];
    if (action !== 'delete' && !blocks.has(block))
      return [`The plan ${verb} ${address}, which karpctl did not render.`];
    if (type === 'helm_release') return releaseDoubts(change, plan, accounts);
    return [resourceDoubt(change, plan.changes, accounts.rendered.given) ?? []].flat();
  };
  return [
    ...plan.changes.flatMap(doubtsOf),
    ...plan.runs.map((address) => `The apply runs ${address}, which karpctl did not render.`),
    ...removedBlockDoubts(plan, accounts),
  ];
}
