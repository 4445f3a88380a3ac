import { listed } from '../../base/diagnostics/wording.js';
import { RESOURCE } from '../labels.js';
import { formatQuantity, milliQuantityOf, milliValue, parseQuantity, quantityOf, quantityValue } from '../quantity.js';
import type { Container, PodSpec } from './shapes.js';

/** By resource name: CPU in millicores, memory and storage in bytes, the rest in units. */
export type Amounts = ReadonlyMap<string, number>;

/** Reads a map of quantities, such as a container's requests or a pool's limits. */
export function amountsOf(quantities: Readonly<Record<string, string | number | bigint>> = {}): Amounts {
  const amounts = new Map<string, number>();
  for (const [name, written] of Object.entries(quantities)) {
    const quantity = parseQuantity(written);
    if (quantity) amounts.set(name, name === RESOURCE.cpu ? milliValue(quantity) : quantityValue(quantity));
  }
  return amounts;
}

function combine(a: Amounts, b: Amounts, join: (one: number, other: number) => number): Map<string, number> {
  const result = new Map(a);
  for (const [name, amount] of b) result.set(name, join(result.get(name) ?? 0, amount));
  return result;
}

export function addAmounts(a: Amounts, b: Amounts): Map<string, number> {
  return combine(a, b, (one, other) => one + other);
}

/** A limit stands in for a missing request. */
function containerRequests({ resources }: Container): Amounts {
  return amountsOf({ ...resources?.limits, ...resources?.requests });
}

/** The larger of the running containers with their sidecars, and of each init container with the sidecars before it. */
function peakOfContainers({ containers, initContainers = [] }: PodSpec): Map<string, number> {
  let sidecars: Amounts = new Map();
  let starting: Amounts = new Map();
  for (const container of initContainers) {
    const running = addAmounts(sidecars, containerRequests(container));
    if (container.restartPolicy === 'Always') sidecars = running;
    starting = combine(starting, running, Math.max);
  }
  return combine(containers.map(containerRequests).reduce(addAmounts, sidecars), starting, Math.max);
}

/** What the scheduler sets aside for a pod, its place among the node's pods included. */
export function podRequests(spec: PodSpec): Amounts {
  const requests = peakOfContainers(spec);
  for (const [name, amount] of amountsOf(spec.resources?.limits)) if (!requests.has(name)) requests.set(name, amount);
  for (const [name, amount] of amountsOf(spec.resources?.requests)) requests.set(name, amount);
  const all = addAmounts(requests, amountsOf(spec.overhead)).set(RESOURCE.pods, 1);
  return new Map([...all].filter(([, amount]) => amount > 0));
}

/** As Kubernetes writes it. */
export function formatAmount(name: string, amount: number): string {
  if (!Number.isFinite(amount)) return String(amount);
  if (name === RESOURCE.cpu) return formatQuantity(milliQuantityOf(amount));
  const isBytes = name === RESOURCE.memory || name === RESOURCE.ephemeralStorage || name.startsWith('hugepages-');
  return formatQuantity(quantityOf(amount, isBytes ? 'binary' : 'decimal'));
}

/** For a message: `cpu 500m and memory 1Gi`. */
export function describeAmounts(amounts: Iterable<readonly [string, number]>): string {
  return listed([...amounts].map(([name, amount]) => `${name} ${formatAmount(name, amount)}`));
}
