import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** Vitest starts with the largest files. These are small, and take the longest. */
const SLOW = /\/(controller|lifecycle|install)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => (SLOW.test(moduleId) ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['test/e2e/**/*.test.ts'],
    exclude: ['test/e2e/long/**'],
    globalSetup: ['test/e2e/rig/global-setup.ts'],
    setupFiles: ['test/e2e/rig/file-setup.ts'],
    // The tests mostly wait for other programs, so two cores can carry three files.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    testTimeout: 600_000,
    hookTimeout: 300_000,
  },
});
