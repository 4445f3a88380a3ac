import type { Code } from '../base/diagnostics/diagnostic.js';

export const codes = {
  invalid: {
    name: 'invalid-nomad-pool',
    severity: 'error',
    summary: 'A Nomad pool has a size, requirement, selector or name that cannot be used.',
  },
  duplicateName: {
    name: 'duplicate-nomad-pool',
    severity: 'error',
    summary: "Two Nomad pools have one name, so each would count and remove the other's instances.",
  },
  noPools: {
    name: 'no-nomad-pools',
    severity: 'warning',
    summary: 'A pool file has no pool of the `karpenter` provider.',
  },
  scalerDiffers: {
    name: 'scaler-reads-differently',
    severity: 'warning',
    summary: 'nomad-ondemand-scaler refuses, ignores or misreads something that karpctl reads in a pool file.',
  },
  noEffect: {
    name: 'nomad-key-unused',
    severity: 'warning',
    summary: 'A key of a Nomad pool has no effect, such as `profile` beside `launchtemplate`.',
  },
  incomplete: {
    name: 'nomad-pool-incomplete',
    severity: 'warning',
    summary: 'A Nomad pool names no subnets, image or security groups. A launch without the first two is refused.',
  },
  unknownValue: {
    name: 'nomad-value-unknown',
    severity: 'warning',
    summary: "A Nomad pool's requirement lists a value that no instance type has.",
  },
  nothingFits: {
    name: 'nomad-nothing-fits',
    severity: 'error',
    summary:
      "No instance type meets a Nomad pool's requirements, cores and memory. It is a note where the types may be newer than the table.",
  },
  notFound: {
    name: 'nomad-resource-not-found',
    severity: 'error',
    summary:
      "A Nomad pool's launch template, image, subnets or security groups are not in the account and region. It is a warning where other ids match.",
  },
  shortfall: {
    name: 'nomad-launch-shortfall',
    severity: 'error',
    summary: '`pool add` launched fewer instances than it was asked for. Those that it did launch keep running.',
  },
  foreignInstance: {
    name: 'nomad-foreign-instance',
    severity: 'error',
    summary: "`pool remove` was given an instance that lacks the pool's and cluster's tags, or does not exist.",
  },
  emptyCluster: {
    name: 'nomad-empty-cluster',
    severity: 'warning',
    summary: "The cluster's name is empty, as it is for a scaler that runs without `NOMAD_JOB_ID`.",
  },
  cannotServe: {
    name: 'plugin-cannot-start',
    severity: 'error',
    summary: '`pool plugin` was not started by the scaler, or cannot make its socket.',
  },
} as const satisfies Record<string, Code>;
