// What the classes name in AWS. Both the checks and the stack read it, so this file loads no CDKTF.

import { bareRoleName } from '../../../base/aws-names.js';
import { nodeRoleName } from '../../config/terraform-settings.js';
import type { Located, Site } from '../../../base/diagnostics/origin.js';
import type { Path } from '../../../base/diagnostics/path.js';
import { AMI_TRAITS, effectiveAmiFamily } from '../../../karpenter/ami.js';
import { objectId, type EC2NodeClass } from '../../../karpenter/types.js';
import type { Lowered } from '../../lower/fleet.js';
import { byText } from '../../../base/tree.js';
import { isolationPath, nodeProfileName } from '../../lower/network.js';

/** Something in AWS, and the first class that names it. */
export interface Named {
  readonly kind: 'role' | 'instance profile' | 'SSM parameter';
  /** As a policy needs it. */
  readonly name: string;
  /** As the class has it. */
  readonly written: string;
  /** False where AWS allows no such name. In a policy, its `*` or `?` would match other things. */
  readonly valid: boolean;
  readonly site: Site;
  readonly object: string;
}

const VALID_NAME: Readonly<Record<Named['kind'], RegExp>> = {
  role: /^[\w+=,.@-]{1,64}$/,
  'instance profile': /^[\w+=,.@-]{1,128}$/,
  'SSM parameter': /^(arn:[a-z-]+:ssm:[a-z\d-]+:\d*:)?[\w./-]{1,1011}$/,
};

/** A parameter's version or label follows a colon, and is no part of its ARN. */
export const PARAMETER_SELECTOR = ':[\\w.-]+$';

/** Every policy already allows AWS's public parameters. */
const PUBLIC_PARAMETER = /^(arn:[^/]*::parameter)?\/aws\/service\//;

function bareName(kind: Named['kind'], written: string): string {
  return kind === 'SSM parameter' ? written.replace(new RegExp(PARAMETER_SELECTOR), '') : bareRoleName(written);
}

/** Each role, instance profile and private SSM parameter once, in order of name. The node role is left out. */
export function namedByClasses({ config, fleet }: Lowered): Named[] {
  const nodeRole = nodeRoleName(config.name ?? '', config.terraform);
  const found = new Map<string, Named>();
  for (const { value, locate } of fleet.nodeClasses) {
    const add = (kind: Named['kind'], written: string | undefined, path: Path): void => {
      if (written === undefined || PUBLIC_PARAMETER.test(written)) return;
      const name = bareName(kind, written);
      if (found.has(`${kind} ${name}`) || (kind === 'role' && name === nodeRole)) return;
      const valid = VALID_NAME[kind].test(name);
      const site = locate(['spec', ...path]);
      found.set(`${kind} ${name}`, { kind, name, written, valid, site, object: objectId(value) });
    };
    add('role', value.spec.role, ['role']);
    if (value.spec.instanceProfile !== nodeProfileName({ config }))
      add('instance profile', value.spec.instanceProfile, ['instanceProfile']);
    value.spec.amiSelectorTerms.forEach(({ ssmParameter }, index) => {
      add('SSM parameter', ssmParameter, ['amiSelectorTerms', index, 'ssmParameter']);
    });
  }
  // A secret's place in the order would tell something of it, so secrets come last, in the order of their classes.
  const key = ({ name, site }: Named): string => (site.origin?.sensitive ? '1' : `0${name}`);
  return [...found.values()].sort((a, b) => byText(key(a), key(b)));
}

export function isWindows({ spec }: EC2NodeClass): boolean {
  return AMI_TRAITS[effectiveAmiFamily(spec)].os === 'windows';
}

/** The classes whose nodes take the node role. */
export function nodeRoleClasses({ config, fleet }: Lowered): Located<EC2NodeClass>[] {
  const nodeRole = nodeRoleName(config.name ?? '', config.terraform);
  const profile = nodeProfileName({ config });
  return fleet.nodeClasses.filter(
    ({ value: { spec } }) => bareRoleName(spec.role ?? '') === nodeRole || spec.instanceProfile === profile,
  );
}

/** Whether Terraform puts the node role in an instance profile: a class names that, or needs it in an isolated VPC. */
export function nodeProfileUse(lowered: Lowered): 'named' | 'offered' | undefined {
  const classes = nodeRoleClasses(lowered);
  if (classes.some(({ value }) => value.spec.instanceProfile !== undefined)) return 'named';
  return classes.length > 0 && isolationPath(lowered) ? 'offered' : undefined;
}

/** A role has one access entry, and Windows nodes need a type of their own. */
export function accessEntryType(lowered: Lowered): 'EC2_LINUX' | 'EC2_WINDOWS' | false {
  const { accessEntry, nodeRole } = lowered.config.terraform;
  if (!(accessEntry ?? nodeRole === undefined)) return false;
  return nodeRoleClasses(lowered).some(({ value }) => isWindows(value)) ? 'EC2_WINDOWS' : 'EC2_LINUX';
}
