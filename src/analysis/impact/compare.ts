import { nodeSettings, autoModeSettings } from '../../catalog/settings.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { CLASS, POOL } from '../../karpenter/fields.js';
import { withDefaults, knownObject } from '../../karpenter/schema/index.js';
import { objectId, type EC2NodeClass, type NodePool } from '../../karpenter/types.js';
import { karpenterVersion } from '../../karpenter/version.js';
import { byText, equal, getPath } from '../../base/tree.js';
import { autoModeFindings, withoutUsedClasses } from './auto-mode.js';
import { withDoubtsOf, withKubeletNulls, withKubeletOf } from './by-version.js';
import { clusterUpgradeFindings, controllerFindings } from './controller.js';
import { deletionAdvice, deletionFinding, hasHooks, hookFindings } from './deletion.js';
import { classFieldFindings, poolFieldFindings } from './fields.js';
import { wholeObject, type Finding, type Pair } from './finding.js';
import { withMetadataLoss } from './instance-metadata.js';
import { populationOf } from './narrowing.js';
import { neuronFindings } from './neuron.js';
import { claimsByPool, countNodes, heldAgainst, nameClaims } from './nodes.js';
import { extraFindings, otherFindings } from './others.js';
import { paceOf } from './pace.js';
import { refusalsOf } from './refusals.js';
import { requirementFindings } from './requirements.js';
import { givenCapacityTypes, selectorFindings } from './selectors.js';
import { settingsFindings } from './settings.js';
import { hasPlaceholder, meaningOf } from './spelling.js';
import type { Cause, FleetImpact, Impact, ImpactOptions, NodeClaim, PoolImpact, Side } from './types.js';
import { mayEqual, perhapsKept, throughUnknownNames } from './unknown-names.js';
import { knowsFamily, withUnchangedUnknowns, withUnknowns } from './unknowns.js';

/** The objects of one kind on both sides, by name, as the API server would store them. */
interface Matched<T> {
  readonly before: ReadonlyMap<string, Located<T>>;
  readonly after: ReadonlyMap<string, Located<T>>;
  /** The objects on both sides that may differ. */
  readonly edited: ReadonlyMap<string, Pair<T>>;
}

interface Comparison {
  readonly before: Side;
  readonly after: Side;
  readonly options: ImpactOptions;
  readonly pools: Matched<NodePool>;
  readonly classes: Matched<EC2NodeClass>;
  readonly classFindings: ReadonlyMap<string, readonly Finding[]>;
  /** The changes that reach the nodes of every pool. */
  readonly everywhere: readonly Finding[];
  /** These do not reach the pools of Auto Mode, which has a controller of its own. */
  readonly ofController: readonly Finding[];
  /** Whether any pool or class changes, so that Helm upgrades their release. */
  readonly upgrades?: boolean;
}

function match<T extends NodePool | EC2NodeClass>(was: readonly Located<T>[], is: readonly Located<T>[]): Matched<T> {
  // No field's default has changed since 1.0, and an older version's fields are all in the newest.
  const stored = (object: T): T => withKubeletNulls(withDefaults(object, karpenterVersion()), object);
  const byName = (objects: readonly Located<T>[]): Map<string, Located<T>> =>
    new Map(
      objects.map(({ value, written, locate }) => [
        value.metadata.name,
        knownObject({ value: stored((written ?? value) as T), locate }),
      ]),
    );
  const before = byName(was);
  const after = byName(is);
  const edited = new Map<string, Pair<T>>();
  for (const [name, object] of after) {
    const earlier = before.get(name);
    if (
      earlier &&
      (!equal(earlier.written ?? earlier.value, object.written ?? object.value) || hasPlaceholder(object.value))
    ) {
      edited.set(name, { id: objectId(object.value), before: earlier, after: object });
    }
  }
  return { before, after, edited };
}

/** A class of Auto Mode may have the name of an EC2NodeClass. */
function classOf(pool: NodePool): string {
  const { kind, name } = pool.spec.template.spec.nodeClassRef;
  return isAutoModePool(pool) ? `${kind}/${name}` : name;
}

