import type { TestProject } from 'vitest/node';

/** Names each skipped test under its reason. Tests that the command line filtered out have none, and are left out. */
export function reportSkips({ vitest, globalConfig }: TestProject) {
  const byReason = new Map<string, string[]>();
  for (const module of vitest.state.getTestModules()) {
    for (const test of module.children.allTests('skipped')) {
      const { note } = test.result() as { note?: string };
      if (!note && globalConfig.testNamePattern) continue;
      const reason = note ?? 'its setup failed, or it is marked as skipped';
      byReason.set(reason, [...(byReason.get(reason) ?? []), `${module.relativeModuleId}: ${test.fullName}`]);
    }
  }
  for (const [reason, tests] of byReason) {
    const heading = `${tests.length} skipped, each because ${reason}`;
    console.warn([`${heading}:`, ...tests.sort()].join('\n  '));
    if (process.env.GITHUB_ACTIONS) console.log(`::warning::${heading}.`);
  }
}
