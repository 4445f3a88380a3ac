import type { Catalog, TypeSet } from '../../catalog/catalog.js';
import type { InstanceType } from '../../catalog/instance-type.js';

/** One number of each type, such as its free memory, sorted for searching. */
export class TypesByAmount {
  /** From the highest amount down, each with the types that have at least that much. */
  private readonly levels: { amount: number; types: TypeSet }[] = [];

  constructor(catalog: Catalog, amountOf: (type: InstanceType) => number) {
    let types = 0n;
    for (const [amount, set] of [...catalog.groupBy(amountOf)].sort(([a], [b]) => b - a)) {
      this.levels.push({ amount, types: (types |= set) });
    }
  }

  atLeast(wanted: number): TypeSet {
    let low = 0;
    let high = this.levels.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.levels[middle]?.amount ?? -Infinity) >= wanted) low = middle + 1;
      else high = middle;
    }
    return this.levels[low - 1]?.types ?? 0n;
  }

  highestAmong(types: TypeSet): number {
    return this.levels.find((level) => level.types & types)?.amount ?? -Infinity;
  }
}
