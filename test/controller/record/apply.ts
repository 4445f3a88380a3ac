import { NODE_CLASSES, NODE_POOLS, type Cluster } from '../../e2e/rig/cluster.js';
import type { Json } from '../../e2e/rig/kube-client.js';
import { idOf } from '../scenario.js';

/** The annotation in which the controller keeps an object's hash. */
export const HASHES: Record<string, string> = {
  NodePool: 'karpenter.sh/nodepool-hash',
  EC2NodeClass: 'karpenter.k8s.aws/ec2nodeclass-hash',
};
export const COLLECTIONS: Record<string, string> = { NodePool: NODE_POOLS, EC2NodeClass: NODE_CLASSES };

/** Reads an object, changes it and writes it back, again if someone else wrote in between. */
export async function rewrite(cluster: Cluster, path: string, change: (object: Json) => void) {
  for (;;) {
    const read = await cluster.request('GET', path);
    if (read.status !== 200) return read;
    change(read.body);
    const written = await cluster.request('PUT', `${path}?fieldValidation=Strict`, read.body);
    if (written.status !== 409) return written;
  }
}

/** The hash goes with the edit, so that its return shows that the controller has hashed the new spec. */
function edit(live: Json, was: Json, is: Json) {
  live.spec = is.spec;
  for (const field of ['labels', 'annotations']) {
    for (const key of Object.keys(was.metadata[field] ?? {})) delete live.metadata[field]?.[key];
    live.metadata[field] = { ...live.metadata[field], ...is.metadata[field] };
  }
  delete live.metadata.annotations[HASHES[is.kind]];
}

/** Takes the cluster from one set of objects to another. It gives the API server's refusals, and the revision of each write. */
export async function applyObjects(cluster: Cluster, before: Json[], after: Json[]) {
  const refused: Record<string, string> = {};
  const revisions = new Map<string, number>();
  for (const object of after) {
    const collection = await cluster.collectionOf(object);
    const was = before.find((each) => idOf(each) === idOf(object));
    const { status, body } = was
      ? await rewrite(cluster, `${collection}/${object.metadata.name}`, (live) => edit(live, was, object))
      : await cluster.request('POST', `${collection}?fieldValidation=Strict`, object);
    if (status < 300) revisions.set(idOf(object), Number(body.metadata.resourceVersion));
    else if (status === 400 || status === 422) refused[idOf(object)] = body.message;
    else throw new Error(`Writing ${idOf(object)} gave ${status}: ${body.message}`);
  }
  for (const object of before.filter((was) => !after.some((is) => idOf(is) === idOf(was)))) {
    await cluster.must('DELETE', `${await cluster.collectionOf(object)}/${object.metadata.name}`);
  }
  return { refused, revisions };
}
export type Applied = Awaited<ReturnType<typeof applyObjects>>;
