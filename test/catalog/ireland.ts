import type { Table } from '../../src/catalog/instance-type.js';
import { shippedCatalog } from '../../src/catalog/store.js';

const offered = (name: string, ...zones: string[]) => ({ ...shippedCatalog().find(name)!, zones: new Set(zones) });

/** A refreshed table of two types in two zones. */
export const IRELAND: Table = {
  region: 'eu-west-1',
  zones: new Map([
    ['eu-west-1a', 'euw1-az1'],
    ['eu-west-1b', 'euw1-az2'],
  ]),
  types: [offered('c5.large', 'eu-west-1a'), offered('m5.large', 'eu-west-1a', 'eu-west-1b')],
};
