// The entries of Karpenter's upgrade guide, each for just the configs that it can affect.

import type { Site } from '../../base/diagnostics/origin.js';
import { listed } from '../../base/diagnostics/wording.js';
import { getPath } from '../../base/tree.js';
import { isReleaseName, predatesBootstrapCommands } from '../../karpenter/ami-releases.js';
import { amiAlias, effectiveAmiFamily } from '../../karpenter/ami.js';
import { isAutoModePool } from '../../karpenter/auto-mode.js';
import { allows } from '../../karpenter/constraint.js';
import { firstMinor, has, type MinorFeature } from '../../karpenter/features.js';
import { isTrue } from '../../karpenter/gates.js';
import { LABEL } from '../../karpenter/labels.js';
import { poolRequirements } from '../../karpenter/requirements.js';
import { objectId, type EC2NodeClass, type KubeObject, type NodePool } from '../../karpenter/types.js';
import { minorPart } from '../../analysis/impact/upgrade.js';
import { cautious, type Finding } from './finding.js';
import { ownRoleCaution } from './own-role.js';
import { followsReservations, gateOf, hasOwnQueue, isSet, isUsersOwn, selectsReservations } from './setup.js';
import type { Side } from './types.js';

/** Gives the caution for the side that is upgraded to, if the entry affects it. */
type Entry = (after: Side) => string | false | undefined;

function naming<T extends KubeObject>(
  objects: readonly { value: T }[],
  isAffected: (object: T) => unknown,
  caution: (names: string) => string,
): string | undefined {
  const names = objects.filter(({ value }) => isAffected(value)).map(({ value }) => objectId(value));
  return names.length > 0 ? caution(listed(names, 'and', 5)) : undefined;
}

function metrics(caution: string): Entry {
  const scraped = [
    ['serviceMonitor', 'enabled'],
    ['podAnnotations', 'prometheus.io/scrape'],
    ['service', 'annotations', 'prometheus.io/scrape'],
  ];
  return ({ controller }) =>
    scraped.some((path) => isTrue(getPath(controller?.value, path))) && `${caution} Check your dashboards and alerts.`;
}

const hasRaid = ({ spec }: EC2NodeClass): boolean =>
  spec.instanceStorePolicy === 'RAID0' && effectiveAmiFamily(spec) === 'Bottlerocket';

/** Nothing where no alias tells the release. */
function readsRaid({ spec }: EC2NodeClass): boolean | undefined {
  const alias = amiAlias(spec);
  return alias && (alias.version === 'latest' || (isReleaseName(alias) && !predatesBootstrapCommands(alias)));
}

const GUIDE: readonly (readonly [since: MinorFeature, entry: Entry])[] = [
  [
    'v1Only',
    ({ nodePools, nodeClasses }) =>
      naming<KubeObject>(
        [...nodePools, ...nodeClasses],
        ({ metadata }) =>
          Object.keys(metadata.annotations ?? {}).some((key) =>
            /^compatibility\.karpenter\..*\/v1beta1-(kubelet|ubuntu)/.test(key),
          ),
        (names) =>
          `The v1beta1 compatibility annotation of ${names} is no longer read. Move its settings into the EC2NodeClass before you upgrade.`,
      ),
  ],
  [
    'v1Only',
    ({ nodeClasses }) =>
      naming(
        nodeClasses,
        (each) => hasRaid(each) && readsRaid(each) === true,
        (names) =>
          `instanceStorePolicy now takes effect on Bottlerocket, so new nodes of ${names} keep pods' storage on their local disks.`,
      ),
  ],
  [
    'v1Only',
    ({ nodeClasses }) =>
      naming(
        nodeClasses,
        (each) => hasRaid(each) && readsRaid(each) !== true,
        (names) =>
          `instanceStorePolicy now takes effect on Bottlerocket. New nodes of ${names} never join unless their image is v1.22.0 or later.`,
      ),
  ],
  [
    'neuronInfo',
    ({ nodePools }) =>
      naming(
        nodePools,
        (pool) => poolRequirements(pool).get(LABEL.acceleratorName)?.values.has('inferentia'),
        (names) =>
          `The accelerator name "inferentia", which ${names} uses, now means inf1 alone. The others are "inferentia2" and "trainium".`,
      ),
  ],
  [
    'v1Only',
    (side) =>
      isUsersOwn(side, 'controllerRole') &&
      'Launch templates lose the tag karpenter.k8s.aws/cluster. A policy of your own that asks for it must use eks:eks-cluster-name.',
  ],
  ['v1Only', metrics('The generic operator_* metrics are deprecated for those of each kind.')],
  [
    'snakeCaseReasons',
    metrics(
      'The disruption metrics have their reasons in lower case, and the controllers nodeclass.status and nodeclass.termination are now nodeclass.',
    ),
  ],
  ['capacityReservations', metrics('karpenter_ignored_pod_count is now karpenter_scheduler_ignored_pod_count.')],
  [
    'mutableRole',
    metrics(
      'karpenter_pods_pods_drained_total is now karpenter_pods_drained_total, and the reason "liveness" is "registration_timeout".',
    ),
  ],
  [
    'mutableRole',
    ({ extras = [] }) =>
      naming(
        extras,
        (object) => getPath(object, ['spec', 'template', 'spec', 'resourceClaims', 0]),
        (names) =>
          `Karpenter now launches no node for a pod with resourceClaims, as in ${names}, unless it is set to follow DRA.`,
      ),
  ],
  [
    'splitReferencePolicy',
    (side) =>
      // That is the template's name for the node role.
      isUsersOwn(side, 'controllerRole') &&
      isUsersOwn(side, 'nodeRole') &&
      side.nodeClasses.some(({ value }) => value.spec.role?.startsWith('KarpenterNodeRole-')) &&
      "Karpenter's CloudFormation template now has several policies in place of KarpenterControllerPolicy. If you update that stack, attach them all to the controller's role.",
  ],
  [
    'interruptibleReservations',
    (side) =>
      hasOwnQueue(side) &&
      selectsReservations(side) &&
      'For interruptible capacity reservations, your own queue needs a rule for the event "EC2 Capacity Reservation Instance Interruption Warning".',
  ],
  [
    'pacedRepair',
    (side) =>
      gateOf(side, 'nodeRepair') &&
      !isSet(side, 'legacyNodeRepair', 'LEGACY_NODE_REPAIR') &&
      'Node repair now keeps to disruption budgets, with the reason Unhealthy, so a budget of 0 without reasons stops it. settings.legacyNodeRepair keeps the old way.',
  ],
];

