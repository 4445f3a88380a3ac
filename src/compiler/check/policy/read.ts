// Reads files of policies, and joins each policy to its bindings and their parameters.

import type { Report } from '../../../base/diagnostics/diagnostic.js';
import { describeOrigin, type Located, type Site } from '../../../base/diagnostics/origin.js';
import { didYouMean, listed } from '../../../base/diagnostics/wording.js';
import { displayPath } from '../../../base/files/read.js';
import { checkShape } from '../../../base/shape.js';
import { equal, getPath, type ValueMap } from '../../../base/tree.js';
import { selects } from '../../../karpenter/pods/selector.js';
import { readManifests } from '../../../sources/manifests.js';
import type { PolicySource } from '../../config/config.js';
import { withoutNulls } from '../../lower/manifests.js';
import { Offline, toCel } from './cel/values.js';
import { codes } from './codes.js';
import { programOf, type PolicyProgram } from './expressions.js';
import { coversKind, labelsOf } from './match.js';
import { OPERATIONS, RESOURCES } from './request.js';
import { bindingShape, policyShape, type BindingSpec, type PolicySpec } from './shapes.js';

const POLICY = 'ValidatingAdmissionPolicy';
const BINDING = `${POLICY}Binding`;

export interface PolicyBinding extends Pick<BindingSpec, 'validationActions' | 'matchResources'> {
  /** The policy is evaluated once with each. */
  readonly params: readonly unknown[];
}

export interface AdmissionPolicy extends PolicyProgram {
  readonly name: string;
  readonly site: Site;
  readonly spec: PolicySpec;
  readonly bindings: readonly PolicyBinding[];
}

const nameOf = ({ value }: Located<ValueMap>): unknown => getPath(value, ['metadata', 'name']);

/** The same document may come by the config and by the flag. Two that differ would overwrite each other. */
function withoutTwins(documents: readonly Located<ValueMap>[], report: Report): Located<ValueMap>[] {
  return documents.filter((document) => {
    const first = documents.find((each) => nameOf(each) === nameOf(document)) ?? document;
    const { origin } = first.locate(['metadata', 'name']);
    if (origin && !equal(first.value.spec, document.value.spec)) {
      const message = `Another ${document.value.kind as string} of this name is at ${describeOrigin(origin)}.`;
      report(codes.invalid, {
        ...document.locate(['metadata', 'name']),
        message,
        fix: 'Remove or rename one of them.',
      });
    }
    return first === document;
  });
}

function readSource({ path, namedAt }: PolicySource, report: Report): Located<ValueMap>[] {
  let isRead = true;
  const noting: Report = (code, problem) => {
    isRead &&= (problem.severity ?? code.severity) !== 'error';
    report(code, problem);
  };
  const documents = readManifests([path], noting, namedAt);
  if (isRead && documents.length === 0)
    report(codes.invalid, {
      ...namedAt,
      message: `There is no document in ${displayPath(path)}.`,
      fix: 'Check the path.',
    });
  for (const { value, locate } of documents) {
    const kind = typeof value.kind === 'string' ? value.kind : '';
    const isOurs = kind === POLICY || kind === BINDING;
    const fix = isOurs ? 'Write "apiVersion: admissionregistration.k8s.io/v1".' : didYouMean(kind, [POLICY, BINDING]);
    const hasGroup =
      typeof value.apiVersion === 'string' && value.apiVersion.startsWith('admissionregistration.k8s.io/');
    if (isOurs ? hasGroup : kind !== '' && !fix) continue;
    const key = isOurs ? 'apiVersion' : 'kind';
    noting(codes.invalid, { ...locate([key]), message: `This document's ${key} is missing or wrong.`, fix });
  }
  return documents;
}

