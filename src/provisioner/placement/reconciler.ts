import type { EC2Client } from '@aws-sdk/client-ec2';
import {
  createPlacementGroup,
  deletePlacementGroup,
  listPlacementGroups,
  occupiedGroups,
} from '../../clients/aws/placement-groups.js';
import { NODE_CLASSES } from '../../clients/kube/resources.js';
import { count } from '../../base/diagnostics/wording.js';
import { PLACEMENT_ANNOTATION } from '../../karpenter/placement.js';
import { NODE_CLASS_API } from '../../karpenter/types.js';
import type { ProvisionerContext } from '../context.js';
import type { Subject } from '../kube/events.js';
import type { LiveClass } from '../kube/objects.js';
import { installation } from '../kube/rendered.js';
import { errorText } from '../../base/log.js';
import { Claims, planGroups, type GroupPlan, type LiveGroup, type Wish } from '../../karpenter/placement-plan.js';

const SOON_MS = 5_000;

/** Creates the groups that classes ask for, and deletes ours once they are unwanted and empty. */
export class PlacementReconciler {
  /** Why EC2 is not known to answer. */
  problem: string | undefined = 'EC2 has not been asked yet.';
  /** By the group's id. A restart forgets it, which only makes a group wait longer. */
  private unwantedSince = new Map<string, number>();
  private failures = 0;

  constructor(
    private readonly context: ProvisionerContext,
    private readonly ec2: EC2Client,
  ) {}

  async reconcile(): Promise<number> {
    const { classes, options } = this.context;
    const groups = await this.listGroups();
    const plan = planGroups([...classes().values()], groups, options.cluster);
    const now = Date.now();
    this.unwantedSince = new Map(plan.unwanted.map(({ id }) => [id, this.unwantedSince.get(id) ?? now]));
    this.failures = 0;

    await this.report(plan);
    if (plan.missing.length > 0) await this.checkInstallation();
    for (const wish of plan.missing) await this.attempt(wish.by, wish.group.name, () => this.create(wish));
    const deleted = await this.deleteUnwanted(plan.unwanted);
    if (this.failures > 0) throw new Error(`${count(this.failures, 'placement group')} could not be changed.`);

    // A second look after a change confirms it, and shows whose group it was that had a name first.
    return Math.min(plan.missing.length > 0 || deleted > 0 ? SOON_MS : Infinity, this.nextLook());
  }

  private async listGroups(): Promise<LiveGroup[]> {
    try {
      const groups = await listPlacementGroups(this.ec2);
      this.problem = undefined;
      return groups;
    } catch (error) {
      this.problem = errorText(error);
      throw error;
    }
  }

  private async report({ kept, missing, unwanted, conflicts, unreadable }: GroupPlan<LiveClass>): Promise<void> {
    const { metrics, record } = this.context;
    const states = { wanted: kept, missing, retained: unwanted, conflict: conflicts };
    for (const [state, { length }] of Object.entries(states)) metrics.groups.set({ state }, length);
    for (const { by, group } of conflicts) {
      const message = `The placement group ${group.name} exists but is not tagged for this cluster, so it is left alone.`;
      await record(by, 'PlacementGroupConflict', message);
    }
    for (const nodeClass of unreadable) {
      const message = `The annotation ${PLACEMENT_ANNOTATION} does not describe a placement group.`;
      await record(nodeClass, 'PlacementGroupFailed', message);
    }
  }

  /** One group's failure does not hold up the others. */
  private async attempt(subject: Subject, group: string, change: () => Promise<void>): Promise<void> {
    this.context.signal.throwIfAborted();
    try {
      await change();
    } catch (error) {
      this.context.signal.throwIfAborted();
      this.failures++;
      await this.context.record(subject, 'PlacementGroupFailed', `Placement group ${group}: ${errorText(error)}`);
    }
  }

