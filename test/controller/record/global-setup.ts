import type { TestProject } from 'vitest/node';
import { startDeadEnd } from '../../e2e/rig/global-setup.js';

/** `main.ts` has installed the programs, and the recorder runs karpctl from its sources, so nothing is built. */
export default async function setup(project: TestProject) {
  const deadEnd = await startDeadEnd();
  project.provide('deadEnd', deadEnd.url);
  return deadEnd.close;
}
