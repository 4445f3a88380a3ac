import { RULE_CODES } from '../check/index.js';
import { inReadingOrder } from '../check/present.js';
import { codes as ruleCodes } from '../check/rules/missing-class.js';
import type { Compiled } from '../compile.js';
import { documentId, type Document } from '../../karpenter/document.js';
import { objectPath, POOL } from '../../karpenter/fields.js';
import type { Ignore } from '../config/options.js';
import {
  attempt,
  hasErrors,
  KarpctlError,
  reportTo,
  type Diagnostic,
  type Report,
} from '../../base/diagnostics/diagnostic.js';
import type { Located, Site } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { versionOfManifests } from '../../karpenter/schema/unstated-version.js';
import { DEFAULT_VERSION, resolveVersion, type KarpenterVersion } from '../../karpenter/version.js';
import type { ValueMap } from '../../base/tree.js';
import { reportCaveats } from './caveats.js';
import { codes } from './codes.js';
import { sourceComments } from './comments.js';
import { configText, type ConfigDraft } from './config-text.js';
import { clusterInTags, isController, mergedFacts, observedFacts, withStated, type ClusterFacts } from './facts.js';
import { entryKindOf, importableObjects, withoutAutoMode } from './objects.js';
import { reportKustomizations, reportPlaceholders } from './templated.js';
import { commonRole, importedValues } from './values.js';
import { analyzeText, reportDifferences } from './verify.js';

export interface ImportOptions {
  /** What the user says of the cluster. It wins over all else. */
  readonly stated?: ClusterFacts | undefined;
  /** What the connection to the cluster shows. */
  readonly connection?: ClusterFacts | undefined;
  /** The problems found while the sources were read. */
  readonly diagnostics?: readonly Diagnostic[] | undefined;
}

export interface Imported {
  /** The text of `karpctl.yaml`. */
  readonly text: string;
  /** The config's text, compiled. Its diagnostics are what `validate` will say. */
  readonly compilation: Compiled;
  readonly diagnostics: readonly Diagnostic[];
}

function factsOf(documents: readonly Located<ValueMap>[], options: ImportOptions, report: Report): ClusterFacts {
  const seen = mergedFacts(observedFacts(documents.map(({ value }) => value)), options.connection ?? {});
  // A cluster gives v1beta1 only where it serves no v1, which shows even if the controller is hidden from us.
  const isBetaOnly =
    options.connection && documents.some(({ value }) => value.apiVersion === `${POOL.apiVersion}beta1`);
  if (!isBetaOnly && !seen.karpenterVersion?.startsWith('0.')) return withStated(seen, options.stated ?? {}, report);
  report(codes.oldKarpenter, {
    message: isBetaOnly
      ? 'The cluster serves NodePools only as v1beta1, so it cannot take v1 objects.'
      : `The cluster runs Karpenter ${seen.karpenterVersion}, which cannot take v1 objects.`,
    fix: "Upgrade it to 1.0 by Karpenter's v1 migration guide before you apply this config.",
  });
  return withStated({ ...seen, karpenterVersion: '1.0' }, options.stated ?? {}, report);
}

/** A config with no version stays on the default, so objects that need a later one must bring it along. */
function withNeededVersion(facts: ClusterFacts, documents: readonly Located<ValueMap>[], report: Report): ClusterFacts {
  const needed = facts.karpenterVersion === undefined ? versionOfManifests(documents, report) : DEFAULT_VERSION;
  return needed === DEFAULT_VERSION ? facts : { ...facts, karpenterVersion: needed.release };
}

function versionOf(
  { karpenterVersion: text }: ClusterFacts,
  { stated }: ImportOptions,
  report: Report,
): KarpenterVersion {
  const site: Site =
    stated?.karpenterVersion === undefined ? {} : { origin: { kind: 'flag', flag: `--karpenter-version ${text}` } };
  return resolveVersion(text, site, report);
}

