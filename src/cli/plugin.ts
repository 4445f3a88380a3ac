import { misuse } from '../actions/codes.js';
import { plugin } from '../actions/pool/plugin.js';
import { failure } from '../base/diagnostics/diagnostic.js';
import { codes as poolCodes } from '../nomad/codes.js';
import { hostOf, type Io } from './io.js';

const PARENT_CHECK_MS = 500;

/** go-plugin's cookie is no secret. It only tells a scaler from a person at a terminal. */
function checkStart(cluster: string | undefined): asserts cluster is string {
  if (process.env.BASIC_PLUGIN !== 'hello') {
    throw failure(poolCodes.cannotServe, {
      message:
        'This is a plugin of nomad-ondemand-scaler, which starts it with BASIC_PLUGIN=hello. It is not run by hand.',
      fix: "Link it beside the scaler's executable, or use `karpctl pool list`, `add` and `remove`.",
    });
  }
  if (cluster !== undefined) return;
  throw misuse("The plugin needs the cluster's name.", 'Give it as the first argument.');
}

/** Settles with the cause when the plugin is told to end, or its parent is gone and nobody is left to tell it. */
function ending(): Promise<string> {
  const parent = process.ppid;
  return new Promise((done) => {
    // Ctrl-C reaches the scaler too, and it is the scaler that decides when its plugins end.
    process.on('SIGINT', () => undefined);
    for (const signal of ['SIGTERM', 'SIGHUP']) process.once(signal, () => done(`Got ${signal}`));
    setInterval(() => process.ppid !== parent && done('The scaler is gone'), PARENT_CHECK_MS).unref();
  });
}

/** Standard output carries only the handshake. */
export async function runPlugin(cluster: string | undefined, io: Io): Promise<void> {
  checkStart(cluster);
  await plugin({ cluster, ended: ending() }, { ...hostOf(io), show: (handshake) => io.out.write(`${handshake}\n`) });
  // A call to AWS that is still being retried must not keep the process alive.
  setTimeout(() => process.exit(0), 100).unref();
}
