// Pools with `replicas`.

import type { Scenario } from '../../scenario.js';
import { LINUX, nodeClass, pod, requirement, type Fields } from '../objects.js';
import { documentsOf, edited, type State } from './edits.js';
import { REQUIREMENTS } from './requirements.js';

export const STATIC_CAPACITY = { settings: { featureGates: { staticCapacity: true } } };

const AMD64 = requirement('kubernetes.io/arch', 'In', 'amd64');
const LABELS = { 'template.metadata.labels': { team: 'a' } };

function of(name: string, from: Fields, edit: State): Scenario {
  const scenario = edited(name, { pool: from }, edit, []);
  return {
    name,
    config: { ...scenario.config, controller: STATIC_CAPACITY },
    workloads: from.replicas ? [] : [pod('app', name)],
    edit: { ...scenario.edit, controller: STATIC_CAPACITY },
  };
}

const replicas = (name: string, was: number | undefined, is: number | undefined) =>
  of(name, { replicas: was }, { pool: { replicas: is } });

export const staticScenarios: Scenario[] = [
  replicas('more-replicas', 1, 2),
  replicas('refused-replicas', undefined, 1),
  replicas('static-refused-dynamic', 1, undefined),
  replicas('static-fewer', 3, 1),
  replicas('static-to-zero', 2, 0),
  of('static-labels', { replicas: 1 }, { pool: LABELS }),
  of('static-fewer-and-labels', { replicas: 2 }, { pool: { ...LABELS, replicas: 1 } }),
  of('static-tags', { replicas: 1 }, { class: { tags: { team: 'a' } } }),
  of('static-node-limit', { replicas: 2 }, { pool: { limits: { nodes: '1' } } }),
  of(
    'static-other-arch',
    { replicas: 1, [REQUIREMENTS]: [LINUX, AMD64] },
    { pool: { [REQUIREMENTS]: [LINUX, { ...AMD64, values: ['arm64'] }] } },
  ),
  {
    name: 'static-removed',
    config: { documents: documentsOf('static-removed', { pool: { replicas: 1 } }), controller: STATIC_CAPACITY },
    workloads: [],
    edit: { documents: [nodeClass('static-removed')], controller: STATIC_CAPACITY },
  },
];
