import type { Cluster } from '@kubernetes/client-node/dist/config_types.js';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

function isExempt(host: string): boolean {
  const entries = (process.env.NO_PROXY ?? process.env.no_proxy ?? '').split(',');
  const domains = entries.map((entry) =>
    entry
      .trim()
      .toLowerCase()
      .replace(/^\*?\.|:\d+$/g, ''),
  );
  return domains.some((domain) => domain === '*' || domain === host || (domain !== '' && host.endsWith(`.${domain}`)));
}

/** kubectl and Terraform honour the proxy variables, which is how many reach a private endpoint. Node does not. */
export function withProxy(cluster: Cluster): Cluster {
  if (cluster.proxyUrl || !URL.canParse(cluster.server)) return cluster;
  const { hostname, protocol } = new URL(cluster.server);
  const direct = protocol !== 'https:' || LOOPBACK.test(hostname) || isExempt(hostname);
  const proxy = process.env.KUBE_PROXY_URL || (direct ? undefined : process.env.HTTPS_PROXY || process.env.https_proxy);
  return proxy ? { ...cluster, proxyUrl: proxy.includes('://') ? proxy : `http://${proxy}` } : cluster;
}
