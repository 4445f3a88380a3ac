import { codes } from '../../actions/codes.js';
import { failure } from '../../base/diagnostics/diagnostic.js';
import { ec2Client } from '../../clients/aws/clients.js';
import { codes as poolCodes } from '../../nomad/codes.js';
import type { PluginLog } from '../../nomad/plugin/service.js';
import type { Io } from '../io.js';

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
  throw failure(codes.usage, {
    message: "The plugin needs the cluster's name.",
    fix: 'Give it as the first argument.',
  });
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

/** Standard output carries only the handshake. The scaler logs each line of standard error at the level that starts it. */
export async function runPlugin(cluster: string | undefined, io: Io): Promise<void> {
  checkStart(cluster);
  const ended = ending();
  const log: PluginLog = (level, line) => io.err.write(`[${level}] ${line.replace(/\s*[\r\n]\s*/g, ' ')}\n`);
  if (cluster === '') log('WARN', "The cluster's name is empty, since the scaler has no NOMAD_JOB_ID.");
  // The scaler's own plugin reads only AWS_DEFAULT_REGION, and its instances must still be found.
  const ec2 = await ec2Client({ region: process.env.AWS_DEFAULT_REGION || undefined });
  const { KarpenterService } = await import('../../nomad/plugin/service.js');
  const { servePlugin } = await import('../../nomad/plugin/server.js');
  const plugin = await servePlugin(new KarpenterService(ec2, cluster, log), log);
  io.out.write(`${plugin.handshake}\n`);

  const cause = await Promise.race([ended, plugin.shutdownAsked.then(() => 'The scaler asked for it')]);
  log('INFO', `Shutting down. ${cause}.`);
  await plugin.stop();
  ec2.destroy();
  // A call to AWS that is still being retried must not keep the process alive.
  setTimeout(() => process.exit(0), 100).unref();
}
