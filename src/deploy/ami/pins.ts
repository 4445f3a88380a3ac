// Which of AWS's releases an AMI selector term asks for.

import type { InstanceType } from '../../catalog/instance-type.js';
import { AMI_TRAITS, amiAlias } from '../../karpenter/ami.js';
import { LABEL } from '../../karpenter/labels.js';
import { requirementsOf, unmetLabels } from '../../karpenter/requirements.js';
import type { AmiFamily, AmiSelectorTerm } from '../../karpenter/types.js';
import { aliasParameters, type AliasParameter } from '../selectors/alias.js';

export const LATEST = 'latest';

export interface Pin {
  readonly family: AmiFamily;
  /** `latest`, or a release as an alias names it. */
  readonly release: string;
  /** The Kubernetes version that the term names. An alias follows the cluster's. */
  readonly kubernetes: string | undefined;
  /** The images of a release that the class's nodes need, as places in `aliasParameters`. */
  readonly variants: readonly number[];
  /** The term's text for another release. */
  readonly spell: (release: string) => string;
}

export function parametersOf(family: AmiFamily, release: string, kubernetes: string): AliasParameter[] {
  return aliasParameters({ family, version: release, index: 0 }, kubernetes);
}

type Hardware = Pick<InstanceType, 'arch' | 'gpus' | 'neurons'>;

function serves({ name, suits }: AliasParameter, { arch, gpus, neurons }: Hardware): boolean {
  const labels = {
    ...(gpus?.length ? { [LABEL.gpuCount]: '1' } : {}),
    ...(neurons?.length ? { [LABEL.acceleratorCount]: '1' } : {}),
  };
  return (
    name.includes('arm64') === (arch === 'arm64') &&
    suits.some((each) => unmetLabels(requirementsOf(each), labels).length === 0)
  );
}

function variantsFor(family: AmiFamily, types: readonly Hardware[]): number[] {
  const kinds = new Map(types.map((type) => [`${type.arch} ${!type.gpus?.length} ${!type.neurons?.length}`, type]));
  const needed = parametersOf(family, LATEST, '').flatMap((parameter, index) =>
    AMI_TRAITS[family].os === 'linux' && [...kinds.values()].some((type) => serves(parameter, type)) ? [index] : [],
  );
  return needed.length > 0 ? needed : [0];
}

/** One of AWS's own images, by its parameter or by the name that EKS gives it. */
function namedPin(text: string, spelling: (parameter: string) => string | undefined): Pin | undefined {
  const kubernetes = /[-/](1\.\d+)[-/]/.exec(text)?.[1];
  const version = /-v(\d{8})(?:\/|$)|\/(\d+\.\d+\.\d+)\//.exec(text);
  if (kubernetes === undefined) return undefined;
  const release = version ? `v${version[1] ?? version[2]}` : LATEST;
  for (const family of ['AL2023', 'AL2', 'Bottlerocket'] as const) {
    const spellings = (of: string): (string | undefined)[] =>
      parametersOf(family, of, kubernetes).map(({ name }) => spelling(name));
    const variant = spellings(release).indexOf(text);
    if (variant >= 0) {
      return { family, release, kubernetes, variants: [variant], spell: (other) => spellings(other)[variant] ?? text };
    }
  }
  return undefined;
}

/** Nothing for an id, tags, a pattern or an image of the user's own. `types` are those that the class launches. */
export function pinOf(term: AmiSelectorTerm, types: readonly Hardware[]): Pin | undefined {
  if (term.ssmParameter) return namedPin(term.ssmParameter, (parameter) => parameter);
  if (term.name) return namedPin(term.name, (parameter) => parameter.split('/').at(-2));
  const alias = amiAlias({ amiSelectorTerms: [term] });
  if (!alias) return undefined;
  const { family, version: release } = alias;
  const spell = (other: string): string => `${family.toLowerCase()}@${other}`;
  return { family, release, kubernetes: undefined, variants: variantsFor(family, types), spell };
}
