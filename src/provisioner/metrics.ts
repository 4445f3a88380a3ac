import { Counter, Gauge, Registry } from 'prom-client';

/** Dashboards and alerts use these names and labels, so they never change. */
export class Metrics {
  readonly registry = new Registry();

  readonly driftedFields = this.gauge(
    'drifted_fields',
    'Fields of an object that differ from the rendered ones.',
    'kind',
    'name',
  );
  readonly objects = this.gauge('objects', 'Rendered objects, by how the live ones compare.', 'kind', 'state');
  readonly heals = this.counter('heals_total', 'Attempts to revert a hand edit.', 'result');
  readonly groups = this.gauge('placement_groups', 'Placement groups that are wanted or owned.', 'state');
  readonly groupChanges = this.counter(
    'placement_group_changes_total',
    'Placement groups created and deleted.',
    'action',
  );
  readonly passes = this.counter('passes_total', 'Passes of each reconciler.', 'loop', 'result');
  readonly lastSuccess = this.gauge('last_success_timestamp_seconds', 'When a pass last succeeded.', 'loop');
  readonly watchFailures = this.counter('watch_failures_total', 'Lists and watches that failed.', 'kind');

  constructor() {
    new Gauge({
      name: 'process_resident_memory_bytes',
      help: 'Resident memory of the process.',
      registers: [this.registry],
      collect(): void {
        this.set(process.memoryUsage.rss());
      },
    });
  }

  private gauge<L extends string>(name: string, help: string, ...labelNames: L[]): Gauge<L> {
    return new Gauge({ name: `karpctl_provisioner_${name}`, help, labelNames, registers: [this.registry] });
  }

  private counter<L extends string>(name: string, help: string, ...labelNames: L[]): Counter<L> {
    return new Counter({ name: `karpctl_provisioner_${name}`, help, labelNames, registers: [this.registry] });
  }
}
