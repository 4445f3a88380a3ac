import { Release } from '@cdktf/provider-helm/lib/release/index.js';
import { Token, type IResolvable, type ITerraformDependable } from 'cdktf';
import type { Construct } from 'constructs';
import { DEFAULT_NAMESPACE } from '../../../config/terraform-settings.js';
import { RELEASES } from '../addresses.js';
import { hclList, hclString, yamlencode } from '../expression.js';
import type { ReleaseProps } from '../props.js';

export const KARPENTER_CHARTS = 'oci://public.ecr.aws/karpenter';

/** Each revision is a Secret, and the provider's default is to keep them all. */
const HISTORY = 10;

interface Placement {
  readonly namespace: string;
  readonly adopt: boolean | IResolvable | undefined;
  readonly wait: boolean;
  readonly dependsOn: readonly (ITerraformDependable | undefined)[];
  /** Values that go under the user's. */
  readonly wiring?: object;
}

/** A chart in a folder. Terraform would not notice an edit in there, so the release carries the folder's digest. */
export function localChart(folder: string): ReleaseProps {
  return {
    chart: folder,
    description: hclString`format("Chart digest %s", sha256(jsonencode({
      for name in fileset(${folder}, "**") :
      name => filesha256(${`${folder}/\${name}`})
    })))`,
  };
}

/** One of Karpenter's own charts, unless the props name another. */
export function publishedChart(name: string, version: string, props: Partial<ReleaseProps>): ReleaseProps {
  if (props.chart !== undefined) return { ...props, chart: props.chart };
  return { repository: KARPENTER_CHARTS, version, ...props, chart: name };
}

function layers(wiring: object | undefined, values: string[] | undefined): string[] | undefined {
  if (wiring === undefined) return values;
  const first = [yamlencode(wiring)];
  return Token.isUnresolved(values) ? hclList`concat(${first}, ${values})` : [...first, ...(values ?? [])];
}

export function release(
  scope: Construct,
  id: keyof typeof RELEASES,
  props: ReleaseProps,
  placement: Placement,
): Release {
  const { namespace, adopt, wait, dependsOn, wiring } = placement;
  return new Release(scope, `release.${id}`, {
    ...props,
    name: RELEASES[id].name,
    namespace,
    createNamespace: namespace === DEFAULT_NAMESPACE ? undefined : true,
    values: layers(wiring, props.values),
    wait,
    maxHistory: HISTORY,
    // A first install that fails never reaches the state. This lets the next apply use its name again.
    replace: true,
    // Given no values, an upgrade would keep the last revision's.
    resetValues: true,
    takeOwnership: adopt,
    dependsOn: dependsOn.filter((dependency) => dependency !== undefined),
  });
}
