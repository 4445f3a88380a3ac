// The house rules: Kubernetes' own ValidatingAdmissionPolicy, evaluated offline on what would be applied.

import type { Code, Problem, Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Site } from '../../../base/diagnostics/origin.js';
import { listed } from '../../../base/diagnostics/wording.js';
import { equal, getPath, type ValueMap } from '../../../base/tree.js';
import { maskSensitive } from '../../../formats/helm-values/sensitive.js';
import { withDefaults } from '../../../karpenter/schema/index.js';
import type { KubeObject } from '../../../karpenter/types.js';
import { hasSecrets, type PolicySource } from '../../config/config.js';
import { ReadCache } from '../../config/read-cache.js';
import type { Lowered } from '../../lower/fleet.js';
import { objectionsTo, type Objection } from './admit.js';
import { codes } from './codes.js';
import { readPolicies, type AdmissionPolicy } from './read.js';
import { asHelmSends, OPERATIONS, requestFor, RESOURCES } from './request.js';

interface Found extends Objection {
  readonly policy: AdmissionPolicy;
  /** Whether the object may be created, and only an update is refused. */
  readonly isOnUpdate: boolean;
  readonly site: Site;
  readonly objects: Set<string>;
}

const placeOf = ({ origin }: Site): string => (origin ? describeOrigin(origin) : '');
const sentence = (text: string): string => text.replace(/\s*\n\s*/g, ' ').replace(/(?<![.!?])$/, '.');

function offlineFix(lack: string): string {
  if (lack.startsWith('params')) return 'Put the binding and that object into the files of policies.';
  if (lack.startsWith('oldObject') || lack.startsWith('object.'))
    return 'Move this rule to a policy that only the cluster gets, or have the policy match only CREATE.';
  return 'Move this rule to a policy that only the cluster gets.';
}

function worded({ kind, text, severity, rule, wants, policy, isOnUpdate, site, objects }: Found): [Code, Problem] {
  const [object] = objects;
  const all = listed([...objects], 'and', 3);
  const named = `the policy "${policy.name}"`;
  const when = isOnUpdate ? ' on an update' : '';
  const about = { ...site, object };
  if (kind === 'offline') {
    const message = `karpctl cannot evaluate ${named} offline, since it needs ${text}.`;
    return [codes.notEvaluable, { ...rule, message, fix: offlineFix(text) }];
  }
  if (kind === 'unknown') {
    const message = `Whether ${named} allows ${all} depends on ${text}, which is not known here.`;
    const fix = 'Check the object once that value is filled in, or write the value itself.';
    return [codes.undecided, { ...about, severity: severity === 'error' ? 'warning' : 'note', message, fix }];
  }
  if (kind === 'violation') {
    const message = `${all} ${objects.size > 1 ? 'break' : 'breaks'} ${named}${when}: ${sentence(text)}`;
    return [codes.violation, { ...about, severity, message, fix: `Change it to meet the rule at ${placeOf(rule)}.` }];
  }
  const isIgnored = policy.spec.failurePolicy === 'Ignore';
  const result = isIgnored ? 'which its failurePolicy lets pass' : 'which counts as breaking it';
  const said = wants && !wants.startsWith('failed expression') ? ` The policy says: ${sentence(wants)}` : '';
  const message = `The policy "${policy.name}" ends in an error on ${all}${when} (${text}), ${result}.${said}`;
  const fix = text.startsWith('no such key')
    ? `Set the field, or test for it with has() at ${placeOf(rule)}.`
    : `Change the value, or the expression at ${placeOf(rule)}.`;
  return [codes.failed, { ...about, severity, message, fix }];
}

function idOf(object: ValueMap): string {
  const name = getPath(object, ['metadata', 'name']) ?? getPath(object, ['metadata', 'generateName']);
  return `${object.kind as string}/${name as string}`;
}

/** Objects that owe one objection to one line, such as the variants of a class, are named together. */
function gather(lowered: Lowered, policies: readonly AdmissionPolicy[]): Found[] {
  const { config, fleet, version } = lowered;
  const found = new Map<string, Found>();
  const objects: Located<KubeObject>[] = [...fleet.nodePools, ...fleet.nodeClasses, ...fleet.extras];
  for (const each of objects) {
    const target = RESOURCES.find(({ kind }) => kind === each.value.kind);
    if (!target) continue;
    const stored = withDefaults(each.written ?? each.value, version);
    const object = config.form === 'manifests' ? stored : asHelmSends(stored, config.terraform.namespace);
    const isSecret = hasSecrets(config) && !equal(maskSensitive(each), each.value);
    for (const request of OPERATIONS.map((operation) => requestFor(object, target, operation))) {
      for (const policy of policies) {
        for (const objection of objectionsTo(request, policy, isSecret)) {
          const { kind, text, severity, rule, at = ['metadata', 'name'] } = objection;
          const site = each.locate(at, typeof getPath(object, at) === 'object' ? 'key' : 'value');
          const key = JSON.stringify([kind, text, severity, placeOf(rule), placeOf(site), site.path]);
          const isOnUpdate = request.operation === 'UPDATE';
          const same = found.get(key) ?? { ...objection, policy, isOnUpdate, site, objects: new Set<string>() };
          found.set(key, same);
          same.objects.add(idOf(object));
        }
      }
    }
  }
  return [...found.values()];
}

export async function checkPolicies(
  sources: readonly PolicySource[],
  lowered: Lowered,
  report: Report,
  cache = new ReadCache(),
): Promise<void> {
  const key = `the policies ${JSON.stringify(sources.map(({ path }) => path))}`;
  const policies = await cache.once(key, (own) => Promise.resolve(readPolicies(sources, own)), report);
  for (const found of gather(lowered, policies)) report(...worded(found));
}
