import type { Code } from '../../base/diagnostics/diagnostic.js';

export const codes = {
  invalidKubeconfig: {
    name: 'invalid-kubeconfig',
    severity: 'error',
    summary: 'There is no kubeconfig, it cannot be read, or it lacks the context that was asked for.',
  },
  clusterUnreachable: {
    name: 'cluster-unreachable',
    severity: 'error',
    summary: 'The Kubernetes API server does not answer, or its certificate is not the expected one.',
  },
  clusterCredentials: {
    name: 'cluster-credentials',
    severity: 'error',
    summary: 'There are no credentials for the cluster, or the cluster does not accept them.',
  },
  clusterForbidden: {
    name: 'cluster-forbidden',
    severity: 'error',
    summary: 'The cluster knows the caller, but its RBAC does not allow the request.',
  },
  clusterRefused: {
    name: 'cluster-refused',
    severity: 'error',
    summary: 'The Kubernetes API server answered a request with an error.',
  },
} as const satisfies Record<string, Code>;
