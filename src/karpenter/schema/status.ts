// The fields of each kind's `status`. The API server refuses an unknown one there and then discards the rest, so
// their values are never checked.

import type { MinorFeature } from '../features.js';
import { anyText } from './build.js';
import { quantity } from './node-pool.js';
import type { Schema } from './schema.js';

const integer: Schema = { type: 'integer' };
const boolean: Schema = { type: 'boolean' };
const resources: Schema = { type: 'object', additionalProperties: quantity };

function fields(texts: readonly string[], others?: Record<string, Schema>): Schema {
  return { type: 'object', properties: { ...Object.fromEntries(texts.map((name) => [name, anyText])), ...others } };
}

function listOf(items: Schema): Schema {
  return { type: 'array', items };
}

function from(since: MinorFeature, schema: Schema): Schema {
  return { ...schema, since };
}

const conditions = listOf(
  fields(['type', 'status', 'reason', 'message', 'lastTransitionTime'], { observedGeneration: integer }),
);

export const nodePoolStatus = fields([], {
  conditions,
  resources,
  nodeClassObservedGeneration: from('classGenerationStatus', integer),
  nodes: from('staticPools', integer),
});

const image = fields(['id', 'name'], {
  deprecated: from('deprecatedImageStatus', boolean),
  requirements: listOf(fields(['key', 'operator'], { values: listOf(anyText) })),
});

const reservation = fields(['id', 'ownerID', 'availabilityZone', 'instanceType', 'instanceMatchCriteria', 'endTime'], {
  reservationType: from('capacityBlocks', anyText),
  state: from('capacityBlocks', anyText),
  interruptible: from('interruptibleReservations', boolean),
});

export const nodeClassStatus = fields(['instanceProfile'], {
  conditions,
  amis: listOf(image),
  subnets: listOf(fields(['id', 'zone', 'zoneID'])),
  securityGroups: listOf(fields(['id', 'name'])),
  capacityReservations: from('capacityReservations', listOf(reservation)),
});

export const nodeClaimStatus = fields(['nodeName', 'providerID', 'imageID', 'lastPodEventTime'], {
  conditions,
  capacity: resources,
  allocatable: resources,
});

export const nodeOverlayStatus = fields([], { conditions });

export const capacityBufferStatus = fields(['provisioningStrategy'], {
  conditions,
  replicas: integer,
  podTemplateRef: fields(['name']),
  podTemplateGeneration: integer,
});
