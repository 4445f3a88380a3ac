import { InvalidArgumentError, type Command } from 'commander';
import { buildImage, publishImage, type ImageOptions } from '../../actions/image.js';
import type { ProjectOptions } from '../../actions/options.js';
import { writeJson } from '../../base/json.js';
import { IMAGE_REFERENCE, PROVISIONER_DEFAULTS } from '../../compiler/config/provisioner-settings.js';
import { addCompileOptions, optionsOf, type CompileFlags } from '../compiling.js';
import { hostOf, type Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

type Flags = CompileFlags & Omit<ImageOptions, keyof ProjectOptions> & { readonly format: 'text' | 'json' };

function accepting(isValid: (text: string) => boolean, advice: string): (text: string) => string {
  return (text) => {
    if (isValid(text)) return text;
    throw new InvalidArgumentError(advice);
  };
}

const imageName = accepting((text) => IMAGE_REFERENCE.test(text), 'Give an image, such as node:24-alpine.');
const repositoryName = accepting(
  (text) => IMAGE_REFERENCE.exec(text)?.[1] === text,
  'Give a repository in lower case, with no tag. The tag goes in --tag.',
);
const tagName = accepting((text) => /^\w[\w.-]{0,127}$/.test(text), 'Give letters, digits, ".", "-" and "_".');

function subcommand(parent: Command, name: string, description: string): Command {
  const base = `the Node image to build on (default: provisioner.baseImage, or ${PROVISIONER_DEFAULTS.baseImage})`;
  return addCompileOptions(
    parent
      .command(name)
      .description(description)
      .argument('[config]', "a config's file or folder (default: this folder's, if it has one)")
      .option('--base-image <image>', base, imageName)
      .addOption(formatOption('text', 'json')),
  );
}

export function define(command: Command, io: Io): void {
  const building = subcommand(command, 'build', 'Write the image to a folder as an OCI layout, and print its digest')
    .option('-o, --output <dir>', 'the folder (default: karpctl.out/image beside the config)')
    .action(async (path: string | undefined, flags: Flags) => {
      const built = await buildImage(optionsOf(path, flags), hostOf(io));
      io.out.write(flags.format === 'json' ? writeJson(built) : `${built.digest}\n`);
    });
  const pushing = subcommand(command, 'push', 'Build the image, push it, and print its name with the digest')
    .option('--repository <repository>', 'where to push (default: provisioner.repository)', repositoryName)
    .option('--tag <tag>', "the tag (default: karpctl's version)", tagName)
    .action(async (path: string | undefined, flags: Flags) => {
      const pushed = await publishImage(optionsOf(path, flags), hostOf(io));
      io.out.write(flags.format === 'json' ? writeJson(pushed) : `${pushed.image}\n`);
    });
  const toBuild = 'karpctl image build --base-image node:24-alpine -o image';
  const toPush = 'karpctl image push --repository 111122223333.dkr.ecr.eu-west-1.amazonaws.com/karpctl-provisioner';
  addExamples(building, toBuild);
  addExamples(pushing, toPush);
  addExamples(command, toBuild, toPush);
}
