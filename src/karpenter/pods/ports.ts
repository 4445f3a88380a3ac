import type { PodSpec } from './shapes.js';

export interface HostPort {
  /** `TCP/8080`. */
  readonly port: string;
  /** Absent for all of the node's addresses. */
  readonly address: string | undefined;
}

/** On the host's network, every container port is a host port. */
export function hostPorts({ containers, initContainers = [], hostNetwork }: PodSpec): HostPort[] {
  return [...containers, ...initContainers.filter(({ restartPolicy }) => restartPolicy === 'Always')]
    .flatMap(({ ports = [] }) => ports)
    .flatMap(({ hostPort, containerPort, protocol, hostIP }) => {
      const number = hostPort || (hostNetwork ? containerPort : undefined);
      const address = hostIP && hostIP !== '0.0.0.0' ? hostIP : undefined;
      return number ? { port: `${protocol || 'TCP'}/${number}`, address } : [];
    });
}

export function clash(some: readonly HostPort[], others: readonly HostPort[]): boolean {
  return some.some((a) =>
    others.some((b) => a.port === b.port && (!a.address || !b.address || a.address === b.address)),
  );
}
