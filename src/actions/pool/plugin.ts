import type { PluginLog } from '../../nomad/plugin/service.js';
import { withEc2 } from '../ec2.js';
import type { ShowingHost } from '../host.js';

/** Shows the handshake, and serves until `ended` gives a cause or the scaler asks it to stop. */
export function plugin(
  { cluster, ended }: { cluster: string; ended: Promise<string> },
  host: ShowingHost<string>,
): Promise<void> {
  // The scaler logs each line at the level that starts it.
  const log: PluginLog = (level, line) => host.progress(`[${level}] ${line.replace(/\s*[\r\n]\s*/g, ' ')}`);
  if (cluster === '') log('WARN', "The cluster's name is empty, since the scaler has no NOMAD_JOB_ID.");
  // The scaler's own plugin reads only AWS_DEFAULT_REGION, and its instances must still be found.
  return withEc2({ region: process.env.AWS_DEFAULT_REGION || undefined }, async (ec2) => {
    const { KarpenterService } = await import('../../nomad/plugin/service.js');
    const { servePlugin } = await import('../../nomad/plugin/server.js');
    const server = await servePlugin(new KarpenterService(ec2, cluster, log), log);
    host.show(server.handshake);
    const cause = await Promise.race([ended, server.shutdownAsked.then(() => 'The scaler asked for it')]);
    log('INFO', `Shutting down. ${cause}.`);
    await server.stop();
  });
}
