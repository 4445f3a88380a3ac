import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/e2e/**'],
    testTimeout: 60_000,
    // Loading the sources anew for each file would take as long as the tests themselves.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    maxWorkers: availableParallelism(),
  },
});
