import type { Command } from 'commander';
import type { WhyAnswer } from '../../actions/why.js';
import type { Paint } from '../../base/diagnostics/text.js';
import { writeJson } from '../../base/json.js';
import { optionsOf } from '../compiling.js';
import { addSetOptions, inEachEnvironment, type SetFlags } from '../environments.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, addKubeconfigOptions, formatOption, snapshotOption } from '../options.js';
import { place, printable } from '../views/impact-words.js';

interface Flags extends SetFlags {
  readonly format: 'text' | 'json';
}

function formatAnswer({ object, summary, findings }: WhyAnswer, paint: Paint): string {
  const lines = findings.flatMap(({ pool, text, fix, site = {} }) => {
    const at = place({ site });
    return [
      `  ${pool === undefined ? '' : `${paint('bold', printable(pool))}: `}${printable(text)}`,
      ...(at ? [`    ${paint('dim', `set in ${at}`)}`] : []),
      ...(fix ? [`    ${paint('green', 'fix')}: ${printable(fix)}`] : []),
    ];
  });
  return [`${paint('bold', printable(object))}: ${printable(summary)}`, ...lines, ''].join('\n');
}

async function action(object: string, config: string | undefined, flags: Flags, io: Io): Promise<void> {
  const { why, whyJson } = await import('../../actions/why.js');
  const answer = await why({ ...optionsOf(config, flags), object }, hostOf(io));
  io.out.write(flags.format === 'json' ? writeJson(whyJson(answer)) : formatAnswer(answer, io.out.paint));
}

export function define(command: Command, io: Io): void {
  command
    .argument('<object>', 'pod/NAMESPACE/NAME or node/NAME')
    .argument('[config]', "a config's file or folder, or manifests (default: this folder's config, if it has one)")
    .addOption(snapshotOption().conflicts(['kubeconfig', 'context']))
    .addOption(formatOption('text', 'json'))
    .action((object: string, config: string | undefined, flags: Flags) =>
      inEachEnvironment(config, flags, io, (own, ownIo) => action(object, config, own, ownIo)),
    );
  addExamples(
    addSetOptions(addKubeconfigOptions(command)),
    'karpctl why pod/shop/web-5d8f7c6b9-x7k2p',
    'karpctl why node/ip-10-0-1-23.ec2.internal --snapshot prod.json',
  );
}
