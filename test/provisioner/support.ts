import { KubeClient } from '../../src/clients/kube/client.js';
import { ClusterError } from '../../src/clients/kube/transport.js';
import { Metrics } from '../../src/provisioner/metrics.js';

export function nodeClass(name, spec = {}, metadata = {}) {
  return {
    apiVersion: 'karpenter.k8s.aws/v1',
    kind: 'EC2NodeClass',
    metadata: { name, uid: `uid-${name}`, resourceVersion: '1', generation: 1, ...metadata },
    spec: {
      role: 'nodes',
      amiSelectorTerms: [{ alias: 'al2023@v20260101' }],
      subnetSelectorTerms: [{ id: 'subnet-1' }],
      securityGroupSelectorTerms: [{ id: 'sg-1' }],
      ...spec,
    },
  };
}

export function nodePool(name, spec = {}, metadata = {}) {
  const nodeClassRef = { group: 'karpenter.k8s.aws', kind: 'EC2NodeClass', name: 'default' };
  const requirements = [{ key: 'kubernetes.io/arch', operator: 'In', values: ['amd64', 'arm64'] }];
  return {
    apiVersion: 'karpenter.sh/v1',
    kind: 'NodePool',
    metadata: { name, uid: `uid-${name}`, resourceVersion: '1', generation: 1, ...metadata },
    spec: { template: { spec: { nodeClassRef, requirements, expireAfter: '720h' } }, ...spec },
  };
}

export function refusal(status, message = `HTTP ${status}`) {
  return new ClusterError({ name: 'cluster-refused', severity: 'error', summary: '' }, { message }, status);
}

/** The real client, with `send` in place of the network. */
export function clientOn(send) {
  return Object.assign(new KubeClient(undefined, { retryDelaysMs: [] }), { send });
}

/** A reconciler's surroundings. `watched` is what the watches have seen, and `served` what the API server has. */
export function fakeContext(options = {}) {
  const state = {
    watched: [],
    served: undefined,
    rendered: [],
    installedFor: { cluster: 'demo', region: 'eu-west-1' },
    fault: undefined,
  };
  const [events, patches] = [[], []];
  const snapshot = (kind) => () =>
    new Map(state.watched.filter((object) => object.kind === kind).map((object) => [object.metadata.name, object]));

  async function send(request) {
    await state.fault?.(request);
    if (request.method === 'PATCH') return void patches.push(request.body);
    if (request.path.includes('/configmaps/')) {
      if (!state.installedFor) throw refusal(404);
      const objects = state.rendered.map((object) => JSON.stringify(object)).join('\n');
      return { data: { ...state.installedFor, parts: '1', objects } };
    }
    // One object a page.
    const all = state.served ?? state.watched;
    const index = Number(/continue=(\d+)/.exec(request.path)?.[1] ?? 0);
    const next = index + 1 < all.length ? String(index + 1) : undefined;
    return { items: all.slice(index, index + 1), metadata: { resourceVersion: '1', continue: next } };
  }

  const stopping = new AbortController();
  const context = {
    options: { cluster: 'demo', namespace: 'kube-system', graceSeconds: 0, resyncSeconds: 300, tags: {}, ...options },
    api: clientOn(send),
    pools: snapshot('NodePool'),
    classes: snapshot('EC2NodeClass'),
    record: async ({ metadata }, reason, message) => void events.push({ name: metadata.name, reason, message }),
    log: () => {},
    metrics: new Metrics(),
    signal: stopping.signal,
  };
  return { context, state, events, patches, stopping, reasons: () => events.map(({ reason }) => reason) };
}