function reportUnknown({ region, karpenterVersion }: ClusterFacts, report: Report): void {
  const unknown = [
    ...(karpenterVersion === undefined ? [["Karpenter's version", '--karpenter-version'] as const] : []),
    ...(region === undefined ? [['the region', '--region'] as const] : []),
  ];
  if (unknown.length === 0) return;
  report(codes.unknown, {
    message: `The sources do not show ${listed(
      unknown.map(([fact]) => fact),
      'or',
    )}.`,
    fix: `Add that to the config, or import with ${listed(unknown.map(([, flag]) => flag))}.`,
  });
}

/** A diagnostic of the unwritten config, at the line of the source that it goes back to. */
function atSource(found: Diagnostic, objects: readonly Document[]): Diagnostic {
  const object = objects.find((each) => documentId(each) === found.object);
  const kind = object && entryKindOf(object);
  const [section, , ...path] = found.path ?? [];
  if (!object || !kind) return { ...found, origin: undefined };
  return { ...found, origin: undefined, ...object.locate(objectPath(kind, section === kind.section ? path : [])) };
}

/** The import has a warning of its own for this. */
function isMissingClass({ code, path }: Diagnostic): boolean {
  return code === ruleCodes.missingNodeClass.name && path?.at(-1) === 'name';
}

/** The objects may be running, so a rule's error must not keep them from being taken over as they are. */
function silence(errors: readonly Diagnostic[], report: Report): Ignore[] {
  for (const error of errors.filter((each) => !isMissingClass(each))) {
    const message = `${error.message} The config silences this error, ${error.code}.`;
    report(codes.silenced, { ...error, severity: 'warning', message });
  }
  return [...new Map(errors.map(({ code, object }) => [`${code} ${object}`, { code, object }])).values()];
}

async function compileDraft(
  draft: ConfigDraft,
  objects: readonly Document[],
  report: Report,
): Promise<Pick<Imported, 'text' | 'compilation'>> {
  const text = configText(draft);
  const { compilation, diagnostics } = await analyzeText(text);
  if (compilation) return { text, compilation };
  const errors = diagnostics.filter(({ severity }) => severity === 'error').map((each) => atSource(each, objects));
  const fatal = errors.filter(({ code }) => draft.ignore.length > 0 || !RULE_CODES.has(code));
  if (fatal.length > 0) throw new KarpctlError(fatal);
  return compileDraft({ ...draft, ignore: silence(errors, report) }, objects, report);
}

/**
 * Turns Kubernetes documents into the text of a config that renders exactly their pools and classes. Throws a
 * `KarpctlError` with every diagnostic where it cannot.
 */
export async function importConfig(
  documents: readonly Located<ValueMap>[],
  options: ImportOptions = {},
): Promise<Imported> {
  const found = [...(options.diagnostics ?? [])];
  const report = reportTo(found);
  const stopOnError = (): void => {
    if (hasErrors(found)) throw new KarpctlError(inReadingOrder(found));
  };
  const known = withNeededVersion(factsOf(documents, options, report), documents, report);
  const version = versionOf(known, options, report);
  const objects = importableObjects(
    withoutAutoMode(documents, report).filter(({ value }) => !isController(value)),
    version,
    report,
  );
  if (!hasErrors(found) && !objects.some(entryKindOf)) {
    report(codes.nothing, {
      message: 'There is no NodePool and no EC2NodeClass to import.',
      fix: 'Name their manifests, or check the context of your kubeconfig. Helm values and HCL need no import: karpctl reads them as they are.',
    });
  }
  reportKustomizations(documents, report);
  if (!options.connection) reportPlaceholders(objects, report);
  stopOnError();
  reportCaveats(objects, report);
  const name = known.name ?? attempt(report, () => clusterInTags(objects)) ?? '';
  stopOnError();

  const facts = { ...known, name, karpenterVersion: known.karpenterVersion && version.release };
  const nodeRole = commonRole(objects);
  const draft = {
    facts,
    nodeRole,
    values: importedValues(objects, name, nodeRole),
    ignore: [],
    comments: sourceComments(objects),
  };
  const { text, compilation } = await compileDraft(draft, objects, report);
  reportDifferences(objects, compilation, report);
  stopOnError();
  reportUnknown(facts, report);
  return { text, compilation, diagnostics: inReadingOrder(found) };
}
