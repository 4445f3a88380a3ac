import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** These replace modules, which works only where no other file has loaded them. */
const MOCKING = ['test/actions/fleet.test.ts', 'test/actions/deploy.test.ts'];

export default defineConfig({
  test: {
    // The first replay of a suite asks karpctl about all of its scenarios.
    testTimeout: 180_000,
    unstubEnvs: true,
    restoreMocks: true,
    maxWorkers: availableParallelism(),
    // A test that reaches an AWS client by mistake must not ask the machine for credentials.
    env: { AWS_EC2_METADATA_DISABLED: 'true' },
    projects: [
      {
        extends: true,
        // Loading the sources anew for each file would take as long as the tests themselves.
        test: { name: 'unit', include: ['test/**/*.test.ts'], exclude: ['test/e2e/**', ...MOCKING], isolate: false },
      },
      { extends: true, test: { name: 'mocking', include: MOCKING } },
    ],
  },
});