/** What reaches a pool's nodes through the class that it keeps. */
function throughClass(name: string, { before, after, classes, classFindings }: Comparison): readonly Finding[] {
  const was = classes.before.get(name);
  const is = classes.after.get(name);
  if (was && is) return [...(classFindings.get(name) ?? []), ...clusterUpgradeFindings(before, after, is.value)];
  const only = was ?? is;
  const reason = was
    ? 'The class is removed, but the pool still refers to it. The pool can launch no node, and the class stays in Terminating until its nodes are gone.'
    : 'The old side lacks this class, so there is nothing to compare it with.';
  return only ? [wholeObject(objectId(only.value), only, was ? 'old' : 'new', { impact: 'unknown', reason })] : [];
}

function keptPoolFindings(was: NodePool, is: NodePool, comparison: Comparison): Finding[] {
  const { before, after, options, pools, classes, everywhere } = comparison;
  const pair = pools.edited.get(is.metadata.name);
  const population = (): ReturnType<typeof populationOf> => {
    const settings = isAutoModePool(was)
      ? autoModeSettings(was, before.extras)
      : nodeSettings(classes.before.get(classOf(was))?.value.spec, before.version);
    return populationOf(was, settings, before, options.catalog);
  };
  const nodeClass = classes.before.get(classOf(was));
  const images = ['amiFamily', 'amiSelectorTerms'].map((field) => getPath(nodeClass?.written, ['spec', field]) ?? null);
  const unknownImages = nodeClass && !knowsFamily(nodeClass.value) ? images : undefined;
  const own = pair
    ? withUnknowns(pair, POOL, [...poolFieldFindings(pair), ...requirementFindings(pair, population, unknownImages)])
    : [];
  return [
    ...(pair ? withDoubtsOf(after.version ?? before.version, pair, ['spec', 'template'], own) : []),
    // With another class every node goes anyway, and edits of either class add nothing.
    ...(classOf(was) === classOf(is) ? givenCapacityTypes(was, throughClass(classOf(is), comparison)) : []),
    ...throughUnknownNames(classOf(is), classes, comparison.classFindings),
    ...neuronFindings(before, after, nodeClass?.value, population),
    ...autoModeFindings(is, before, after),
    ...everywhere.filter((each) => !isAutoModePool(is) || !comparison.ofController.includes(each)),
    ...(comparison.upgrades ? hookFindings(pools.after.get(is.metadata.name), classes.after.get(classOf(is))) : []),
  ];
}

/** `unknown` may turn out to be `all`, so it outranks `some`. */
const WORST_FIRST: readonly Impact[] = ['deleted', 'all', 'unknown', 'some'];

function summarize(name: string, findings: readonly Finding[], claims: readonly NodeClaim[] | undefined): PoolImpact {
  const judged = findings.map((found) => heldAgainst(found, claims ?? []));
  const causes = WORST_FIRST.flatMap((impact) => judged.filter((cause) => cause.impact === impact));
  const nodes = claims && countNodes(findings, claims);
  const worst = causes[0]?.impact ?? 'none';
  const isEveryNode = worst !== 'deleted' && nodes && nodes.total > 0 && nodes.affected === nodes.total;
  return {
    name,
    impact: isEveryNode ? 'all' : worst,
    causes,
    harmless: judged.filter(({ impact }) => impact === 'none'),
    nodes,
    ...(claims && { claims: nameClaims(findings, claims) }),
  };
}

function templateId({ spec }: NodePool): string | undefined {
  return meaningOf(spec.template, ['spec', 'template']);
}

function poolImpacts(comparison: Comparison): PoolImpact[] {
  const { pools, options } = comparison;
  const claimsOf = options.nodeClaims && claimsByPool(options.nodeClaims);
  const created = [...pools.after].filter(([name]) => !pools.before.has(name));
  const createdByTemplate = new Map(created.map(([name, { value }]) => [templateId(value), name]));
  const earlier = [...pools.before].map(([name, was]): PoolImpact => {
    const claims = claimsOf && (claimsOf.get(name) ?? []);
    const is = pools.after.get(name);
    const namesake = is ? undefined : created.find(([other]) => mayEqual(name, other));
    if (namesake) return summarize(name, [perhapsKept(was, namesake[0])], claims);
    if (!is) {
      const found = deletionFinding(was, createdByTemplate.get(templateId(was.value)));
      return {
        ...summarize(name, [found], claims),
        advice: deletionAdvice(was.value, (origin) => pools.after.has(origin)),
      };
    }
    const findings = withMetadataLoss(
      keptPoolFindings(was.value, is.value, comparison),
      comparison.classes.before.get(classOf(was.value)),
      comparison.classes.after.get(classOf(is.value)),
    );
    const pool = summarize(name, findings, claims);
    const isPaced = findings.some(
      ({ impact, keeps }) => impact !== 'none' && impact !== 'deleted' && keeps === undefined,
    );
    const isGone = pool.impact === 'deleted';
    return pool.impact === 'none' || isGone || !isPaced
      ? pool
      : { ...pool, pace: paceOf(is, comparison.after, claims?.length, options.now) };
  });
  const later = created.map(([name]): PoolImpact => ({ ...summarize(name, [], claimsOf && []), impact: 'created' }));
  return [...earlier, ...later].sort((a, b) => byText(a.name, b.name));
}

