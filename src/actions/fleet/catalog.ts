import { refreshCatalog } from '../catalog.js';
import { eachEnvironment, readConfig } from '../compiling.js';
import type { Host } from '../host.js';
import type { EnvironmentOptions } from '../options.js';
import { survey, type Outcome } from './survey.js';

type Refresh = Parameters<typeof refreshCatalog>[0];

/** A table is a region's, so the first environment of each region fetches it. */
export async function refreshEach(
  options: Refresh & EnvironmentOptions,
  host: Host,
): Promise<Outcome<Awaited<ReturnType<typeof refreshCatalog>>>[]> {
  const firsts = new Map<string | undefined, Refresh & { env: string }>();
  for (const run of await eachEnvironment(options)) {
    const region = options.region ?? (await readConfig(run)).region;
    if (!firsts.has(region)) firsts.set(region, run);
  }
  return survey([...firsts.values()], host, refreshCatalog, 1);
}
