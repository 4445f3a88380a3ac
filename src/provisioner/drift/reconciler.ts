import { REVISION_ANNOTATION, UNSETTLED_ANNOTATION } from '../../karpenter/marks.js';
import { objectId } from '../../karpenter/types.js';
import type { ProvisionerContext } from '../context.js';
import type { Subject } from '../kube/events.js';
import { RESOURCES, type WatchedObject } from '../kube/objects.js';
import { renderedObjects, type RenderedObject } from '../kube/rendered.js';
import { describeEdits, revertibleEdits, type Edit } from '../../analysis/edits.js';
import { realEdits } from './effect.js';
import { Healer } from './healer.js';

const STATES = ['in-sync', 'drifted', 'other-revision', 'missing'] as const;

interface Finding {
  readonly kind: RenderedObject['kind'];
  readonly name: string;
  readonly state: (typeof STATES)[number];
  readonly live?: WatchedObject;
  readonly edits?: readonly Edit[];
}

/** Compares the live pools and classes with the rendered ones, reports what differs, and heals where that is on. */
export class DriftReconciler {
  private readonly healer: Healer;
  /** The objects that the last pass saw. One that a release has yet to create is not worth an Event. */
  private seen = new Map<string, Subject>();

  constructor(private readonly context: ProvisionerContext) {
    this.healer = new Healer(context);
  }

  async reconcile(): Promise<number> {
    const { options, record } = this.context;
    const findings = new Map<string, Finding>();
    for await (const rendered of renderedObjects(this.context))
      findings.set(objectId(rendered), this.compare(rendered));
    this.measure([...findings.values()]);

    const seen = new Map<string, Subject>();
    let waitMs = Infinity;
    for (const [id, { state, live, edits }] of findings) {
      if (live) seen.set(id, { apiVersion: live.apiVersion, kind: live.kind, metadata: live.metadata });
      const last = this.seen.get(id);
      if (state === 'missing' && last) await record(last, 'Missing', 'It was deleted, but the config still has it.');
      if (!live || !edits) continue;
      await record(live, 'Drifted', `It differs from the config in ${describeEdits(edits)}.`);
      if (options.heal) waitMs = Math.min(waitMs, await this.healer.heal(live, edits));
    }
    this.seen = seen;
    return waitMs;
  }

  private compare(rendered: RenderedObject): Finding {
    const around = { pools: this.context.pools(), classes: this.context.classes() };
    const { kind } = rendered;
    const { name, annotations } = rendered.metadata;
    const live = (kind === 'NodePool' ? around.pools : around.classes).get(name);
    if (!live || live.metadata.deletionTimestamp) return { kind, name, state: 'missing' };
    // A release writes a spec and its revision at once. Another revision means that one of the two releases is ahead.
    const { [REVISION_ANNOTATION]: revision, [UNSETTLED_ANNOTATION]: unsettled } = live.metadata.annotations ?? {};
    if (revision !== annotations?.[REVISION_ANNOTATION] || unsettled !== undefined) {
      return { kind, name, state: 'other-revision', live };
    }
    const edits = realEdits(live, revertibleEdits(live, rendered), around);
    return edits.length === 0 ? { kind, name, state: 'in-sync', live } : { kind, name, state: 'drifted', live, edits };
  }

  private measure(findings: readonly Finding[]): void {
    const { driftedFields, objects } = this.context.metrics;
    driftedFields.reset();
    for (const kind of Object.keys(RESOURCES)) for (const state of STATES) objects.set({ kind, state }, 0);
    for (const { kind, name, state, edits } of findings) {
      objects.inc({ kind, state });
      if (edits) driftedFields.set({ kind, name }, edits.length);
    }
  }
}