function allowsCapacity(pool: NodePool, type: string): boolean {
  const constraint = poolRequirements(pool).get(LABEL.capacityType);
  return !constraint || allows(constraint, type);
}

/** With the gate on, Karpenter's launch templates opt out of open reservations, which EC2 would otherwise match. */
function reservationCautions(before: Side, after: Side): (string | undefined)[] {
  // Without an earlier version, as on a first install, only the values can have switched the gate on.
  const wasOn = followsReservations({ ...before, version: before.version ?? after.version });
  if (wasOn === true || followsReservations(after) !== true) return [];
  const pools = after.nodePools.filter(({ value }) => !isAutoModePool(value));
  const reserves = (pool: NodePool): boolean =>
    allowsCapacity(pool, 'reserved') &&
    after.nodeClasses.some(
      ({ value: { metadata, spec } }) =>
        metadata.name === pool.spec.template.spec.nodeClassRef.name && spec.capacityReservationSelectorTerms?.length,
    );
  return [
    naming(
      pools,
      (pool) => allowsCapacity(pool, 'on-demand') && !reserves(pool),
      (names) =>
        `The gate reservedCapacity is now on, so new nodes of ${names} stop using open capacity reservations, which are still billed. If you have any, select them in capacityReservationSelectorTerms and allow the capacity type "reserved".`,
    ),
    naming(
      pools,
      reserves,
      (names) =>
        `${names} can now launch nodes of the capacity type "reserved". A pod that selects "on-demand" does not run on them.`,
    ),
  ];
}

/** The cautions that belong to no one version. */
function releaseCautions({ version: was }: Side, { version: is, settings }: Side): (string | false)[] {
  if (!was || !is || was.release === is.release) return [];
  const hasOwnCrds = settings?.value.block === undefined && getPath(settings?.value, ['terraform', 'crds']) === false;
  return [
    is.release === '1.8.4' &&
      "Karpenter's makers advise against 1.8.4, which can leave pods with topology spread constraints pending. Use a later patch release.",
    hasOwnCrds &&
      minorPart(was) !== minorPart(is) &&
      "karpctl does not install your CRDs, and Helm never upgrades those in the controller's chart. Bring them to this version too.",
  ];
}

function caution(object: string, reason: string | false | undefined, site: Site = {}): Finding[] {
  return reason ? [{ ...cautious(reason), object, field: '', old: undefined, new: undefined, site, side: 'new' }] : [];
}

export function upgradeCautions(before: Side, after: Side): Finding[] {
  const { version: was } = before;
  const { version: is } = after;
  const isMoved = was && is && was.release !== is.release;
  const site = isMoved ? after.versionSite : undefined;
  const gate = ['settings', 'featureGates', 'reservedCapacity'];
  const gateSite = getPath(after.controller?.value, gate) === undefined ? site : after.controller?.locate(gate);
  const crossed = GUIDE.filter(([since]) => was && is && has(is, since) && !has(was, since));
  // A side without values may have any, so only a change of version can be held against it.
  const isComparable = isMoved || (before.controller && after.controller);
  return [
    ...caution("The controller's role", isComparable && ownRoleCaution(before, after), site),
    ...(isComparable ? reservationCautions(before, after) : []).flatMap((each) =>
      caution('Capacity reservations', each, gateSite),
    ),
    ...crossed.flatMap(([since, entry]) => caution(`From Karpenter 1.${firstMinor(since)} on`, entry(after), site)),
    ...releaseCautions(before, after).flatMap((each) => caution(`Karpenter ${is?.release}`, each, site)),
  ];
}
