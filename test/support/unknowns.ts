import { parse } from 'yaml';
import type { Path } from '../../src/base/diagnostics/path.js';
import { getPath, isMap, withPath, type ValueMap } from '../../src/base/tree.js';
import { unknownValue } from '../../src/base/unknown.js';

export const POOL = parse(`
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: otter, labels: {owner: pond}}
spec:
  weight: 10
  limits: {cpu: 1000, memory: 4000Gi}
  disruption:
    consolidationPolicy: WhenEmpty
    consolidateAfter: 5m
    budgets:
      - {nodes: 20%}
      - {nodes: "1", reasons: [Drifted], schedule: 0 9 * * mon-fri, duration: 8h}
  template:
    metadata: {labels: {team: river}, annotations: {note: wet}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: otter}
      expireAfter: 100h
      terminationGracePeriod: 1h
      taints: [{key: river, value: deep, effect: NoSchedule}]
      startupTaints: [{key: booting, effect: NoExecute}]
      requirements:
        - {key: kubernetes.io/arch, operator: In, values: [amd64]}
        - {key: karpenter.k8s.aws/instance-family, operator: In, values: [m5, m6i, c6i], minValues: 3}
        - {key: karpenter.k8s.aws/instance-cpu, operator: Gt, values: ["8"]}
        - {key: topology.kubernetes.io/zone, operator: In, values: [eu-west-1a, eu-west-1b]}
        - {key: karpenter.k8s.aws/instance-size, operator: NotIn, values: [metal]}
`) as ValueMap;

export const CLASS = parse(`
apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: otter}
spec:
  role: otter-node
  amiSelectorTerms: [{alias: bottlerocket@v1.40.0}]
  subnetSelectorTerms: [{tags: {pond: north}}, {id: subnet-0123}]
  securityGroupSelectorTerms: [{id: sg-0123}]
  tags: {team: river}
  detailedMonitoring: true
  metadataOptions: {httpPutResponseHopLimit: 2, httpTokens: required}
  networkInterfaces: [{networkCardIndex: 0, deviceIndex: 0, interfaceType: interface}]
  blockDeviceMappings:
    - {deviceName: /dev/xvda, ebs: {volumeSize: 30Gi, volumeType: gp3}}
    - {deviceName: /dev/xvdb, rootVolume: true, ebs: {volumeSize: 200Gi, iops: 4000}}
  kubelet:
    maxPods: 110
    clusterDNS: [10.0.0.10]
    kubeReserved: {cpu: 200m, memory: 1Gi}
    evictionSoft: {memory.available: 5%}
    evictionSoftGracePeriod: {memory.available: 1m}
    imageGCHighThresholdPercent: 85
    imageGCLowThresholdPercent: 80
  userData: |
    [settings.kernel]
    lockdown = "integrity"
`) as ValueMap;

export const DEPLOYMENT = parse(`
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      nodeSelector: {team: river}
      tolerations: [{key: river, value: deep, effect: NoSchedule}]
      topologySpreadConstraints:
        - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}}
      containers: [{name: web, image: web, resources: {requests: {cpu: 1, ephemeral-storage: 100Gi}}}]
`) as ValueMap;

export const X = unknownValue('X');

export const located = (value: ValueMap) => ({ value, locate: (path: Path) => ({ path }) });

function pathsOf(value: unknown, path: Path = []): Path[] {
  if (typeof value !== 'object' || value === null) return [];
  const steps = Array.isArray(value) ? [...value.keys()] : Object.keys(value);
  return steps.flatMap((step) => [[...path, step], ...pathsOf(getPath(value, [step]), [...path, step])]);
}

/** The object with one part hidden, in each way at each path: the whole value, the end of a text, and the key. */
export function* hidings(object: ValueMap) {
  for (const path of pathsOf(object)) {
    const value = getPath(object, path);
    const name = path.join('.');
    yield { name, path, hidden: withPath(object, path, X) };
    if (typeof value === 'string' && value.length > 2) {
      yield { name: `the end of ${name}`, path, hidden: withPath(object, path, value.slice(0, -2) + X) };
    }
    if (path.length > 1 && isMap(getPath(object, path.slice(0, -1)))) {
      const hidden = withPath(withPath(object, path, undefined), [...path.slice(0, -1), X], value);
      yield { name: `the key ${name}`, path, hidden };
    }
  }
}
