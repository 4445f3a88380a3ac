import type { Command } from 'commander';
import { init, SCHEMA_FILE, type InitOptions } from '../../actions/init.js';
import { displayPath } from '../../base/files/read.js';
import type { Io } from '../io.js';
import { addExamples } from '../options.js';

export function define(command: Command, io: Io): void {
  command
    .argument('[dir]', 'the folder to write into', '.')
    .option('--name <cluster>', 'the EKS cluster', 'my-cluster')
    .option('--region <region>', "the cluster's AWS region", 'us-east-1')
    .option('--force', 'replace an existing karpctl.yaml')
    .action((folder: string, flags: Omit<InitOptions, 'folder'>) => {
      const path = displayPath(init({ ...flags, folder }));
      io.out.write(`Wrote ${path}, and ${SCHEMA_FILE} for your editor.\nEdit the config, then run "karpctl render".\n`);
    });
  addExamples(command, 'karpctl init --name prod --region eu-west-1');
}
