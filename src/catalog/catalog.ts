import type { InstanceType, Table } from './instance-type.js';

/**
 * Some of a catalog's types: bit `i` stands for `types[i]`. Combine sets with `&`, `|` and `& ~`; `0n` is the empty
 * one. Equal sets are `===`, so a set can be the key of a cache.
 */
export type TypeSet = bigint;

interface Provenance {
  /** The saved table's path, as shown to the user. The shipped table has none. */
  readonly path?: string;
  /** The table that comes with karpctl, against which a name is judged. That table is its own. */
  readonly shipped?: Catalog;
  /** Of the shipped table: the names in the AWS SDK's list that it lacks. */
  readonly otherNames?: readonly string[];
}

/** A table of instance types, with what makes it quick to search. */
export class Catalog implements Table {
  readonly region: Table['region'];
  readonly zones: Table['zones'];
  readonly types: Table['types'];
  readonly prices: Table['prices'];
  readonly all: TypeSet;
  readonly path: string | undefined;
  readonly shipped: Catalog;
  private readonly remembered = new Map<string, unknown>();

  constructor(
    table: Table,
    readonly provenance: Provenance = {},
  ) {
    this.path = provenance.path;
    this.shipped = provenance.shipped ?? this;
    this.region = table.region;
    this.zones = table.zones;
    this.types = table.types;
    this.prices = table.prices;
    this.all = (1n << BigInt(table.types.length)) - 1n;
  }

  /** Computes something about the table once. `id` must name everything else that the result depends on. */
  remember<T>(id: string, compute: () => T): T {
    if (!this.remembered.has(id)) this.remembered.set(id, compute());
    return this.remembered.get(id) as T;
  }

  find(name: string): InstanceType | undefined {
    return this.remember('by name', () => new Map(this.types.map((type) => [type.name, type]))).get(name);
  }

  /** The types of a set, in the table's order. */
  list(set: TypeSet): InstanceType[] {
    const bits = set.toString(2);
    const found: InstanceType[] = [];
    for (let at = bits.indexOf('1'); at >= 0; at = bits.indexOf('1', at + 1)) {
      const type = this.types[bits.length - 1 - at];
      if (type) found.push(type);
    }
    return found.reverse();
  }

  /** The first type of a set, without the cost of listing all. */
  first(set: TypeSet): InstanceType | undefined {
    if (set === 0n) return undefined;
    // Only the lowest bit is left, so this is 1, 2, 4 or 8 and then zeros.
    const digits = (set & -set).toString(16);
    return this.types[4 * (digits.length - 1) + Math.log2(Number(digits[0]))];
  }

  where(test: (type: InstanceType) => boolean): TypeSet {
    return this.groupBy(test).get(true) ?? 0n;
  }

  /** The types with each value of a property. */
  groupBy<T>(valueOf: (type: InstanceType) => T): Map<T, TypeSet> {
    const groups = new Map<T, TypeSet>();
    const values = this.types.map(valueOf);
    // Neighbours mostly share a value, so each run of them is added at once.
    for (let start = 0, end = 1, firstBit = 1n; start < values.length; start = end++) {
      const value = values[start] as T;
      while (end < values.length && values[end] === value) end++;
      const nextBit = firstBit << BigInt(end - start);
      groups.set(value, (groups.get(value) ?? 0n) | (nextBit - firstBit));
      firstBit = nextBit;
    }
    return groups;
  }
}

export function countTypes(set: TypeSet): number {
  const bits = set.toString(2);
  let count = 0;
  for (let at = bits.indexOf('1'); at >= 0; at = bits.indexOf('1', at + 1)) count++;
  return count;
}
