import { hasSecrets } from '../config/config.js';
import { PROVISIONER_DEFAULTS, type ProvisionerSettings } from '../config/provisioner-settings.js';
import type { Located } from '../../base/diagnostics/origin.js';
import { unicodeEscape } from '../../base/diagnostics/wording.js';
import { compareQuantities, parseQuantity } from '../../karpenter/quantity.js';
import { withDefaults } from '../../karpenter/schema/index.js';
import type { EC2NodeClass, NodePool, StringMap } from '../../karpenter/types.js';
import type { Lowered } from '../lower/fleet.js';
import { packageVersion } from '../../base/package-files.js';
import { maskSensitive } from '../../formats/helm-values/sensitive.js';
import { withPath, type ValueMap } from '../../base/tree.js';

/** `kubectl apply` and Argo CD copy an object into an annotation, and annotations hold 256 KiB. */
const PART_BYTES = 200_000;

const RESOURCES = { requests: { cpu: '10m', memory: '96Mi' }, limits: { cpu: '500m', memory: '128Mi' } };

/** The `values.yaml` of the provisioner's chart. */
export type ProvisionerValues = {
  image: string;
  imagePullSecrets: string[];
  cluster: string;
  region: string;
  tags: StringMap;
  heal: boolean;
  allowNodeReplacement: boolean;
  resyncSeconds: number;
  graceSeconds: number;
  replicas: number;
  resources: { requests: StringMap; limits: StringMap };
  nodeSelector: StringMap;
  tolerations: ValueMap[];
  env: StringMap;
  serviceAccount: { annotations: StringMap };
  /** The text of each ConfigMap: one pool or class a line, as JSON. There is always at least one. */
  rendered: string[];
};

/** Packs lines into texts that stay under `PART_BYTES` even when they are quoted as JSON. */
function pack(lines: readonly string[]): string[] {
  const parts: string[] = [];
  let part = '';
  let bytes = 0;
  for (const line of lines) {
    const size = Buffer.byteLength(JSON.stringify(line));
    if (part !== '' && bytes + size > PART_BYTES) {
      parts.push(part);
      part = '';
      bytes = 0;
    }
    part += `${line}\n`;
    bytes += size;
  }
  return [...parts, part];
}

/** JSON in plain ASCII, which Helm and YAML pass on unchanged. Helm would erase a literal "<no value>". */
function jsonLine(object: ValueMap): string {
  // The controller reads live objects with JSON.parse, which rounds a huge integer in the same way.
  const json = JSON.stringify(object, (_key, value: unknown) => (typeof value === 'bigint' ? Number(value) : value));
  return json.replace(/[^ -~]|</g, unicodeEscape);
}

/** The controller finds the live object by its kind and name, so those always stay. */
function masked(object: Located<NodePool | EC2NodeClass>): ValueMap {
  const { apiVersion, kind, metadata } = object.value;
  return withPath({ ...maskSensitive(object), apiVersion, kind }, ['metadata', 'name'], metadata.name);
}

/** The objects as the API server will store them, with a placeholder for each secret. */
function renderedLines({ config, fleet, version }: Lowered): string[] {
  const masking = hasSecrets(config);
  return [...fleet.nodeClasses, ...fleet.nodePools].map((object) =>
    jsonLine(withDefaults(masking ? masked(object) : object.value, version)),
  );
}

function resourcesOf({ resources }: ProvisionerSettings): ProvisionerValues['resources'] {
  const over = (side: 'requests' | 'limits'): StringMap =>
    Object.fromEntries(
      Object.entries({ ...RESOURCES[side], ...resources?.[side] }).map(([name, amount]) => [name, String(amount)]),
    );
  const requests = over('requests');
  const limits = over('limits');
  // The API server refuses a request above its limit, so a default gives way to what the user set.
  for (const name of ['cpu', 'memory'] as const) {
    const request = parseQuantity(requests[name] ?? '');
    const limit = parseQuantity(limits[name] ?? '');
    if (!request || !limit || compareQuantities(request, limit) <= 0) continue;
    if (resources?.limits?.[name] === undefined) limits[name] = String(requests[name]);
    else if (resources.requests?.[name] === undefined) requests[name] = String(limits[name]);
  }
  return { requests, limits };
}

export function provisionerValues(lowered: Lowered): ProvisionerValues {
  const { provisioner: settings, name, region, terraform } = lowered.config;
  return {
    // With only a repository, Terraform sets the digest. Without Terraform this is the tag that `image push` gives.
    image: settings.image ?? `${settings.repository}:${packageVersion()}`,
    imagePullSecrets: settings.imagePullSecrets ?? [],
    cluster: name ?? '',
    region: region ?? '',
    tags: terraform.tags ?? {},
    heal: settings.heal ?? false,
    allowNodeReplacement: settings.allowNodeReplacement ?? false,
    resyncSeconds: settings.resyncSeconds ?? PROVISIONER_DEFAULTS.resyncSeconds,
    graceSeconds: settings.graceSeconds ?? PROVISIONER_DEFAULTS.graceSeconds,
    replicas: settings.replicas ?? PROVISIONER_DEFAULTS.replicas,
    resources: resourcesOf(settings),
    nodeSelector: { 'kubernetes.io/os': 'linux', ...settings.nodeSelector },
    tolerations: settings.tolerations ?? [{ key: 'CriticalAddonsOnly', operator: 'Exists' }],
    // Otherwise the SDK would fall back on the node's role where the pod's own is missing.
    env: { AWS_EC2_METADATA_DISABLED: 'true', ...settings.env },
    serviceAccount: { annotations: {} },
    rendered: pack(renderedLines(lowered)),
  };
}
