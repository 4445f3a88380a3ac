import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';
import { bypassesProxy, proxyUrl } from '../../base/proxy.js';

/** The cluster with the proxy that Terraform's Helm provider would use. */
export function withProxy(cluster: Cluster): Cluster {
  if (cluster.proxyUrl || !URL.canParse(cluster.server)) return cluster;
  const { hostname, protocol } = new URL(cluster.server);
  const isDirect = protocol !== 'https:' || bypassesProxy(hostname);
  const proxy = proxyUrl(process.env.KUBE_PROXY_URL ?? '') ?? (isDirect ? undefined : proxyUrl());
  return proxy ? { ...cluster, proxyUrl: proxy } : cluster;
}
