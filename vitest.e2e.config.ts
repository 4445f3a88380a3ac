import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/e2e/**/*.test.ts'],
    exclude: ['test/e2e/long/**'],
    globalSetup: ['test/e2e/rig/global-setup.ts'],
    setupFiles: ['test/e2e/rig/file-setup.ts'],
    // The tests mostly wait for other programs, so two cores can carry three files.
    maxWorkers: 3,
    testTimeout: 600_000,
    hookTimeout: 300_000,
  },
});
