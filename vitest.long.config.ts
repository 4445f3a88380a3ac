import { defineConfig } from 'vitest/config';
import e2e from './vitest.e2e.config.js';

// The end-to-end tests that do not fit in CI's half hour.
export default defineConfig({ test: { ...e2e.test, include: ['test/e2e/long/**/*.test.ts'], exclude: [] } });
