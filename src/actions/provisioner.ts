import type { ProvisionerOptions } from '../provisioner/context.js';
import { runProvisioner } from '../provisioner/index.js';
import { jsonLog } from '../base/log.js';
import type { Host } from './host.js';

/** Runs until `signal` aborts. Its progress is the log, one JSON object a line. */
export function provisioner(options: ProvisionerOptions & { signal: AbortSignal }, host: Host): Promise<void> {
  return runProvisioner(
    options,
    jsonLog((line) => host.progress(line.trimEnd())),
    options.signal,
  );
}
