import { describe, expect, it } from 'vitest';
import { allCodes } from '../../scripts/codes.js';
import { errorCodes, launchDisagreements } from './launch.js';
import { replay } from './replay.js';
import { scenariosOf } from './scenario.js';
import { suite as examples } from './suites/examples.suite.js';
import { suite as gates } from './suites/gates.suite.js';
import { suite as launch } from './suites/launch.suite.js';

describe('mistakes and their near misses', () => replay(launch, launchDisagreements));
describe("under the controller's feature gates", () => replay(gates, launchDisagreements));
describe('the examples', () => replay(examples, launchDisagreements));

/** The checks' errors that no scenario here shows, by the reason. */
const NOT_SHOWN = {
  'Only a node that boots shows it.': ['ami-family-mismatch', 'invalid-node-config'],
  'Only the real EC2 refuses it.': [
    'arn-for-name',
    'invalid-class-tag',
    'invalid-volume',
    'kms-key-permission',
    'placement-cluster-zones',
    'volume-smaller-than-image',
  ],
  'It stops the controller for every scenario of the cluster.': ['invalid-controller-value', 'undecodable-value'],
  'The releases that refuse to start do not build.': ['unsupported-kubernetes-version'],
  'It is not about launching.': ['conflicting-controller-values', 'invalid-schedule'],
  "It is about the user's own policies, which the API server judges.": [
    'invalid-policy',
    'policy-failed',
    'policy-not-evaluable',
    'policy-violation',
  ],
  'It is about a workload, whose pool launches.': [
    'min-domains-above-zones',
    'min-domains-not-strict',
    'workload-no-pool',
  ],
};

it('has a scenario for each error of the checks, or a reason for having none', async () => {
  const shown = new Set<string>();
  const [run] = launch.runs;
  for (const { config } of scenariosOf(launch, run)) for (const code of await errorCodes(config, run)) shown.add(code);
  const errors = (await allCodes()).filter(
    ({ file, severity, summary }) => file.startsWith('compiler/check/') && /\berror\b/.test(`${severity} ${summary}`),
  );
  const others = errors.map(({ name }) => name).filter((name) => !shown.has(name));
  expect(others).toEqual(Object.values(NOT_SHOWN).flat().sort());
});
