// The entry point of the provisioner's image: `karpctl provisioner run`, without the rest of karpctl.

import { Command, CommanderError } from 'commander';
import { errorText, jsonLog } from '../base/log.js';
import { defineRun } from './commands/provisioner.js';
import { processIo } from './io.js';

// The AWS SDK asks for the home folder, and Node throws where the user has neither HOME nor an entry in /etc/passwd.
process.env.HOME ||= '/';

const io = processIo();
try {
  await defineRun(new Command('karpctl-provisioner').exitOverride(), io).parseAsync();
} catch (error) {
  if (!(error instanceof CommanderError)) jsonLog(io.err.write)('error', 'Cannot run.', { error: errorText(error) });
  process.exitCode = error instanceof CommanderError ? error.exitCode : 1;
}
// A connection that never got an answer must not keep the pod from ending.
setTimeout(() => process.exit(), 1000).unref();
