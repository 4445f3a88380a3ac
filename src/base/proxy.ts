// The AWS CLI, kubectl and Terraform honour the proxy variables, which is how many reach AWS and a private endpoint.
// Node does not.

import { Agent } from 'node:https';
import { HttpsProxyAgent } from 'hpagent';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1\]?)$/;

export function bypassesProxy(host: string): boolean {
  const entries = (process.env.NO_PROXY ?? process.env.no_proxy ?? '').split(',');
  const domains = entries.map((entry) =>
    entry
      .trim()
      .toLowerCase()
      .replace(/^\*?\.|:\d+$/g, ''),
  );
  return (
    LOOPBACK.test(host) ||
    domains.some((domain) => domain === '*' || domain === host || (domain !== '' && host.endsWith(`.${domain}`)))
  );
}

/** As Go reads it: the scheme may be left out, and what is no URL is ignored. */
export function proxyUrl(setting = process.env.HTTPS_PROXY || process.env.https_proxy): string | undefined {
  const url = setting && (setting.includes('://') ? setting : `http://${setting}`);
  return url && URL.canParse(url) ? url : undefined;
}

/** One client also calls STS or SSO for its credentials, so each connection's host decides. */
class SelectiveAgent extends HttpsProxyAgent {
  override createConnection(...args: Parameters<Agent['createConnection']>): ReturnType<Agent['createConnection']> {
    const isDirect = bypassesProxy(args[0].host ?? '');
    return isDirect ? Agent.prototype.createConnection.apply(this, args) : super.createConnection(...args);
  }
}

/** The agent for the proxy, where one is set. */
export function proxyAgent(): Agent | undefined {
  const proxy = proxyUrl();
  return proxy === undefined ? undefined : new SelectiveAgent({ proxy, keepAlive: true });
}