/** Parameters that the files lack may still be in the cluster, so parameterNotFoundAction decides nothing here. */
function paramsOf(
  { paramKind }: PolicySpec,
  { paramRef }: BindingSpec,
  documents: readonly Located<ValueMap>[],
): unknown[] {
  if (!paramKind || !paramRef) return [null];
  const { name, namespace, selector } = paramRef;
  const found = documents.filter(
    (each) =>
      each.value.kind === paramKind.kind &&
      each.value.apiVersion === paramKind.apiVersion &&
      [undefined, namespace].some((own) => own === getPath(each.value, ['metadata', 'namespace'])) &&
      (name ? nameOf(each) === name : selects(selector, labelsOf(each.value))),
  );
  const wanted = name ? `the ${paramKind.kind} "${name}"` : `a ${paramKind.kind} that its binding selects`;
  return found.length > 0 ? found.map(({ value }) => toCel(withoutNulls(value))) : [new Offline(`params, ${wanted}`)];
}

/** A rule that names one of Karpenter's groups and matches nothing there is misspelt, unless it is for other requests. */
function reportIdle(
  name: string,
  { matchConstraints }: PolicySpec,
  { locate }: Located<ValueMap>,
  report: Report,
): void {
  const rules = matchConstraints.resourceRules.filter(
    ({ operations, resources }) =>
      operations.some((each) => /CREATE|UPDATE|\*/.test(each)) && resources.some((each) => !each.includes('/')),
  );
  const meant = RESOURCES.filter(({ group, resource }) =>
    rules.some(({ apiGroups, resources }) => apiGroups.includes(group) || resources.includes(resource)),
  ).map(({ resource, group, version }) => `${resource} in ${group}/${version}`);
  report(codes.idle, {
    ...locate(['spec', 'matchConstraints', 'resourceRules']),
    severity: meant.length > 0 ? 'warning' : 'note',
    message: `The policy "${name}" was not evaluated, since it matches no creation or update of Karpenter's objects.`,
    fix: meant.length > 0 ? `Have a rule name ${listed(meant, 'or')}.` : undefined,
  });
}

export function readPolicies(sources: readonly PolicySource[], report: Report): AdmissionPolicy[] {
  const documents = sources.flatMap((source) => readSource(source, report));
  const ofKind = (kind: string): Located<ValueMap>[] =>
    withoutTwins(
      documents.filter(({ value }) => value.kind === kind),
      report,
    );
  const policies = ofKind(POLICY);
  const names = policies.map((each) => String(nameOf(each)));
  const written = ofKind(BINDING);
  if (documents.length > 0 && policies.length + written.length === 0) {
    const message = `There is no ${POLICY} in ${listed(
      sources.map(({ path }) => displayPath(path)),
      'or',
      3,
    )}.`;
    report(codes.invalid, { ...sources[0]?.namedAt, message, fix: 'Check the path. No other kind of policy is read.' });
  }
  const bindings = written.flatMap((document) => {
    const spec = checkShape(document, bindingShape, report)?.spec;
    if (!spec || names.includes(spec.policyName)) return spec ?? [];
    report(codes.notEvaluable, {
      ...document.locate(['spec', 'policyName']),
      message: `This binding is for the policy "${spec.policyName}", which is not in the files of policies.`,
      fix: didYouMean(spec.policyName, names) ?? 'Add the file that holds it.',
    });
    return [];
  });

  return policies.flatMap((document) => {
    const policy = checkShape(document, policyShape, report);
    if (!policy) return [];
    const {
      spec,
      metadata: { name },
    } = policy;
    const applies = spec.matchConstraints.resourceRules.some((rule) =>
      RESOURCES.some((target) => OPERATIONS.some((operation) => coversKind(rule, target, operation))),
    );
    if (!applies) reportIdle(name, spec, document, report);
    const program = applies && programOf(name, spec, document.locate, report);
    if (!program) return [];
    const site = document.locate(['metadata', 'name']);
    const own: PolicyBinding[] = bindings
      .filter(({ policyName }) => policyName === name)
      .map((binding) => ({ ...binding, params: paramsOf(spec, binding, documents) }));
    if (!written.some(({ value }) => getPath(value, ['spec', 'policyName']) === name)) {
      report(codes.idle, {
        ...site,
        message: `The policy "${name}" has no binding here. karpctl enforces it, but a cluster does so only with one.`,
        fix: `Add a ${BINDING} with "validationActions: [Deny]".`,
      });
      own.push({ validationActions: ['Deny'], params: [spec.paramKind ? new Offline('params') : null] });
    }
    return { ...program, name, site, spec, bindings: own };
  });
}
