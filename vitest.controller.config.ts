import { defineConfig } from 'vitest/config';

// `npm run test:controller` and test/e2e/controller.test.ts run this in a network namespace that has only loopback.
export default defineConfig({
  test: {
    include: ['test/controller/**/*.{record,isolated}.ts'],
    globalSetup: ['test/controller/record/global-setup.ts'],
    setupFiles: ['test/e2e/rig/file-setup.ts'],
    maxWorkers: 1,
    testTimeout: 3_600_000,
    hookTimeout: 300_000,
  },
});
