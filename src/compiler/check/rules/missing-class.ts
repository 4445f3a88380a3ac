import type { Code, Problem } from '../../../base/diagnostics/diagnostic.js';
import type { Located } from '../../../base/diagnostics/origin.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { holdsUnknown } from '../../../base/unknown.js';
import {
  AUTO_MODE_KIND,
  BUILT_IN_CLASS,
  isAutoModeClass,
  isAutoModePool,
  NOT_DEPLOYED,
} from '../../../karpenter/auto-mode.js';
import type { NodePool } from '../../../karpenter/types.js';
import { getPath } from '../../../base/tree.js';
import { toSilence, type Rule, type RuleContext } from '../rule.js';
import { firstUsers } from '../sites.js';

export const codes = {
  missingNodeClass: {
    name: 'missing-node-class',
    severity: 'error',
    summary:
      'A pool names a class that is missing or disabled, so it never becomes ready. Among plain manifests, where the class may be elsewhere, it is a warning, and only if they hold other classes.',
  },
} as const satisfies Record<string, Code>;

const REFERENCE = ['spec', 'template', 'spec', 'nodeClassRef'] as const;
const EXPECTED = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass' } as const;
/** With more classes than this, a search for the nearest name would cost more than all the checks. */
const MOST_COMPARED = 200;

function absence(pool: Located<NodePool>, { config, declared, values }: RuleContext): Problem {
  const { name } = pool.value.spec.template.spec.nodeClassRef;
  const site = pool.locate([...REFERENCE, 'name']);
  const subject = `The pool "${pool.value.metadata.name}" names the class "${name}"`;
  const switchPath = ['ec2NodeClasses', name, 'enabled'];
  if (config.form !== 'manifests' && getPath(values.value, switchPath) === false) {
    return {
      ...firstUsers(site, values.locate(switchPath), site),
      message: `${subject}, which is disabled, so the pool never becomes ready.`,
      fix: `Set ec2NodeClasses.${name}.enabled to true, or name another class.`,
    };
  }
  const names = declared.nodeClasses.slice(0, MOST_COMPARED).map(({ value }) => value.metadata.name);
  const choice = didYouMean(name, names) ?? `Define it${names[0] ? `, or use ${listed(names, 'or', 4)}` : ''}.`;
  const isElsewhere = config.form === 'manifests';
  return {
    ...site,
    severity: isElsewhere ? 'warning' : 'error',
    message: `${subject}, which is not ${isElsewhere ? 'among these manifests' : 'defined'}. Without it, the pool never becomes ready.`,
    fix: `${choice} If it is managed elsewhere, ${toSilence(codes.missingNodeClass)}`,
  };
}

/** EKS makes the class `default` itself. */
function autoModeProblem({ value, locate }: Located<NodePool>, { config, declared }: RuleContext): Problem | undefined {
  const { kind, name } = value.spec.template.spec.nodeClassRef;
  if (config.form !== 'manifests') {
    return {
      ...locate([...REFERENCE, 'group']),
      message: `${NOT_DEPLOYED}, which the pool "${value.metadata.name}" is for.`,
      fix: 'Keep it out of the config. validate, diff, instances and simulate read its manifests.',
    };
  }
  if (kind !== AUTO_MODE_KIND) {
    return {
      ...locate([...REFERENCE, 'kind']),
      message: `EKS Auto Mode has no class of the kind "${kind}", so the pool never becomes ready.`,
      fix: `Write ${AUTO_MODE_KIND}.`,
    };
  }
  const names = declared.extras.flatMap((each) => (isAutoModeClass(each.value) ? each.value.metadata.name : []));
  const isFound = [BUILT_IN_CLASS, ...names].includes(name) || declared.refused.has(`${AUTO_MODE_KIND}/${name}`);
  if (isFound || names.length === 0 || holdsUnknown(names)) return undefined;
  return {
    ...locate([...REFERENCE, 'name']),
    severity: 'warning',
    message: `The pool "${value.metadata.name}" names the class "${name}", which is not among these manifests. Without it, the pool never becomes ready.`,
    fix: `${didYouMean(name, names) ?? 'Define it.'} If it is managed elsewhere, ${toSilence(codes.missingNodeClass)}`,
  };
}

export const missingClass: Rule = {
  codes,
  pool(pool, context, report) {
    if (isAutoModePool(pool.value)) {
      const problem = autoModeProblem(pool, context);
      return problem && report(codes.missingNodeClass, problem);
    }
    const { config, declared } = context;
    const reference = pool.value.spec.template.spec.nodeClassRef;
    for (const field of ['group', 'kind'] as const) {
      if (reference[field] === EXPECTED[field]) continue;
      report(codes.missingNodeClass, {
        ...pool.locate([...REFERENCE, field]),
        message: `Karpenter on AWS has no class of the ${field} "${reference[field]}", so the pool never becomes ready.`,
        fix: `Write ${EXPECTED[field]}.`,
      });
    }
    const { refused, nodeClasses } = declared;
    if (context.classOf(pool.value) || refused.has(`EC2NodeClass/${reference.name}`)) return;
    if (refused.has('ec2NodeClasses') || (config.form === 'manifests' && nodeClasses.length === 0)) return;
    if ([...nodeClasses.map(({ value }) => value.metadata.name), ...refused].some(holdsUnknown)) return;
    report(codes.missingNodeClass, absence(pool, context));
  },
};
