import { PROVISIONER_NAME } from '../../compiler/config/provisioner-settings.js';
import { CONFIG_MAPS } from '../../clients/kube/resources.js';
import type { EC2NodeClass, NodePool } from '../../karpenter/types.js';
import type { ProvisionerContext } from '../context.js';

export type RenderedObject = NodePool | EC2NodeClass;

/** What the chart was installed for. The region is empty where the chart leaves it to the pod's environment. */
export interface Installation {
  readonly cluster?: string;
  readonly region?: string;
}

/** One of the chart's ConfigMaps. `objects` holds one JSON object a line. */
interface Part {
  readonly data?: Installation & { readonly parts?: string; readonly objects?: string };
}

type Reader = Pick<ProvisionerContext, 'api' | 'options'>;

async function readPart({ api, options }: Reader, index: number): Promise<Part['data']> {
  const name = `${PROVISIONER_NAME}-rendered-${index}`;
  return (await api.get<Part>(CONFIG_MAPS, { name, namespace: options.namespace }))?.data;
}

/** No installation is left once the provisioner has been switched off. */
export function installation(reader: Reader): Promise<Installation | undefined> {
  return readPart(reader, 0);
}

/**
 * The rendered pools and classes, a ConfigMap at a time so that they are never all in memory. During an upgrade the
 * parts can be of two renders. That does no harm, since each object has its own revision.
 */
export async function* renderedObjects(reader: Reader): AsyncGenerator<RenderedObject> {
  for (let index = 0, parts = 1; index < parts; index++) {
    const part = await readPart(reader, index);
    if (index === 0) parts = Number(part?.parts);
    for (const line of part?.objects?.split('\n') ?? []) if (line) yield JSON.parse(line) as RenderedObject;
  }
}
