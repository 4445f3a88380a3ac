import type { InstanceType } from '../../catalog/instance-type.js';
import { hourlyPrices, type ListedInstance } from '../../catalog/listing.js';
import { monthlyOf, sourcesOf } from '../../catalog/prices.js';
import { allocatableQuantities } from '../../catalog/resources.js';
import { typeLabels } from '../../catalog/type-labels.js';
import { formatQuantity, quantityOf } from '../../karpenter/quantity.js';
import type { StringMap } from '../../karpenter/types.js';
import { labelsOf, usableMemoryMiB } from '../../nomad/fit.js';
import type { InstanceReport, InstancesReport } from '../results.js';
import type { Inventory } from './index.js';

function nomadAllocatable(type: InstanceType): StringMap {
  return { cpu: String(type.vcpus), memory: formatQuantity(quantityOf(usableMemoryMiB(type) * 2 ** 20, 'binary')) };
}

export function instancesJson({ listings, catalog, prices, isNomad }: Inventory): InstancesReport {
  const priced = (
    instance: ListedInstance,
  ): Pick<InstanceReport, 'hourlyPrice' | 'monthlyCost' | 'spotHourlyPrice'> => {
    const { onDemand = null, spot = null } = hourlyPrices(instance, prices);
    return { hourlyPrice: onDemand, monthlyCost: onDemand && monthlyOf(onDemand), spotHourlyPrice: spot };
  };
  return {
    instances: listings.flatMap(({ pool, instances }) =>
      instances.map(({ type, settings, zones, variant, winners }) => ({
        name: type.name,
        pool: pool ?? null,
        variant: variant ?? pool ?? null,
        settings: { ...winners },
        labels: isNomad ? labelsOf(type) : typeLabels(type, settings),
        allocatable: isNomad ? nomadAllocatable(type) : allocatableQuantities(type, settings),
        zones: zones ? [...zones] : null,
        ...priced({ type, settings, zones }),
      })),
    ),
    removals: listings.flatMap(({ pool, removals }) =>
      removals.map(({ filter, ...counts }) => ({ pool: pool ?? null, requirement: filter.description, ...counts })),
    ),
    prices: sourcesOf(prices),
    catalog: { region: catalog.region ?? null, types: catalog.types.length },
  };
}
