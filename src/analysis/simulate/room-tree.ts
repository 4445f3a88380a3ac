import type { Amounts } from '../../karpenter/pods/requests.js';

const RESOURCES = ['cpu', 'memory', 'pods'] as const;
const WIDTH = RESOURCES.length;

/** A segment tree of the most CPU, memory and pod slots that any node of a range has free. */
export class RoomTree {
  private leaves = 1;
  private most = new Float64Array(2 * WIDTH).fill(-1);

  /** A node without `free` takes no pod. */
  set(index: number, free: Amounts | undefined): void {
    while (index >= this.leaves) this.grow();
    const leaf = this.leaves + index;
    RESOURCES.forEach((name, at) => (this.most[leaf * WIDTH + at] = free ? Math.max(0, free.get(name) ?? 0) : -1));
    for (let branch = leaf >> 1; branch > 0; branch >>= 1) this.mend(branch);
  }

  /** The first node from `from` on that has these three free, or -1. */
  next(requests: Amounts, from: number): number {
    const { most } = this;
    const [cpu, memory, pods] = [requests.get('cpu') ?? 0, requests.get('memory') ?? 0, requests.get('pods') ?? 0];
    const search = (branch: number, start: number, length: number): number => {
      const at = branch * WIDTH;
      if (start + length <= from || cpu > (most[at] ?? 0) || memory > (most[at + 1] ?? 0) || pods > (most[at + 2] ?? 0))
        return -1;
      if (length === 1) return start;
      const left = search(2 * branch, start, length / 2);
      return left >= 0 ? left : search(2 * branch + 1, start + length / 2, length / 2);
    };
    return search(1, 0, this.leaves);
  }

  private mend(branch: number): void {
    const { most } = this;
    for (let at = 0; at < WIDTH; at++)
      most[branch * WIDTH + at] = Math.max(
        most[2 * branch * WIDTH + at] ?? 0,
        most[(2 * branch + 1) * WIDTH + at] ?? 0,
      );
  }

  private grow(): void {
    const old = this.most.subarray(this.leaves * WIDTH);
    this.leaves *= 2;
    this.most = new Float64Array(2 * this.leaves * WIDTH).fill(-1);
    this.most.set(old, this.leaves * WIDTH);
    for (let branch = this.leaves - 1; branch > 0; branch--) this.mend(branch);
  }
}
