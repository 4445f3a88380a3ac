import { NAME_HASH_LENGTH } from '../../../base/aws-names.js';
import { failure } from '../../../base/diagnostics/diagnostic.js';
import { getPath, type ValueMap } from '../../../base/tree.js';
import { typeOf, type TerraformState } from '../../../clients/terraform/plan-json.js';
import { PLACEMENT_TAGS } from '../../../karpenter/placement.js';
import type { EksCluster } from '../../access.js';
import { codes } from '../../codes.js';
import { releaseKeyOf } from '../releases.js';
import { isPodRole, stemOf, textOf } from './names.js';

export function placeOf(arn: string): { region: string | undefined; account: string | undefined } {
  const [, , , region, account] = arn.split(':');
  return { region: region || undefined, account: /^\d+$/.test(account ?? '') ? account : undefined };
}

/** The cluster that one of karpctl's resources names outright. */
function clusterOf(type: string, values: ValueMap): unknown {
  switch (type) {
    case 'aws_eks_access_entry':
      return values.type !== 'STANDARD' && values.cluster_name;
    case 'aws_eks_pod_identity_association':
      return isPodRole(textOf(values, 'role_arn')) && values.cluster_name;
    case 'aws_placement_group':
      return getPath(values, ['tags', PLACEMENT_TAGS.cluster]);
    case 'aws_iam_role':
      return stemOf(type, values) && /:cluster\/([\w-]+)"/.exec(textOf(values, 'assume_role_policy'))?.[1];
    case 'helm_release': {
      const wiring = releaseKeyOf(values) === 'controller' && getPath(values, ['values', 0]);
      return typeof wiring === 'string' && /^ {2}"clusterName": "([\w-]+)"$/m.exec(wiring)?.[1];
    }
    default:
      return undefined;
  }
}

/** A name ends in the cluster's and any `nameSuffix`, or in a hash where that was too long. */
function fitsCluster(stem: string, cluster: string): boolean {
  const cut = new RegExp(`^(.+)-[\\da-f]{${NAME_HASH_LENGTH}}$`).exec(stem)?.[1];
  return `${stem}-`.startsWith(`${cluster}-`) || (cut !== undefined && `${cluster}-`.startsWith(cut));
}

function ownersOf({ resources, outputs }: TerraformState, eks: EksCluster, given: readonly string[]): string[] {
  const all = [...resources].map(([address, values]) => ({ type: typeOf(address), values }));
  const named = [outputs.cluster_name, ...all.map(({ type, values }) => clusterOf(type, values))];
  // Terraform's own suffix after a `name_prefix` is no cluster's name, and nor is the end of a name that the user chose.
  const stock = all.filter(({ values }) => !values.name_prefix && !given.includes(textOf(values, 'name')));
  const stems = stock.flatMap(({ type, values }) => stemOf(type, values) ?? []);
  const clusters = [
    ...named.filter((name): name is string => typeof name === 'string' && name !== eks.name),
    ...stems.filter((stem) => !fitsCluster(stem, eks.name)),
  ];
  const here = placeOf(eks.arn);
  const places = all
    .flatMap(({ values }) => ['arn', 'access_entry_arn', 'association_arn'].map((key) => placeOf(textOf(values, key))))
    .flatMap(({ region = here.region, account = here.account }) => [
      ...(account === here.account ? [] : [`the account ${account}`]),
      ...(region === here.region ? [] : [`the region ${region}`]),
    ]);
  return [...clusters.map((name) => `the cluster "${name}"`), ...places];
}

/**
 * A changed `name`, region or account would make Terraform delete the roles that another cluster's nodes run with.
 * The outputs alone do not tell, since an apply with `-target` writes none.
 */
export function checkStateOwner(state: TerraformState, eks: EksCluster, given: readonly string[] = []): void {
  const [owner] = ownersOf(state, eks, given);
  if (owner === undefined || state.resources.size === 0) return;
  throw failure(codes.wrongCluster, {
    message: `Terraform's state belongs to ${owner}, not to ${eks.arn}.`,
    fix: 'Give each cluster a state of its own: an entry under "environments", or another backend key. If the config is right, check AWS_PROFILE and AWS_REGION.',
  });
}
