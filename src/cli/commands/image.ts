import { join } from 'node:path';
import { InvalidArgumentError, type Command } from 'commander';
import { codes } from '../../actions/codes.js';
import { failure, hasErrors, KarpctlError, reportTo, type Diagnostic } from '../../base/diagnostics/diagnostic.js';
import { listed } from '../../base/diagnostics/wording.js';
import { displayPath } from '../../base/files/read.js';
import { packageVersion } from '../../base/package-files.js';
import { findConfig } from '../../compiler/config/find.js';
import { loadConfig } from '../../compiler/config/load.js';
import {
  IMAGE_REFERENCE,
  PROVISIONER_DEFAULTS,
  type ProvisionerSettings,
} from '../../compiler/config/provisioner-settings.js';
import type { Image } from '../../deploy/image/index.js';
import { addCompileOptions, compileOptions, type CompileFlags } from '../compiling.js';
import type { Io } from '../io.js';
import { addExamples, formatOption } from '../options.js';

interface Flags extends CompileFlags {
  readonly baseImage?: string;
  readonly output?: string;
  readonly repository?: string;
  readonly tag?: string;
  readonly format: 'text' | 'json';
}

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

/** The image does not depend on the pools, so the config is only read, and there need not be one. */
async function readSettings(
  path: string | undefined,
  flags: Flags,
): Promise<{ folder: string; settings: ProvisionerSettings }> {
  // The .tf files of a folder that was not named may be anything.
  if (path === undefined && flags.env === undefined && findConfig()?.syntax !== 'yaml')
    return { folder: '.', settings: {} };
  const diagnostics: Diagnostic[] = [];
  const config = await loadConfig(compileOptions(path, flags), reportTo(diagnostics));
  if (!config || hasErrors(diagnostics)) throw new KarpctlError(diagnostics);
  return { folder: config.folder, settings: config.provisioner };
}

function print(image: Image, result: string, more: object, { format }: Flags, io: Io): void {
  const { digest, platforms, base, addedBytes } = image;
  const document = { digest, platforms, base, addedBytes, ...more };
  io.out.write(`${format === 'json' ? JSON.stringify(document, null, 2) : result}\n`);
}

function summary({ platforms, addedBytes, base }: Image): string {
  return `the image for ${listed(platforms)}, which adds ${(addedBytes / 1e6).toFixed(1)} MB to ${base}`;
}

async function build(path: string | undefined, flags: Flags, io: Io): Promise<void> {
  const { folder, settings } = await readSettings(path, flags);
  const { describeImage, writeImage } = await import('../../deploy/image/index.js');
  const output = flags.output ?? displayPath(join(folder, 'karpctl.out', 'image'));
  const image = await describeImage({ baseImage: flags.baseImage ?? settings.baseImage });
  await writeImage(image, output);
  io.err.write(`Wrote ${output}: ${summary(image)}\n`);
  print(image, image.digest, { folder: output }, flags, io);
}

async function push(path: string | undefined, flags: Flags, io: Io): Promise<void> {
  const { settings } = await readSettings(path, flags);
  const { repository = settings.repository, tag = packageVersion() } = flags;
  if (repository === undefined) {
    throw failure(codes.usage, {
      message: 'There is no repository to push to.',
      fix: 'Pass --repository, or set provisioner.repository in the config.',
    });
  }
  const { describeImage, pushImage } = await import('../../deploy/image/index.js');
  const image = await describeImage({ baseImage: flags.baseImage ?? settings.baseImage });
  const name = await pushImage(image, repository, tag);
  io.err.write(`Pushed ${repository}:${tag}: ${summary(image)}\n`);
  print(image, name, { image: name, tag }, flags, io);
}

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
    .action((path: string | undefined, flags: Flags) => build(path, flags, io));
  const pushing = subcommand(command, 'push', 'Build the image, push it, and print its name with the digest')
    .option('--repository <repository>', 'where to push (default: provisioner.repository)', repositoryName)
    .option('--tag <tag>', "the tag (default: karpctl's version)", tagName)
    .action((path: string | undefined, flags: Flags) => push(path, flags, io));
  const toBuild = 'karpctl image build --base-image node:24-alpine -o image';
  const toPush = 'karpctl image push --repository 111122223333.dkr.ecr.eu-west-1.amazonaws.com/karpctl-provisioner';
  addExamples(building, toBuild);
  addExamples(pushing, toPush);
  addExamples(command, toBuild, toPush);
}