  private async create({ group, by }: Wish<LiveClass>): Promise<void> {
    const { options, metrics, record } = this.context;
    if ((await createPlacementGroup(this.ec2, group, options.cluster, options.tags)) === 'exists') return;
    metrics.groupChanges.inc({ action: 'created' });
    await record(by, 'PlacementGroupCreated', `Created the ${group.strategy} placement group ${group.name}.`);
  }

  /** Returns how many groups are gone. */
  private async deleteUnwanted(unwanted: readonly LiveGroup[]): Promise<number> {
    const due = unwanted.filter(({ id }) => this.unwantedFor(id) >= this.context.options.graceSeconds * 1000);
    const occupied = await occupiedGroups(
      this.ec2,
      due.map(({ name }) => name),
    );
    for (const group of due.filter(({ name }) => occupied.has(name))) await this.retain(group);
    const empty = due.filter(({ name }) => !occupied.has(name));
    if (empty.length === 0) return 0;

    const claims = await this.claimsNow();
    const before = this.unwantedSince.size;
    for (const group of empty.filter((each) => !claims.holds(each))) {
      await this.attempt(this.subject(group), group.name, () => this.delete(group));
    }
    return before - this.unwantedSince.size;
  }

  /**
   * Says whether the chart is installed, and throws where it is for another cluster: this one's classes tell nothing about
   * that one's groups. Clusters in two regions often share a name.
   */
  private async checkInstallation(): Promise<boolean> {
    const installed = await installation(this.context);
    if (!installed) return false;
    const { cluster } = this.context.options;
    const region = await this.ec2.config.region();
    const theirs = `${installed.cluster} in ${installed.region || region}`;
    if (theirs === `${cluster} in ${region}`) return true;
    throw new Error(`No group is changed, because the Kubernetes cluster is ${theirs}, not ${cluster} in ${region}.`);
  }

  /** A watch can lag, and another copy or Terraform may have just made a group, so a deletion asks the API server. */
  private async claimsNow(): Promise<Claims> {
    const { api, options } = this.context;
    if (!(await this.checkInstallation())) {
      throw new Error(
        `No group is deleted, because the provisioner's chart is not installed in the namespace ${options.namespace}.`,
      );
    }
    const claims = new Claims();
    await api.visit<LiveClass>(NODE_CLASSES, (nodeClass) => claims.add(nodeClass));
    return claims;
  }

  private async delete(group: LiveGroup): Promise<void> {
    const { classes, metrics, record } = this.context;
    // Deleting many groups takes a while, in which a class can come back.
    if (new Claims(classes().values()).holds(group)) return;
    const result = await deletePlacementGroup(this.ec2, group.name);
    if (result === 'in-use') return this.retain(group);
    this.unwantedSince.delete(group.id);
    if (result === 'gone') return;
    metrics.groupChanges.inc({ action: 'deleted' });
    const message = `Deleted the empty placement group ${group.name} (${group.id}).`;
    await record(this.subject(group), 'PlacementGroupDeleted', message);
  }

  private retain(group: LiveGroup): Promise<void> {
    const message = `No class wants the placement group ${group.name}. It stays until its instances are gone.`;
    return this.context.record(this.subject(group), 'PlacementGroupRetained', message);
  }

  /** The class that a group was made for, which may be gone. */
  private subject({ nodeClass: name = '' }: LiveGroup): Subject {
    return this.context.classes().get(name) ?? { apiVersion: NODE_CLASS_API, kind: 'EC2NodeClass', metadata: { name } };
  }

  private unwantedFor(id: string): number {
    return Date.now() - (this.unwantedSince.get(id) ?? Date.now());
  }

  /** At the end of a group's grace, and from then on ever more seldom, since a drain can take hours. */
  private nextLook(): number {
    const graceMs = this.context.options.graceSeconds * 1000;
    const waits = [...this.unwantedSince.keys()]
      .map((id) => this.unwantedFor(id))
      .map((age) => (age < graceMs ? graceMs - age : Math.max(SOON_MS, (age - graceMs) / 2)));
    return Math.min(...waits);
  }
}
