import type { Amounts } from '../../karpenter/pods/requests.js';

/** Millicores for a byte, from a core for 256 MiB to one for 64 GiB. */
const RATIOS = [0.25, 1, 2, 4, 8, 16, 64].map((gibibytes) => 1000 / (gibibytes * 2 ** 30));
const WIDTH = 2 + RATIOS.length;

/**
 * CPU, memory, and the lesser of the two at each ratio. A node that holds a pod has at least as much of each. Without
 * the ratios, a node with only CPU free and one with only memory would make their range look as if it had room.
 */
function measure(amounts: Amounts, into: Float64Array, at: number): void {
  const cpu = (into[at] = Math.max(0, amounts.get('cpu') ?? 0));
  const memory = (into[at + 1] = Math.max(0, amounts.get('memory') ?? 0));
  for (let index = 0; index < RATIOS.length; index++)
    into[at + 2 + index] = Math.min(cpu, memory * (RATIOS[index] ?? 0));
}

const wanted = new Float64Array(WIDTH);
let measured: Amounts | undefined;

/** A segment tree of the most room that any node of a range has. */
export class RoomTree {
  private leaves = 1;
  private most = new Float64Array(2 * WIDTH).fill(-1);

  /** A node without `free` takes no pod. */
  set(index: number, free: Amounts | undefined): void {
    while (index >= this.leaves) this.grow();
    const leaf = this.leaves + index;
    if (free && (free.get('pods') ?? 0) > 0) measure(free, this.most, leaf * WIDTH);
    else this.most.fill(-1, leaf * WIDTH, (leaf + 1) * WIDTH);
    for (let branch = leaf >> 1; branch > 0 && this.mend(branch);) branch >>= 1;
  }

  /** The first node from `from` on that has a pod's CPU and memory free, and a slot for it, or -1. */
  next(requests: Amounts, from: number): number {
    if (measured !== requests) measure((measured = requests), wanted, 0);
    return this.search(1, 0, this.leaves, from);
  }

  private search(branch: number, start: number, length: number, from: number): number {
    if (start + length <= from) return -1;
    for (let at = 0; at < WIDTH; at++) if ((wanted[at] ?? 0) > (this.most[branch * WIDTH + at] ?? 0)) return -1;
    if (length === 1) return start;
    const half = length >> 1;
    const left = this.search(2 * branch, start, half, from);
    return left >= 0 ? left : this.search(2 * branch + 1, start + half, half, from);
  }

  /** Whether that changed the branch. */
  private mend(branch: number): boolean {
    const { most } = this;
    let hasChanged = false;
    for (let at = 0; at < WIDTH; at++) {
      const amount = Math.max(most[2 * branch * WIDTH + at] ?? 0, most[(2 * branch + 1) * WIDTH + at] ?? 0);
      hasChanged ||= most[branch * WIDTH + at] !== amount;
      most[branch * WIDTH + at] = amount;
    }
    return hasChanged;
  }

  private grow(): void {
    const old = this.most.subarray(this.leaves * WIDTH);
    this.leaves *= 2;
    this.most = new Float64Array(2 * this.leaves * WIDTH).fill(-1);
    this.most.set(old, this.leaves * WIDTH);
    for (let branch = this.leaves - 1; branch > 0; branch--) this.mend(branch);
  }
}
