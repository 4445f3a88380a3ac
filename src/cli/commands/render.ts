import { Option, type Command } from 'commander';
import { render, type RenderOptions, type RenderResult } from '../../actions/render/index.js';
import { oneLine } from '../../base/diagnostics/printable.js';
import { count } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples } from '../options.js';

type Flags = SetFlags & Pick<RenderOptions, 'output' | 'stdout' | 'cluster'>;

function formatResult(result: RenderResult): string {
  if (result.kind === 'text') return result.text;
  const line = (what: string, folder: string): string => `Rendered ${what} into ${oneLine(displayPath(folder))}\n`;
  if (result.kind === 'policy') return line(`the IAM policy for ${count(result.pools, 'pool')}`, result.folder);
  return result.folders
    .map(({ folder, pools, classes }) =>
      line(`${count(pools, 'pool')} and ${count(classes, 'class', 'classes')}`, folder),
    )
    .join('');
}

export function define(command: Command, io: Io): void {
  command
    .argument('[config]', "a config's file or folder, or a Nomad pool file (default: this folder's)")
    .option('-o, --output <dir>', 'the output folder (default: karpctl.out beside the config)')
    .addOption(new Option('--stdout', 'print the manifests, and write nothing').conflicts(['output', 'allEnvs']))
    .option('--cluster <name>', "for a Nomad pool file: the cluster that its host's IAM policy is for")
    .action(async (config: string | undefined, flags: Flags) =>
      io.out.write(formatResult(await render(optionsOf(config, flags), hostOf(io)))),
    );
  addExamples(
    addSetOptions(command),
    'karpctl render',
    'karpctl render --env prod --set nodePools.default.limits.cpu=500 --stdout',
    'karpctl render --all-envs -o build',
    'karpctl render nomad-pools.yaml --cluster scaler',
  );
}