/** The changes to classes that no pool uses both before and after. */
function unusedClassFindings({ pools, classes, classFindings }: Comparison): Finding[] {
  const inUse = new Set<string>();
  for (const [name, { value }] of pools.after) {
    const earlier = pools.before.get(name);
    if (earlier && classOf(earlier.value) === classOf(value)) inUse.add(classOf(value));
  }
  const unused = (side: Matched<EC2NodeClass>['before']): Located<EC2NodeClass>[] =>
    [...side].flatMap(([name, nodeClass]) => (inUse.has(name) ? [] : [nodeClass]));
  return otherFindings(unused(classes.before), unused(classes.after), ({ metadata }) =>
    Boolean(classFindings.get(metadata.name)?.length),
  );
}

/** What going from one set of pools and classes to another does to the nodes of each pool. */
export function compareFleets(before: Side, after: Side, options: ImpactOptions = {}): FleetImpact {
  const pools = match(before.nodePools, after.nodePools);
  const classes = match(before.nodeClasses, after.nodeClasses);
  const classFindings = new Map<string, readonly Finding[]>();
  const version = after.version ?? before.version;
  for (const [name, pair] of classes.edited) {
    const resolved = { before: before.resolved?.get(name) ?? {}, after: after.resolved?.get(name) ?? {} };
    const found = [...classFieldFindings(pair), ...selectorFindings(pair, resolved, options)];
    const ofKnown = withDoubtsOf(version, pair, ['spec'], withKubeletOf(version, pair, found));
    classFindings.set(name, withUnknowns(pair, CLASS, withUnchangedUnknowns(pair, ofKnown)));
  }
  const ofController = controllerFindings(before, after);
  const kept = [...pools.after].flatMap(([name, { value }]) => (pools.before.has(name) ? [value] : []));
  const general = [
    ...settingsFindings(before, after),
    ...ofController,
    ...(before.extras && after.extras
      ? extraFindings(withoutUsedClasses(before.extras, kept), withoutUsedClasses(after.extras, kept))
      : []),
  ];
  const everywhere = general.filter(({ impact }) => impact !== 'none');
  const comparison = { before, after, options, pools, classes, classFindings, everywhere, ofController };

  const direct = poolImpacts(comparison);
  const isEdit = ({ object }: Cause): boolean => !general.some((each) => each.object === object);
  const upgrades = direct.some((pool) => pool.impact === 'created' || [...pool.causes, ...pool.harmless].some(isEdit));
  const impacts = upgrades && hasHooks(after) ? poolImpacts({ ...comparison, upgrades }) : direct;
  const { minor } = version ?? karpenterVersion();
  // A change that costs some pool its nodes is not also listed as harmless.
  const blamed = new Set(impacts.flatMap(({ causes }) => causes.map(({ object, field }) => `${object} ${field}`)));
  const isHarmless = ({ impact, object, field }: Finding): boolean =>
    impact === 'none' && !blamed.has(`${object} ${field}`);
  const others = [...general.filter(isHarmless), ...unusedClassFindings(comparison)];
  return {
    pools: impacts,
    refusals: [...pools.edited.values(), ...classes.edited.values()].flatMap((pair) => refusalsOf(pair, minor)),
    others,
    changed:
      general.length + others.length > 0 || impacts.some((pool) => pool.impact !== 'none' || pool.harmless.length > 0),
  };
}

/** The answer where the old side cannot be read. It is never `none`. */
export function unknownImpact(side: Side, reason: string): FleetImpact {
  const pools = side.nodePools.map((pool): PoolImpact => {
    const found = wholeObject(objectId(pool.value), pool, 'new', { impact: 'unknown', reason });
    return {
      ...summarize(pool.value.metadata.name, [found], undefined),
      pace: paceOf(pool, side, undefined, undefined),
    };
  });
  return { pools: pools.sort((a, b) => byText(a.name, b.name)), refusals: [], others: [], changed: true };
}
