import { defineConfig } from 'vitest/config';

// `npm run test:controller` runs this in a network namespace that has only loopback.
export default defineConfig({
  test: {
    include: ['test/controller/**/*.record.ts'],
    globalSetup: ['test/controller/record/global-setup.ts'],
    setupFiles: ['test/e2e/rig/file-setup.ts'],
    maxWorkers: 1,
    testTimeout: 3_600_000,
    hookTimeout: 300_000,
  },
});
