import type { Config } from '../config/config.js';

/** 34 for Kubernetes 1.34. Nothing where the config does not say. */
export function kubernetesMinor({ kubernetesVersion }: Config): number | undefined {
  return kubernetesVersion === undefined ? undefined : Number(kubernetesVersion.split('.')[1]);
}
