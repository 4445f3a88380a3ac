// Instance types in order of size, so that "which fit?" and "which is smallest?" need no walk of the table.

import { Catalog, type TypeSet } from '../../catalog/catalog.js';
import type { InstanceType } from '../../catalog/instance-type.js';
import { byText } from '../../base/tree.js';

function deviceCount({ gpus = [], neurons = [], inferenceAccelerators = [] }: InstanceType): number {
  return [...gpus, ...neurons, ...inferenceAccelerators].reduce((sum, { count }) => sum + count, 0);
}

/** Karpenter launches bare metal and accelerators only where nothing else would do. */
function sizeOf(type: InstanceType): number[] {
  const isExotic = deviceCount(type) > 0 || type.name.includes('.metal');
  return [Number(isExotic), type.vcpus, type.memoryMiB, deviceCount(type), type.localDiskGB ?? 0];
}

/** The same table with the largest type first, so that the highest bit of a set is its smallest type. */
export function largestFirst({ region, zones, types, shipped }: Catalog): Catalog {
  const sized = types.map((type) => ({ type, size: sizeOf(type) }));
  sized.sort((a, b) => {
    const at = a.size.findIndex((amount, index) => amount !== b.size[index]);
    return at < 0 ? byText(b.type.name, a.type.name) : (b.size[at] ?? 0) - (a.size[at] ?? 0);
  });
  return new Catalog({ region, zones, types: sized.map(({ type }) => type) }, { shipped });
}

/** The index of a set's smallest type in a `largestFirst` catalog. The set must not be empty. */
export function smallestIndex(types: TypeSet): number {
  const hex = types.toString(16);
  return (hex.length - 1) * 4 + 31 - Math.clz32(Number.parseInt(hex.charAt(0), 16));
}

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

/** Reads a map, and fills it on a miss. */
export function cached<K, V>(map: Map<K, V>, key: K, compute: () => V): V {
  const known = map.get(key);
  if (known !== undefined || map.has(key)) return known as V;
  const value = compute();
  map.set(key, value);
  return value;
}
